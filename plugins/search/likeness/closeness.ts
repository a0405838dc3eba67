import { indexTerms, isStopWord } from "../../sdk/index.js";

const COMPARED_LENGTH = 2000;
const COMPARED_TERMS = 32;

// What a pair must reach, and what goes into that. `bench/related.js` measures them.
const BY_WORDS = { needed: 0.29, change: 0.1 };
const BY_MEANING = { needed: 0.41, change: 0.15, words: 0.15, length: 0.2 };
/** A note with more terms touches more subjects, so it is near to more others by chance. */
const TERMS = { least: 3, usual: 4, most: 10 };
/** Wording this close needs no model to agree, which may not know the language. */
const SAME_WORDING = 0.6;
/** One shared word is mostly chance, unless the two have little else. */
const ONE_WORD = 0.8;
const CHANCE = { usual: 0.35, most: 0.9 };

/** A note that tells of a change is likely to have a forerunner, so less likeness will do. */
const TELLS_OF_CHANGE = new RegExp(
  `\\b(?:${`
    now, no longer, any ?more, instead, as of, again, switch(?:ed|ing), moved, migrated,
    replace[ds], changed, renamed, raised, lowered, increased, reduced, bumped, upgraded,
    downgraded, dropped, removed, deleted, gone, retired, cancell?ed, stopped, reverted,
    turned (?:on|off), enabled, disabled, deprecated`
    .trim()
    .replace(/,\s+/g, "|")})\\b`,
  "i",
);

/** Negations, units and words that any note may hold: none says what it is about. */
const INCIDENTAL = new Set(
  indexTerms(`
    never cannot can't don't doesn't isn't aren't won't ms seconds minutes hours days weeks kb mb
    gb percent actually currently still changed set use switched moved replaced instead longer
    anymore only every each always must need new today via per up`),
);

const CHOOSES = new Set(indexTerms("use prefer"));

/** A number is what changes, and a lone Latin letter is a scrap of some other word. */
const VALUE_OR_SCRAP = /^v?\d|^[a-z]$/;
/** As in `OPS-17`, which has nothing in common with `OPS-18`. */
const SERIES = /\b[a-z]+(?=-\d)/g;
/** Far quicker to rule out than a series. */
const NUMBERED = /-\d/;

/** The terms that say what a text is about. */
export function subjectOf(text: string): string[] {
  // In lower case a name such as MySQL stays one word.
  const start = text.slice(0, COMPARED_LENGTH).toLowerCase();
  const series = NUMBERED.test(start) ? indexTerms(start.match(SERIES)?.join(" ") ?? "") : [];
  const subject = new Set<string>();

  for (const term of indexTerms(start)) {
    const isIdle = isStopWord(term) || INCIDENTAL.has(term) || VALUE_OR_SCRAP.test(term);
    if (isIdle || series.includes(term)) continue;

    if (subject.add(term).size === COMPARED_TERMS) break;
  }

  return [...subject];
}

/**
 * `billing uses Postgres` against `billing uses MySQL`, or `use npm for installs` against `use pnpm
 * for installs`. But not against `search uses Postgres`.
 */
function differInValue(a: string, b: string): boolean {
  const [left = [], right = []] = [a, b].map((text) =>
    indexTerms(text.slice(0, COMPARED_LENGTH).toLowerCase()),
  );
  const [at, another] = [...left.keys()].filter((place) => left[place] !== right[place]);
  if (at === undefined || another || left.length < 3 || left.length !== right.length) return false;

  return at === left.length - 1 || CHOOSES.has(left[at - 1] ?? "");
}

/**
 * How similar the model finds two texts, on one scale for every model and size of store. `chance`
 * is what a text reaches that is merely among the nearer ones.
 */
export function beyondChance(similarity: number, chance: number): number {
  const bounded = Math.min(CHANCE.most, Math.max(CHANCE.usual, chance));

  return 1 - ((1 - similarity) * (1 - CHANCE.usual)) / (1 - bounded);
}

/** 0 for a note of the usual length. */
function excessLength(terms: number): number {
  return Math.log((Math.min(TERMS.most, Math.max(TERMS.least, terms)) + 1) / (TERMS.usual + 1));
}

/**
 * Scores other texts against a new one, whose `subjectOf` has these weights. From 1 upwards the two
 * seem to be on one subject. Without a `similarity`, words alone decide.
 */
export function closenessTo(text: string, weights: ReadonlyMap<string, number>) {
  const change = Number(TELLS_OF_CHANGE.test(text.slice(0, COMPARED_LENGTH)));
  const sum = (terms: string[]): number =>
    terms.reduce((total, term) => total + (weights.get(term) ?? 0), 0);
  const whole = sum([...weights.keys()]);

  return (other: string, similarity?: number): number => {
    const terms = subjectOf(other);
    const shared = terms.filter((term) => weights.has(term));
    // The other text's terms are taken to be as rare as this one's, which saves a query each.
    const overlap =
      shared.length > 0 ? sum(shared) / (whole * Math.sqrt(terms.length / weights.size)) : 0;
    const wording = Math.min(1, overlap);

    const telling =
      shared.length > 1 ||
      (shared.length === 1 && (change || wording >= ONE_WORD || differInValue(text, other)));
    if (similarity === undefined)
      return telling ? (wording + BY_WORDS.change * change) / BY_WORDS.needed : 0;

    const length = (excessLength(weights.size) + excessLength(terms.length)) / 2;
    const both =
      similarity +
      BY_MEANING.words * wording +
      BY_MEANING.change * change -
      BY_MEANING.length * length;

    return Math.max(both / BY_MEANING.needed, telling ? wording / SAME_WORDING : 0);
  };
}
