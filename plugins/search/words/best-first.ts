// MaxScore pruning: a cell is passed over only if its best possible rank is too low.
import type { Postings } from "./postings.js";

/** Sums of the same numbers in another order differ by less than this factor. */
const ROUNDING = 1 + 1e-12;
/** Cells are scored this many positions of the journal at a time. */
const WINDOW = 8192;
/** Whoever reads past the cells that were ranked gets this many times as many. */
const GROWTH = 16;

export interface WeighedPostings {
  /** The most that the term can add to a cell's relevance. */
  weight: number;
  postings: Postings;
}

/** A term adds the share `count / (count + damping)` of its weight. */
export interface Scoring {
  damping: { least: number; perCharacter: number };
  /** What turns a relevance into a rank, for each standing. */
  factors: Float64Array;
}

export interface RankedCell {
  seq: number;
  relevance: number;
  rank: number;
}

/** One term's progress through its postings. */
class Cursor {
  readonly postings: Postings;
  /** The most that this term and the commoner ones can add to a cell's relevance. */
  readonly reach: number;
  readonly #weight: number;
  readonly #damping: Scoring["damping"];
  /** The places of the postings in the window. */
  from = 0;
  to = 0;

  constructor({ weight, postings }: WeighedPostings, { damping }: Scoring, next?: Cursor) {
    this.postings = postings;
    this.reach = weight + (next?.reach ?? 0);
    this.#weight = weight;
    this.#damping = damping;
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
    const { least, perCharacter } = this.#damping;

    return this.#weight * (count / (count + least + perCharacter * this.postings.length(place)));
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
    for (let index = 0; index < this.size; index += 1) this.relevances[this.scored[index] ?? 0] = 0;
    this.size = 0;
  }
}

/** The best `count` cells that rank lower than `below`, and all that tie with the last of them. */
function bestBelow(
  cursors: Cursor[],
  { factors }: Scoring,
  count: number,
  below: number,
): RankedCell[] {
  const most = factors.reduce((a, b) => Math.max(a, b)) * ROUNDING;
  const highest = new Highest(count);
  const window = new Window();
  const found: RankedCell[] = [];

  for (;;) {
    // A cell that holds none of these terms cannot be among the best, so only they bring cells in.
    const needed = cursors.filter(({ reach }) => reach * most >= highest.lowest);
    const others = cursors.slice(needed.length);
    const start = Math.min(...needed.map(({ next }) => next));
    if (start === Infinity) break;

    for (const cursor of cursors) cursor.moveTo(start);
    for (const cursor of needed) window.add(cursor, start);

    for (let index = 0; index < window.size; index += 1) {
      const at = window.scored[index] ?? 0;
      const factor = factors[window.standings[at] ?? 0] ?? 0;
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
 * Every cell that holds one of the terms, by its rank, and then the newest first.
 * The terms come rarest first. It does least work if no more than `expected` cells are read.
 */
export function* bestFirst(
  terms: readonly WeighedPostings[],
  scoring: Scoring,
  expected: number,
): Generator<RankedCell> {
  const postings = terms.reduce((sum, term) => sum + term.postings.size, 0);

  for (let count = expected, below = Infinity; ; count *= GROWTH) {
    const cursors: Cursor[] = [];
    for (const term of terms.toReversed()) cursors.unshift(new Cursor(term, scoring, cursors[0]));

    const best = bestBelow(cursors, scoring, Math.min(count, postings + 1), below);
    yield* best;

    if (best.length < count) return;
    below = best.at(-1)?.rank ?? 0;
  }
}
