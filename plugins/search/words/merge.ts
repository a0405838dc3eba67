// Moves cells' terms from `search_text` into `search_postings`, many cells at a time. What is merged
// follows from the journal alone, however it was written or purged, so a rebuild gives the same rows.
import { isStopWord, type Sql } from "../../sdk/index.js";
import {
  eachMention,
  type IndexedCell,
  lengthOf,
  Mentions,
  POSTING_BYTES,
  Postings,
} from "./postings.js";

/** A merge is due at each multiple of this position in the journal. Until then, reads scan the cells. */
const STEP = 64;
/** It is also due at a cell with more characters of terms than this, which is too slow to scan. */
const LONG_CELL = 8192;
/** A term has one row for each span of this many positions. */
const BLOCK = 64 * STEP;
/** A merge holds the postings of about this many terms, or of this much text, at a time. */
const HELD = { terms: 50_000, length: 4_000_000 };

const stepOf = (seq: number): number => seq - (seq % STEP);
const blockOf = (seq: number): number => Math.floor((seq - 1) / BLOCK);

function mergedUpTo(sql: Sql): number {
  return sql.get<{ merged: number }>("SELECT merged FROM search_totals")?.merged ?? 0;
}

/** Some cells of one block, by their terms. */
class Run {
  readonly #mentions = new Map<string, Mentions | null>();
  cells = 0;
  length = 0;

  get isFull(): boolean {
    return this.#mentions.size > HELD.terms || this.length > HELD.length;
  }

  add(cell: IndexedCell): void {
    this.cells += 1;
    this.length += lengthOf(cell);

    eachMention(cell, (term, count) => {
      let mentions = this.#mentions.get(term);

      if (mentions === undefined) {
        mentions = isStopWord(term) ? null : new Mentions();
        this.#mentions.set(term, mentions);
      }

      mentions?.add(cell, count);
    });
  }

  /** All but the stop words. */
  *terms(): Generator<[string, Mentions]> {
    for (const [term, mentions] of this.#mentions) if (mentions) yield [term, mentions];
  }
}

function cellsBetween(sql: Sql, after: number, upTo: number): IndexedCell[] {
  return sql.all("SELECT * FROM search_text WHERE seq > ? AND seq <= ? ORDER BY seq", after, upTo);
}

function addTotals(sql: Sql, cells: number, length: number, merged: number): void {
  sql.run(
    "UPDATE search_totals SET cells = cells + ?, length = length + ?, merged = ?",
    ...[cells, length, merged],
  );
}

function append(sql: Sql, run: Run, upTo: number): void {
  for (const [term, mentions] of run.terms()) {
    sql.run(
      `INSERT INTO search_postings (term, block, holders, postings)
       VALUES (:term, :block, :size + ifnull(
         (SELECT holders FROM search_postings WHERE term = :term ORDER BY block DESC LIMIT 1), 0
       ), :postings)
       ON CONFLICT DO UPDATE
       SET holders = excluded.holders, postings = CAST(postings || excluded.postings AS BLOB)`,
      { term, block: blockOf(upTo), size: mentions.size, postings: mentions.toBytes() },
    );
  }

  addTotals(sql, run.cells, run.length, upTo);
}

function merge(sql: Sql, upTo: number): void {
  let run = new Run();

  for (let after = mergedUpTo(sql); after < upTo; ) {
    const end = Math.min(upTo, stepOf(after) + STEP);

    for (const cell of cellsBetween(sql, after, end)) {
      if (run.isFull) {
        append(sql, run, cell.seq - 1);
        run = new Run();
      }

      run.add(cell);
    }

    if (end === upTo || end % BLOCK === 0) {
      append(sql, run, end);
      run = new Run();
    }

    after = end;
  }
}

/** For each entry of the journal, with the length of its terms if it is a cell. */
export function mergeIfDue(sql: Sql, seq: number, length = 0): void {
  if (seq % STEP !== 0 && length <= LONG_CELL) return;

  // A batch is in the journal before it is indexed, so its last merge can do the work of all.
  const next = stepOf(seq) + STEP;
  if (!sql.get("SELECT 1 FROM cells_v1 WHERE seq >= ?", next)) merge(sql, seq);
}

function cut(sql: Sql, term: string, seq: number): void {
  const key = { term, block: blockOf(seq) };
  const row = sql.get<{ postings: Buffer }>(
    "SELECT postings FROM search_postings WHERE term = :term AND block = :block",
    key,
  );
  if (!row) return;

  const at = new Postings(row.postings).seek(seq) * POSTING_BYTES;
  const postings = Buffer.concat([
    row.postings.subarray(0, at),
    row.postings.subarray(at + POSTING_BYTES),
  ]);

  sql.run(
    "UPDATE search_postings SET holders = holders - 1 WHERE term = :term AND block >= :block",
    key,
  );

  if (postings.length === 0) {
    sql.run("DELETE FROM search_postings WHERE term = :term AND block = :block", key);
  } else {
    sql.run(
      "UPDATE search_postings SET postings = :postings WHERE term = :term AND block = :block",
      { ...key, postings },
    );
  }
}

/** Where the last merge up to a cell would have been due without that cell. */
function lastDueWithout(sql: Sql, seq: number): number {
  const long = cellsBetween(sql, stepOf(seq), seq - 1).findLast(
    (cell) => lengthOf(cell) > LONG_CELL,
  );

  return long?.seq ?? stepOf(seq);
}

/** Leaves the postings as if the cell had never been written. Its text must still be there. */
export function unmerge(sql: Sql, seq: number): void {
  const merged = mergedUpTo(sql);
  if (seq > merged) return;

  // The cells that were merged only because this one is long go back to waiting.
  const mark = seq === merged ? lastDueWithout(sql, seq) : merged;

  for (const cell of cellsBetween(sql, Math.min(mark, seq - 1), seq)) {
    const run = new Run();
    run.add(cell);

    for (const [term] of run.terms()) cut(sql, term, cell.seq);
    addTotals(sql, -1, -run.length, mark);
  }
}
