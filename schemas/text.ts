import { distance } from "fastest-levenshtein";

// Terminal escape sequences go whole, so that their parameters do not linger as text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const ESCAPES = /(?:\u001b\[|\u009b)[0-?]{0,32}[ -/]{0,4}[@-~]/g;
const INVISIBLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPES, "");
}

/**
 * Normalising sorts each run of combining marks in quadratic time. So a run longer than any
 * language needs is first broken up, as Unicode's stream-safe format does.
 */
export function normalized(text: string, form: "NFC" | "NFKD" = "NFC"): string {
  // Nothing below the first combining mark composes with anything.
  if (!/[\u0300-\uffff]/.test(text)) return form === "NFC" ? text : text.normalize(form);

  return text
    .replace(/(?:(?!\u034f)[\p{M}\uff9e\uff9f]){30}(?!\u034f)/gu, "$&\u034f")
    .normalize(form);
}

/** Users' text as one line that can neither move a cursor nor reorder what follows it. */
export function oneLine(text: string): string {
  return withoutEscapes(text).replace(INVISIBLE, " ").replace(/\s+/g, " ").trim();
}

/** The same for a block of text: line breaks and indentation stay. */
export function printable(text: string): string {
  return withoutEscapes(text)
    .replaceAll("\r\n", "\n")
    .replace(INVISIBLE, (character) => ("\n\t".includes(character) ? character : " "));
}

/** At most `length` UTF-16 units, ellipsis included, never splitting a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;

  const kept = text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "");

  return `${kept.trimEnd()}…`;
}

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const fold = (text: string): string => text.slice(0, 128).toLowerCase().replace(/[-_]/g, "");
  const wanted = fold(word);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 2)) + 1;

  for (const candidate of candidates) {
    const edits = distance(wanted, fold(candidate));
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }

  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);

  return match === undefined ? "" : ` Did you mean \`${match}\`?`;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}
