import {
  type CellFilter,
  type Context,
  fail,
  type Graph,
  type Neighbour,
  type Neighbours,
  NOT_INDEX_CELL,
  type QueryVector,
  Shortcuts,
  VectorIndex,
  type VectorSource,
  type WritePath,
} from "../../sdk/index.js";
import { inheritPolicy } from "./withheld.js";

export const shortcuts = new Shortcuts({
  table: "semantic_shortcuts",
  vectors: "semantic_vectors INDEXED BY semantic_vectors_by_cell",
  key: "seq",
  order: "seq",
});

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
  shortcuts.migration,
];

const vectors = new VectorIndex({
  table: "semantic_vectors",
  key: "seq",
  index: "semantic_vectors_by_cell",
});

/** A replaced cell too, since an old wording leads to its correction. */
const SEARCHABLE = `
  SELECT seq AS key, withheld FROM cells_v1 AS cells
  WHERE cells.status IN ('active', 'superseded') AND ${NOT_INDEX_CELL}`;

const BY_SEQ = "SELECT id, seq, importance, created_at AS createdAt FROM cells_v1 WHERE seq = ?";

function cellAt({ sql }: Graph, seq: number): Omit<Neighbour, "relevance"> {
  return sql.get(BY_SEQ, seq) ?? fail("internal", `No cell has the number ${seq}.`);
}

function textOf(graph: Graph, seq: number): string {
  const { title, summary, body } = graph.cell(cellAt(graph, seq).id);

  return [title, summary, body.trim() === title ? "" : body].filter(Boolean).join("\n");
}

/** The cells in the graph's view that the model may see, and has not seen. */
export function unembedded(graph: Graph, model: string): number {
  const { condition, params } = graph.where();

  return vectors.pending(graph.sql, model, { text: `${SEARCHABLE} AND ${condition}`, params });
}

/** The cells of every project in the store. */
export function cellSource(context: Context): VectorSource {
  return vectors.source({
    name: "cells",
    keys: SEARCHABLE,
    textOf,
    read: (body) => context.read(body, { projects: undefined }),
    write: (body) => context.transaction(({ sql }) => body(sql)),
    tryWrite: (body) => context.store.tryWrite(body),
    loadExtension: (file) => context.store.loadExtension(file),
    indexed: { shortcuts, path: () => context.store.path },
  });
}

/** The similarities of the cells that pass the filter, by their numbers, nearest first. */
function nearestCells(
  graph: Graph,
  path: string,
  query: QueryVector,
  filter: CellFilter,
  limit: number,
): Map<number, number> {
  const { sql } = graph;
  const { condition, params } = graph.where(filter);

  return shortcuts.nearest({ sql, path }, query, limit, (seqs) => {
    const cells = seqs
      ? "json_each(:seqs) AS listed CROSS JOIN cells_v1 AS cells ON cells.seq = listed.value"
      : "cells_v1 AS cells";
    const text = `SELECT seq AS first, seq AS last FROM ${cells} WHERE ${condition}`;

    return vectors.nearest(sql, query, { text, params: { ...params, seqs: `[${seqs}]` } }, limit);
  });
}

export function modelNeighbours(query: QueryVector, context: Context): Neighbours {
  return {
    minSimilarity: query.minSimilarity,
    lacks: ({ sql }, seq) => !vectors.has(sql, seq, query.model),
    find: (graph, filter, limit) =>
      Array.from(
        nearestCells(graph, context.store.path, query, filter, limit),
        ([seq, relevance]) => ({ ...cellAt(graph, seq), relevance }),
      ),
  };
}

/** A vector gives away much of its text, so a purge takes it too. No write ever makes one. */
export const writePath: WritePath = {
  hooks: [inheritPolicy],

  project(entry, sql) {
    if (entry.action !== "purge") return;

    sql.run(
      "DELETE FROM semantic_vectors WHERE seq = (SELECT seq FROM cells_v1 WHERE id = ?)",
      entry.targetId,
    );
  },
};
