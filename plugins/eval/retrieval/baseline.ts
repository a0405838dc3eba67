import type { ScratchChat } from "../../sdk/index.js";

const K1 = 1.2;
const B = 0.75;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Plain BM25 over whole chats: lower-case words, with no stemming, stop words or dates. */
export function baselineRanker(chats: readonly ScratchChat[]): (question: string) => string[] {
  const documents = chats.map(({ id, messages }) => {
    const words = messages.flatMap(({ text }) => wordsOf(text));
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);

    return { id, counts, length: words.length };
  });
  const average = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;

  return (question) => {
    const terms = [...new Set(wordsOf(question))].map((word) => {
      const holders = documents.filter(({ counts }) => counts.has(word)).length;

      return { word, idf: Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5)) };
    });

    const scored = documents.map(({ id, counts, length }) => {
      const damping = K1 * (1 - B + (B * length) / average);
      const score = terms.reduce((sum, { word, idf }) => {
        const count = counts.get(word) ?? 0;

        return sum + (idf * count * (K1 + 1)) / (count + damping);
      }, 0);

      return { id, score };
    });

    return scored.sort((a, b) => b.score - a.score).map(({ id }) => id);
  };
}
