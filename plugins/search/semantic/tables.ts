/**
 * A plain table, which sqlite-vec's functions read. So a store opens, and a purge erases vectors,
 * on a machine where the extension does not load.
 */
export const MIGRATIONS = [
  `
  CREATE TABLE semantic_vectors (
    seq    INTEGER NOT NULL,
    model  TEXT NOT NULL,
    vector BLOB NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX semantic_vectors_by_cell ON semantic_vectors (seq, model);
  CREATE INDEX semantic_vectors_by_model ON semantic_vectors (model);
  `,
];
