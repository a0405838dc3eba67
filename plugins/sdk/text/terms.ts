import { stem } from "porter2";
import { lazy, normalized, withoutEscapes } from "../../../schemas/index.js";
import { FILLER_WORDS, IRREGULAR_FORMS, QUESTION_WORDS, STOP_WORDS } from "./english.js";

/** Scripts that put no space between words. They are indexed by character and by pair. */
const UNSPACED_SCRIPTS = [
  "Han",
  "Hiragana",
  "Katakana",
  "Hangul",
  "Thai",
  "Lao",
  "Khmer",
  "Myanmar",
];
const UNSPACED = UNSPACED_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("");

const WORD = "[\\p{L}\\p{M}\\p{N}]+";

/** Words joined as in `max_pool_size`, `OPS-17`, `std::map` or `won't`, and `c++` or `c#`. */
const COMPOUND = `${WORD}(?:(?:[-./']|_{1,2}|::)${WORD}){0,7}(?:\\+\\+|#)?`;
const ASCII_COMPOUND = /[a-z\d]+(?:(?:[-./']|_{1,2}|::)[a-z\d]+){0,7}(?:\+\+|#)?/gi;

const NON_ASCII = /[^\p{ASCII}]/u;
const PLAIN_WORD = /^[A-Z]?[a-z]*$/;
const THOUSANDS_COMMA = /,(?<=\d,)(?=\d{3}(?!\d))/g;

/** Words that are also found by a part: a commit by its short hash, `60s` and `sha256`. */
const FOUND_BY_PART =
  /^(?:(?=[a-f]*\d)(?=\d*[a-f])([0-9a-f]{7})[0-9a-f]{1,57}|(\d+)[a-z]{1,3}|([a-z]{2,})(\d{1,4}))$/;
const MAX_TERM_LENGTH = 64;
const QUESTION = /^(?:wh(?:at|en|ere|ich|o|y)|how|did|does|would) |\?\s*$/i;

/** Letters that have no decomposition, as people type them without the keyboard for it. */
const PLAIN_LETTERS: Record<string, string> = { ø: "o", æ: "ae", œ: "oe", đ: "d", ł: "l" };

/** Most words recur, and finding a word's terms takes many times as long as looking them up. */
const KEPT = { words: 50_000, length: 32 };
const known = new Map<string, string[]>();

const stopTerms = lazy(() => new Set(wordsIn(STOP_WORDS).map(toTerm)));
const fillerTerms = lazy(() => new Set(wordsIn(FILLER_WORDS).map(toTerm)));

const questionWords = lazy(
  () => new RegExp(`(?<= )(?:${wordsIn(QUESTION_WORDS).join("|")})(?=[ ?]|$)`, "g"),
);

const baseForms = lazy(() => {
  const families = IRREGULAR_FORMS.split(",").map(wordsIn);

  return new Map(families.flatMap(([base = "", ...forms]) => forms.map((form) => [form, base])));
});

function wordsIn(list: string): string[] {
  return list.trim().split(/\s+/);
}

interface UnicodePatterns {
  unspaced: RegExp;
  compound: RegExp;
}

let unicode: UnicodePatterns | undefined;

/** Compiled on first use: these take milliseconds, and most queries are ASCII. */
function unicodePatterns(): UnicodePatterns {
  unicode ??= {
    unspaced: new RegExp(`([${UNSPACED}\\u30fc]+)`, "u"),
    compound: new RegExp(COMPOUND, "gu"),
  };

  return unicode;
}

function withoutAccents(text: string): string {
  const bare = normalized(text, "NFKD").replace(/[\u0300-\u036f]|[\u00ad\u200b-\u200d]/g, "");

  return normalized(bare).replaceAll("’", "'");
}

function fold(word: string): string {
  if (!NON_ASCII.test(word)) return word.toLowerCase();

  // By way of upper case, which turns ß into ss.
  const lower = word.toLowerCase().toUpperCase().toLowerCase();

  return lower.replace(/[øæœđł]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function toTerm(word: string): string {
  const clipped =
    word.length > MAX_TERM_LENGTH ? [...word].slice(0, MAX_TERM_LENGTH).join("") : word;

  return /^[a-z]+$/.test(clipped) ? stem(baseForms().get(clipped) ?? clipped) : clipped;
}

function termsOf(compound: string): string[] {
  if (PLAIN_WORD.test(compound)) return [toTerm(compound.toLowerCase())];

  const spelled = compound
    .replace(/'s$/i, "")
    .replaceAll("'", "")
    .replace(/\+\+$/, "plusplus")
    .replace(/^(.)#$/u, "$1sharp")
    .replace("#", "");

  const parts = spelled
    .split(/[-_./:]+|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/)
    .map(fold);

  // The whole identifier too, so that it outranks its parts. `1.5` must not become `15`.
  const whole = parts
    .join(" ")
    .replace(/(?<=\d) (?=\d)/g, "·")
    .replaceAll(" ", "");
  const words = parts.length > 1 ? [...parts, whole] : parts;
  const terms: string[] = [];

  for (const word of words) {
    terms.push(toTerm(word));

    for (const piece of FOUND_BY_PART.exec(word)?.slice(1) ?? []) {
      if (piece && !parts.includes(piece)) terms.push(toTerm(piece));
    }
  }

  return terms;
}

function keptTermsOf(compound: string): string[] {
  if (compound.length > KEPT.length) return termsOf(compound);
  if (known.size >= KEPT.words) known.clear();

  // A word can be a slice of its whole text, which the map must not keep alive.
  const own = Buffer.from(compound).toString();
  const terms = termsOf(own);
  known.set(own, terms);

  return terms;
}

function addCompound(compound: string, terms: string[]): void {
  for (const term of known.get(compound) ?? keptTermsOf(compound)) terms.push(term);
}

function addUnspaced(run: string, terms: string[], withCharacters: boolean): void {
  const characters = [...run];

  for (const [index, character] of characters.entries()) {
    const next = characters[index + 1];

    if (withCharacters || characters.length === 1) terms.push(character);
    if (next) terms.push(character + next);
  }
}

function tokenize(raw: string, withCharacters: boolean): string[] {
  const text = withoutEscapes(raw).replace(THOUSANDS_COMMA, "");
  const terms: string[] = [];

  if (!NON_ASCII.test(text)) {
    for (const compound of text.match(ASCII_COMPOUND) ?? []) addCompound(compound, terms);

    return terms;
  }

  const { unspaced, compound: pattern } = unicodePatterns();

  for (const [index, piece] of withoutAccents(text).split(unspaced).entries()) {
    if (index % 2 === 1) addUnspaced(piece, terms, withCharacters);
    else for (const [compound] of piece.matchAll(pattern)) addCompound(compound, terms);
  }

  return terms;
}

/** The terms that a text is indexed under, in order. None holds a space or ASCII punctuation. */
export function indexTerms(text: string): string[] {
  return tokenize(text, true);
}

export function isStopWord(term: string): boolean {
  return stopTerms().has(term);
}

/** A text's distinct terms. Stop words are dropped unless there is nothing else. */
export function contentTerms(text: string): string[] {
  const terms = [...new Set(tokenize(text, false))];
  const words = terms.filter((term) => !isStopWord(term));

  return words.length > 0 ? words : terms;
}

/** The same without the words that only frame a question, again unless there is nothing else. */
export function queryTerms(query: string): string[] {
  const subject = QUESTION.test(query) ? query.replace(questionWords(), " ") : query;
  const telling = contentTerms(subject).filter(
    (term) => !isStopWord(term) && !fillerTerms().has(term),
  );

  return telling.length > 0 ? telling : contentTerms(query);
}
