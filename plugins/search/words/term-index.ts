import type { ReadSql } from "../../sdk/index.js";
import {
  countIn,
  type IndexedCell,
  lengthOf,
  Mentions,
  Postings,
  projectTerm,
} from "./postings.js";

/** Where some projects hold more of the store than this, filtering the best matches is quicker. */
const NARROW_SHARE = 0.25;

export interface Totals {
  cells: number;
  length: number;
}

/** Which cells hold which terms, merged or not. Valid for one snapshot. */
export class TermIndex {
  readonly totals: Totals;
  readonly #sql: ReadSql;
  readonly #waiting: IndexedCell[];
  readonly #scanned = new Map<string, Mentions>();

  constructor(sql: ReadSql) {
    const stored = sql.get<Totals & { merged: number }>("SELECT * FROM search_totals");
    const { cells = 0, length = 0, merged = 0 } = stored ?? {};

    this.#sql = sql;
    this.#waiting = sql.all("SELECT * FROM search_text WHERE seq > ? ORDER BY seq", merged);
    this.totals = {
      cells: cells + this.#waiting.length,
      length: this.#waiting.reduce((sum, cell) => sum + lengthOf(cell), length),
    };
  }

  /** How many cells hold each of the terms. It reads no stored posting. */
  holders(terms: readonly string[]): number[] {
    const row = this.#sql.get<{ counts: string }>(
      `SELECT json_group_array(
         (SELECT holders FROM search_postings WHERE term = value ORDER BY block DESC LIMIT 1)
       ) AS counts FROM json_each(?)`,
      JSON.stringify(terms),
    );
    const merged: (number | null)[] = JSON.parse(row?.counts ?? "[]");

    return terms.map((term, at) => (merged[at] ?? 0) + this.#unmerged(term).size);
  }

  postings(term: string): Postings {
    const row = this.#sql.get<{ merged: Buffer | null }>(
      `SELECT CAST(group_concat(postings, '') AS BLOB) AS merged
       FROM (SELECT postings FROM search_postings WHERE term = ? ORDER BY block)`,
      term,
    );
    const unmerged = this.#unmerged(term);
    if (!row?.merged) return new Postings(unmerged.toBytes());

    return new Postings(
      unmerged.size > 0 ? Buffer.concat([row.merged, unmerged.toBytes()]) : row.merged,
    );
  }

  /** Reads postings, and may leave out those of cells in other projects than these. */
  postingsIn(projects: readonly string[] | undefined): (term: string) => Postings {
    const terms = projects?.map(projectTerm);
    const cells = terms && this.holders(terms).reduce((sum, count) => sum + count, 0);
    if (!terms || (cells ?? 0) > NARROW_SHARE * this.totals.cells)
      return (term) => this.postings(term);

    const lists = terms.map((term) => this.postings(term)).filter(({ size }) => size > 0);
    const inView = new Uint8Array(1 + Math.max(0, ...lists.map((list) => list.seq(list.size - 1))));

    for (const list of lists) {
      for (let place = 0; place < list.size; place += 1) inView[list.seq(place)] = 1;
    }

    return (term) => this.postings(term).only({ has: (seq) => inView[seq] === 1 });
  }

  #unmerged(term: string): Mentions {
    const known = this.#scanned.get(term);
    if (known) return known;

    const mentions = new Mentions();
    this.#scanned.set(term, mentions);

    for (const cell of this.#waiting) {
      const count = countIn(cell, term);
      if (count > 0) mentions.add(cell, count);
    }

    return mentions;
  }
}
