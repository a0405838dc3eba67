import {
  type Cell,
  type Graph,
  indexTerms,
  isStopWord,
  queryTerms,
  type Search,
} from "../../sdk/index.js";
import { EVERYDAY_WORDS } from "./everyday-words.js";

/** A long prompt is mostly pasted material, with the request at one of its ends. */
const PROMPT_END_LENGTH = 1000;
const MAX_TERMS = 24;
const MAX_MATCHES = 12;
const CELL_TEXT_LENGTH = 8000;

/** A term is common in a store once this share of it holds the term, within these bounds. */
const COMMON = { share: 0.05, min: 5, max: 200 };

/** The more a prompt says, the more it shares with any cell by chance. */
const WEIGHT_NEEDED = [
  { upToTerms: 1, weight: 0.5 },
  { upToTerms: 2, weight: 1 },
  { upToTerms: 6, weight: 1.5 },
  { upToTerms: 16, weight: 2 },
];
const WEIGHT_NEEDED_BEYOND = 3;
const PHRASE_WEIGHT = 0.5;
/** How much more a cell needs whose meaning is far from the prompt's. */
const WEIGHT_IF_FAR = 1;

/** The less a prompt says, the more its vector is that of everyday words, near to many a cell. */
const LEAD_NEEDED = [
  { upToTerms: 1, lead: 0.25 },
  { upToTerms: 2, lead: 0.15 },
];
const LEAD_NEEDED_BEYOND = 0.1;
/** The nearest cell is often not the answer, so if it is near enough, those close behind come too. */
const RUNNERS_UP = { within: 0.15, lead: 0.02 };

/** Both ends together fit a small model. */
const MEANING_END_LENGTH = 400;
/** The user is waiting, and words will do. */
const MODEL_TIMEOUT_MS = 2000;

/** As in `maxPoolSize`, `TTL`, `pool.yaml`, `std::map`, `OPS-17` or `s3`. */
const IDENTIFIER = /[A-Za-z][A-Z]|\w[_./]\w|::|[a-z]-?\d/;
const CAPITALISED = /^\W*[A-Z]/;
const ENDS_SENTENCE = /[.!?:]\W*$/;
const TOO_SLIGHT = /^(?:[a-z]|\d{1,2})$/;

const everyday = new Set(indexTerms(EVERYDAY_WORDS));

function isTelling(term: string): boolean {
  return !isStopWord(term) && !everyday.has(term) && !TOO_SLIGHT.test(term);
}

function wordsOf(text: string): { word: string; isName: boolean }[] {
  return text.split("\n").flatMap((line) => {
    const words = line.match(/\S+/g) ?? [];
    // In a line that is all capitals, a capital marks nothing.
    const mixedCase = /[a-z]/.test(line);

    return words.map((word, at) => {
      const properNoun = CAPITALISED.test(word) && !ENDS_SENTENCE.test(words[at - 1] ?? ".");

      return {
        word,
        isName: (mixedCase || words.length === 1) && (properNoun || IDENTIFIER.test(word)),
      };
    });
  });
}

/** The prompt's telling words as it wrote them, and their terms, each with whether it is a name. */
function subjectOf(prompt: string): { query: string; terms: Map<string, boolean> } {
  const words = wordsOf(prompt.slice(0, PROMPT_END_LENGTH));
  const closing = wordsOf(prompt.slice(PROMPT_END_LENGTH).slice(-PROMPT_END_LENGTH));
  const waiting = [...words, ...closing];

  const terms = new Map<string, boolean>();
  const kept = new Set<string>();

  // From the two ends inwards.
  for (let front = true; terms.size < MAX_TERMS; front = !front) {
    const next = front ? waiting.shift() : waiting.pop();
    if (!next) break;

    const all = queryTerms(next.word);

    for (const term of all.filter(isTelling).slice(0, MAX_TERMS)) {
      // The last term of a compound is the whole of it. Its parts are ordinary words.
      terms.set(term, terms.get(term) || (next.isName && term === all.at(-1)));
      kept.add(next.word);
    }
  }

  return { query: [...kept].join(" "), terms };
}

function textOf({ title, summary = "", tags, body }: Cell): string {
  return [title, summary, ...Object.values(tags).flat(), body]
    .join("\n")
    .slice(0, CELL_TEXT_LENGTH);
}

/** An everyday word tells something after a telling one: `phone number`, `retry limit`. */
function phrasesOf(terms: string[]): string[] {
  return terms.flatMap((term, at) => {
    const next = terms[at + 1] ?? "";

    return isTelling(term) && everyday.has(next) && !isStopWord(next) ? [`${term} ${next}`] : [];
  });
}

function endsOf(prompt: string, length: number): string {
  return `${prompt.slice(0, length)}\n${prompt.slice(length).slice(-length)}`.trim();
}

/**
 * Whether a cell shares enough words with the prompt. A shared term weighs 1, a name twice that,
 * and a term that is common in the store half. A shared phrase adds a half.
 */
function wordTest(graph: Graph, search: Search, terms: Map<string, boolean>, phrases: Set<string>) {
  const needed =
    WEIGHT_NEEDED.find(({ upToTerms }) => terms.size <= upToTerms)?.weight ?? WEIGHT_NEEDED_BEYOND;
  const share = Math.ceil(graph.journal.head().seq * COMMON.share);
  const commonFrom = Math.min(COMMON.max, Math.max(COMMON.min, share));
  const weights = new Map<string, number>();

  const weightOf = (term: string): number => {
    const weight =
      weights.get(term) ??
      (terms.get(term) ? 2 : 1) /
        (search.withAll(graph, [term], commonFrom).length < commonFrom ? 1 : 2);
    weights.set(term, weight);

    return weight;
  };

  return (id: string, extra: number): boolean => {
    const all = indexTerms(textOf(graph.cell(id)));
    const held = new Set(all);
    const shared = [...terms.keys()].filter((term) => held.has(term));

    let sum = phrasesOf(all).some((phrase) => phrases.has(phrase)) ? PHRASE_WEIGHT : 0;

    // Each weight costs a query, so none is asked for once there is enough.
    return shared.some((term) => {
      sum += weightOf(term);

      return sum >= needed + extra;
    });
  };
}

/** Gives the best matches that are worth showing unasked, for their words or for their meaning. */
export async function relevanceTo(
  prompt: string,
  search: Search,
): Promise<(graph: Graph) => { ids: string[]; capped: boolean }> {
  const { query, terms } = subjectOf(prompt);
  if (terms.size === 0) return () => ({ ids: [], capped: false });

  const near = await search.neighboursOf(endsOf(prompt, MEANING_END_LENGTH), MODEL_TIMEOUT_MS);
  const phrases = new Set(phrasesOf(indexTerms(endsOf(prompt, PROMPT_END_LENGTH))));
  const leadNeeded =
    LEAD_NEEDED.find(({ upToTerms }) => terms.size <= upToTerms)?.lead ?? LEAD_NEEDED_BEYOND;

  return (graph) => {
    const sharesWords = wordTest(graph, search, terms, phrases);
    const matches = search.best(graph, query, {}, MAX_MATCHES, near);
    const best = Math.max(...matches.map(({ lead = 0 }) => lead));
    const runnerUp = best >= leadNeeded ? Math.max(RUNNERS_UP.lead, best - RUNNERS_UP.within) : 1;
    const needed = Math.min(leadNeeded, runnerUp);

    const ids = matches
      .filter(
        ({ id, lead }) => (lead ?? 0) >= needed || sharesWords(id, lead === 0 ? WEIGHT_IF_FAR : 0),
      )
      .map(({ id }) => id);

    return { ids, capped: ids.length >= MAX_MATCHES };
  };
}
