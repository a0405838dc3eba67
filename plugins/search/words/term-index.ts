import { isStopWord, type ReadSql } from "../../sdk/index.js";
import { countIn, type IndexedCell, lengthOf, Mentions, Postings } from "./postings.js";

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

  #unmerged(term: string): Mentions {
    const known = this.#scanned.get(term);
    if (known) return known;

    const mentions = new Mentions();
    this.#scanned.set(term, mentions);

    for (const cell of isStopWord(term) ? this.#holding(term) : this.#waiting) {
      const count = countIn(cell, term);
      if (count > 0) mentions.add(cell, count);
    }

    return mentions;
  }

  /** Stop words would nearly double the postings, and only a query of nothing else has any. */
  #holding(word: string): Iterable<IndexedCell> {
    return this.#sql.iterate(
      "SELECT * FROM search_text WHERE instr(title, :word) OR instr(body, :word) ORDER BY seq",
      { word: ` ${word} ` },
    );
  }
}
