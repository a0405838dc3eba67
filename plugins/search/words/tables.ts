import {
  type EntryOf,
  indexTerms,
  isIndexActor,
  normalized,
  REPLAY,
  type Sql,
  type WritePath,
} from "../../sdk/index.js";
import { mergeIfDue, unmerge } from "./merge.js";
import { standingOf } from "./postings.js";
import { closeSpanIfDue } from "./spans.js";

/**
 * `search_text` has each cell's terms, by its position in the journal. Every cell is indexed, since
 * an old wording leads to its correction. `search_postings` has each term's cells up to the position
 * `merged`, which are also those that the totals count. `holders` counts the earlier blocks too.
 */
export const MIGRATIONS = [
  `
  CREATE VIRTUAL TABLE search_text USING fts5 (title, body, tokenize = 'ascii');

  CREATE TABLE search_totals (cells INTEGER NOT NULL, length INTEGER NOT NULL) STRICT;
  INSERT INTO search_totals VALUES (0, 0);

  CREATE TABLE search_tags (
    family TEXT NOT NULL,
    value  TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (family, value, seq)
  ) STRICT, WITHOUT ROWID;
  `,
  `
  DROP TABLE search_text;
  CREATE TABLE search_text (
    seq      INTEGER PRIMARY KEY,
    standing INTEGER NOT NULL,
    title    TEXT NOT NULL,
    body     TEXT NOT NULL,
    project  TEXT NOT NULL
  ) STRICT;

  CREATE TABLE search_postings (
    term     TEXT NOT NULL,
    block    INTEGER NOT NULL,
    holders  INTEGER NOT NULL,
    postings BLOB NOT NULL,
    UNIQUE (term, block)
  ) STRICT;

  CREATE TABLE search_spans (up_to INTEGER PRIMARY KEY, earliest INTEGER, latest INTEGER) STRICT;

  ALTER TABLE search_totals ADD COLUMN merged INTEGER NOT NULL DEFAULT 0;
  UPDATE search_totals SET cells = 0, length = 0;
  `,
  REPLAY,
];

export function foldTag(text: string): string {
  return normalized(text).trim().toLowerCase();
}

/** Spaces on both sides of every term let the scorer count one with a plain substring search. */
function column(text: string): string {
  return ` ${indexTerms(text).join(" ")} `;
}

/** Returns the length of the cell's terms. */
function addCell({ seq, actor, data, content }: EntryOf<"cell">, sql: Sql): number {
  if (!content || isIndexActor(actor)) return 0;

  const { title, body, summary, tags, sourceRefs } = content;
  // A title that was taken from the body is not counted twice.
  const rest = body.trim() === title ? "" : body;
  const others = [rest, summary, ...Object.values(tags).flat(), ...sourceRefs].join("\n");
  const [ofTitle, ofOthers] = [column(title), column(others)];

  sql.run(
    "INSERT INTO search_text VALUES (?, ?, ?, ?, ?)",
    ...[seq, standingOf(data), ofTitle, ofOthers, data.project],
  );

  for (const [family, values] of Object.entries(tags)) {
    for (const value of values.map(foldTag)) {
      sql.run("INSERT OR IGNORE INTO search_tags VALUES (?, ?, ?)", foldTag(family), value, seq);
    }
  }

  return ofTitle.length + ofOthers.length;
}

function removeCell(id: string, sql: Sql): void {
  const row = sql.get<{ seq: number }>(
    "SELECT seq FROM cells_v1 JOIN search_text USING (seq) WHERE id = ?",
    id,
  );
  if (!row) return;

  unmerge(sql, row.seq);
  sql.run("DELETE FROM search_text WHERE seq = ?", row.seq);
  sql.run("DELETE FROM search_tags WHERE seq = ?", row.seq);
}

export const writePath: WritePath = {
  project(entry, sql) {
    if (entry.action === "purge") removeCell(entry.targetId, sql);

    mergeIfDue(sql, entry.seq, entry.action === "cell" ? addCell(entry, sql) : 0);
    closeSpanIfDue(sql, entry.seq);
  },

  reset(sql) {
    sql.exec(`
      DELETE FROM search_text;
      DELETE FROM search_postings;
      DELETE FROM search_spans;
      DELETE FROM search_tags;
      UPDATE search_totals SET cells = 0, length = 0, merged = 0;
    `);
  },
};
