// BM25 with MaxScore pruning: a cell is passed over only if its best possible rank is too low.
import { fromStanding, type Postings } from "./postings.js";

const K1 = 1.2;
const B = 0.75;
/** Stated confidence only settles ties. */
const STATED_SHARE = 1e-9;
/** Sums of the same numbers in another order differ by less than this factor. */
const ROUNDING = 1 + 1e-12;
/** Cells are scored this many positions of the journal at a time. */
const WINDOW = 2048;
/** Whoever reads past the cells that were ranked gets this many times as many. */
const GROWTH = 16;

export interface WeighedPostings {
  idf: number;
  postings: Postings;
}

export interface RankedCell {
  seq: number;
  /** BM25 over all of the terms. */
  relevance: number;
  rank: number;
}

/** Importance moves a score by a quarter either way. */
export function importanceFactor(importance: number): number {
  return 0.75 + importance / 2;
}

const FACTORS = Float64Array.from({ length: 256 }, (_, standing) => {
  const { importance, stated } = fromStanding(standing);

  return importanceFactor(Math.min(1, importance)) * (1 + STATED_SHARE * stated);
});
const MAX_FACTOR = Math.max(...FACTORS);

/** One term's progress through its postings. */
class Cursor {
  readonly postings: Postings;
  /** The most that this term and the commoner ones can add to a cell's relevance. */
  readonly reach: number;
  readonly #most: number;
  readonly #perCharacter: number;
  /** The places of the postings in the window. */
  from = 0;
  to = 0;

  constructor({ idf, postings }: WeighedPostings, averageLength: number, next?: Cursor) {
    this.postings = postings;
    this.#most = idf * (K1 + 1);
    this.#perCharacter = (K1 * B) / averageLength;
    this.reach = this.#most + (next?.reach ?? 0);
  }

  /** The first cell after the window. */
  get next(): number {
    return this.to < this.postings.size ? this.postings.seq(this.to) : Infinity;
  }

  moveTo(start: number): void {
    this.from = this.postings.seek(start, this.to);
    this.to = this.postings.seek(start + WINDOW, this.from);
  }

  score(place: number): number {
    const count = this.postings.count(place);
    const damping = K1 * (1 - B) + this.#perCharacter * this.postings.length(place);

    return (this.#most * count) / (count + damping);
  }

  /** What it adds for a cell in the window. */
  scoreOf(seq: number): number {
    const place = this.postings.seek(seq, this.from, this.to);

    return place < this.to && this.postings.seq(place) === seq ? this.score(place) : 0;
  }
}

/** The highest of the ranks that it was given, as a heap with the lowest of those on top. */
class Highest {
  readonly #ranks: Float64Array;

  constructor(count: number) {
    this.#ranks = new Float64Array(count);
  }

  /** 0 until it is full. */
  get lowest(): number {
    return this.#ranks[0] ?? 0;
  }

  /** The rank must be no less than the lowest, which it replaces. */
  add(rank: number): void {
    const ranks = this.#ranks;
    let at = 0;

    for (let child = 1; child < ranks.length; child = 2 * at + 1) {
      if (child + 1 < ranks.length && (ranks[child + 1] ?? 0) < (ranks[child] ?? 0)) child += 1;
      if ((ranks[child] ?? 0) >= rank) break;

      ranks[at] = ranks[child] ?? 0;
      at = child;
    }

    ranks[at] = rank;
  }
}

/** The scores that the cells of a window have from some of the terms. */
class Window {
  readonly relevances = new Float64Array(WINDOW);
  readonly standings = new Uint8Array(WINDOW);
  /** The first `size` are the places in the window that have a score. */
  readonly scored = new Uint16Array(WINDOW);
  size = 0;

  add(cursor: Cursor, start: number): void {
    const { postings, from, to } = cursor;
    const { relevances, standings, scored } = this;

    for (let place = from; place < to; place += 1) {
      const at = postings.seq(place) - start;
      const before = relevances[at] ?? 0;

      if (before === 0) {
        standings[at] = postings.standing(place);
        scored[this.size] = at;
        this.size += 1;
      }

      relevances[at] = before + cursor.score(place);
    }
  }

  clear(): void {
    this.relevances.fill(0);
    this.size = 0;
  }
}

/** The best `count` cells that rank lower than `below`, and all that tie with the last of them. */
function bestBelow(cursors: Cursor[], count: number, below: number): RankedCell[] {
  const highest = new Highest(count);
  const window = new Window();
  const found: RankedCell[] = [];

  for (;;) {
    // A cell that holds none of these terms cannot be among the best, so only they bring cells in.
    const needed = cursors.filter(({ reach }) => reach * MAX_FACTOR * ROUNDING >= highest.lowest);
    const others = cursors.slice(needed.length);
    const start = Math.min(...needed.map(({ next }) => next));
    if (start === Infinity) break;

    for (const cursor of cursors) cursor.moveTo(start);
    for (const cursor of needed) window.add(cursor, start);

    for (let index = 0; index < window.size; index += 1) {
      const at = window.scored[index] ?? 0;
      const factor = FACTORS[window.standings[at] ?? 0] ?? 0;
      let relevance = window.relevances[at] ?? 0;

      for (const cursor of others) {
        if ((relevance + cursor.reach) * factor * ROUNDING < highest.lowest) break;

        relevance += cursor.scoreOf(start + at);
      }

      const rank = relevance * factor;
      if (rank < highest.lowest || rank >= below) continue;

      highest.add(rank);
      found.push({ seq: start + at, relevance, rank });
    }

    window.clear();
  }

  return found
    .filter(({ rank }) => rank >= highest.lowest)
    .sort((a, b) => b.rank - a.rank || b.seq - a.seq);
}

/**
 * Every cell that holds one of the terms, by its BM25 and its importance, and then the newest first.
 * The terms come rarest first. It does least work if no more than `expected` cells are read.
 */
export function* bestFirst(
  terms: readonly WeighedPostings[],
  averageLength: number,
  expected: number,
): Generator<RankedCell> {
  const postings = terms.reduce((sum, term) => sum + term.postings.size, 0);

  for (let count = expected, below = Infinity; ; count *= GROWTH) {
    const cursors: Cursor[] = [];
    for (const term of terms.toReversed())
      cursors.unshift(new Cursor(term, averageLength, cursors[0]));

    const best = bestBelow(cursors, Math.min(count, postings + 1), below);
    yield* best;

    if (best.length < count) return;
    below = best.at(-1)?.rank ?? 0;
  }
}
