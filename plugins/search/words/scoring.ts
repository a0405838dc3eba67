import type { Scoring } from "./best-first.js";
import { fromStanding } from "./postings.js";
import type { Totals } from "./term-index.js";

const K1 = 1.2;
const B = 0.75;
const STANDINGS = 256;
/** Stated confidence only settles ties. */
const STATED_SHARE = 1e-9;

/** Importance moves a score by a quarter either way. */
export function importanceFactor(importance: number): number {
  return 0.75 + importance / 2;
}

const BY_STANDING = Float64Array.from({ length: STANDINGS }, (_, standing) => {
  const { importance, stated } = fromStanding(standing);

  return importanceFactor(Math.min(1, importance)) * (1 + STATED_SHARE * stated);
});

/** The most that a term adds under BM25. */
export function bm25Weight(holders: number, { cells }: Totals): number {
  return (K1 + 1) * Math.log(1 + (cells - holders + 0.5) / (holders + 0.5));
}

export function bm25({ cells, length }: Totals): Scoring {
  return {
    damping: { least: K1 * (1 - B), perCharacter: (K1 * B * cells) / length },
    factors: BY_STANDING,
  };
}

/** A term adds its whole weight to any cell that holds it. */
export const SHARED_WEIGHT: Scoring = {
  damping: { least: 0, perCharacter: 0 },
  factors: new Float64Array(STANDINGS).fill(1),
};
