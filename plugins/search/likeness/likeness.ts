import { indexTerms, isStopWord } from "../../sdk/index.js";

const COMPARED_LENGTH = 2000;
const NEAR_DUPLICATE = 0.8;
const SAME_SUBJECT = 0.6;

const NEGATIONS = new Set(
  indexTerms("no not never cannot can't don't doesn't isn't aren't won't wasn't mustn't shouldn't"),
);

/** Units, and words that announce a change: neither says what a claim is about. */
const INCIDENTAL = new Set(
  indexTerms("ms seconds minutes hours days kb mb gb percent actually currently still changed set"),
);

/** A text reduced to what it is about and what it says of that. */
export interface Claim {
  /** In order, without repeats. */
  words: string[];
  /** The terms that start with a digit. */
  values: string[];
  negated: boolean;
  /** The words, and the words with the values, for comparing. */
  subject: Set<string>;
  terms: Set<string>;
}

export function claimOf(text: string): Claim {
  // In lower case a name such as MySQL stays one word.
  const terms = [...new Set(indexTerms(text.slice(0, COMPARED_LENGTH).toLowerCase()))];
  const isValue = (term: string): boolean => /^v?\d/.test(term);
  const isFiller = (term: string): boolean =>
    isStopWord(term) || NEGATIONS.has(term) || INCIDENTAL.has(term);

  const words = terms.filter((term) => !isValue(term) && !isFiller(term));
  const values = terms.filter(isValue);

  return {
    words,
    values,
    subject: new Set(words),
    terms: new Set([...words, ...values]),
    negated: terms.some((term) => NEGATIONS.has(term)),
  };
}

function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared += 1;

  return a.size + b.size === 0 ? 1 : shared / (a.size + b.size - shared);
}

/** `billing uses Postgres` against `billing uses MySQL`, but not against `search uses Postgres`. */
function differInLastWord({ words: a }: Claim, { words: b }: Claim): boolean {
  const last = a.length - 1;

  return (
    a.length >= 3 && a.length === b.length && a.findIndex((word, at) => word !== b[at]) === last
  );
}

export function conflict(a: Claim, b: Claim): boolean {
  if (a.words.length === 0 || b.words.length === 0) return false;
  if (differInLastWord(a, b)) return true;

  const lacks = (one: Claim, other: Claim): boolean =>
    one.values.some((value) => !other.values.includes(value));
  const disagree = a.negated !== b.negated || (lacks(a, b) && lacks(b, a));

  return disagree && overlap(a.subject, b.subject) >= SAME_SUBJECT;
}

export function nearlyRepeat(a: Claim, b: Claim): boolean {
  return a.words.length > 0 && overlap(a.terms, b.terms) >= NEAR_DUPLICATE;
}
