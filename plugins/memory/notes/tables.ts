/**
 * `memory_notes` has a row for every cell, at its journal position, and is rebuilt from the
 * journal. `memory_uses` is operational: it moves rank, and nothing else reads it.
 */
export const MIGRATIONS = [
  `
  CREATE TABLE memory_notes (
    seq    INTEGER PRIMARY KEY,
    type   TEXT NOT NULL,
    digest TEXT NOT NULL
  ) STRICT;
  CREATE INDEX memory_notes_by_digest ON memory_notes (digest);

  CREATE TABLE memory_uses (
    id   TEXT PRIMARY KEY,
    uses INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  `,
];
