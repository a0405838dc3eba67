import type { CellFilter, Context, Graph, WritePath } from "../../sdk/index.js";
import {
  type Cell,
  NOT_INDEX_CELL,
  type QueryVector,
  type ReadSql,
  type VectorSource,
} from "../../sdk/index.js";
import type { Neighbours } from "../words/cell-query.js";
import { inheritPolicy } from "./withheld.js";

const UNEMBEDDED =
  "NOT EXISTS (SELECT 1 FROM semantic_vectors WHERE seq = cells.seq AND model = :model)";

/** A replaced cell too, since an old wording leads to its correction. */
const SEARCHABLE = `cells.status IN ('active', 'superseded') AND ${NOT_INDEX_CELL}`;

const WAITING = `${SEARCHABLE} AND ${UNEMBEDDED} AND NOT cells.withheld`;

function textOf({ title, summary, body }: Cell): string {
  return [title, summary, body.trim() === title ? "" : body].filter(Boolean).join("\n");
}

function vectorBytes(sql: ReadSql, model?: string): number {
  const query = "SELECT length(vector) AS bytes FROM semantic_vectors";
  const row =
    model === undefined
      ? sql.get<{ bytes: number }>(query)
      : sql.get<{ bytes: number }>(`${query} WHERE model = ?`, model);

  return row?.bytes ?? 0;
}

/** The cells in the graph's view that the model may see, and has not seen. */
export function unembedded(graph: Graph, model: string): number {
  const { condition, params } = graph.where();
  const row = graph.sql.get<{ count: number }>(
    `SELECT count(*) AS count FROM cells_v1 AS cells WHERE ${condition} AND ${WAITING}`,
    { ...params, model },
  );

  return row?.count ?? 0;
}

/** The cells of every project in the store. */
export function cellSource(context: Context): VectorSource {
  const read = <Result>(body: (graph: Graph) => Result): Result =>
    context.read(body, { projects: undefined });

  return {
    name: "cells",
    loadExtension: (file) => context.store.loadExtension(file),
    vectorBytes: (model) => read(({ sql }) => vectorBytes(sql, model)),
    pending: (model) => read((graph) => unembedded(graph, model)),

    next: (model, afterKey, limit) =>
      read((graph) =>
        graph.sql
          .all<{ seq: number; id: string }>(
            `SELECT seq, id FROM cells_v1 AS cells WHERE seq > :afterKey AND ${WAITING}
             ORDER BY seq LIMIT :limit`,
            { model, afterKey, limit },
          )
          .map(({ seq, id }) => ({ key: seq, text: textOf(graph.cell(id)) })),
      ),

    // A cell may have been purged while the model was at work.
    save: (model, rows) =>
      context.transaction(({ sql }) => {
        for (const { key, vector } of rows) {
          sql.run(
            `REPLACE INTO semantic_vectors SELECT seq, ?, ? FROM cells_v1 AS cells WHERE seq = ? AND ${SEARCHABLE}`,
            model,
            vector,
            key,
          );
        }
      }),

    drop: (except) =>
      context.transaction(
        ({ sql }) =>
          void sql.run("DELETE FROM semantic_vectors WHERE model IS NOT ?", except ?? null),
      ),
  };
}

export function modelNeighbours({ model, vector, minSimilarity }: QueryVector): Neighbours {
  return {
    minSimilarity,
    lacks: ({ sql }, seq) =>
      !sql.get("SELECT 1 FROM semantic_vectors WHERE seq = ? AND model = ?", seq, model),
    find(graph: Graph, filter: CellFilter, limit: number) {
      const { condition, params } = graph.where(filter);

      return graph.sql
        .all<ReturnType<Neighbours["find"]>[number]>(
          `SELECT cells.id, cells.seq, cells.importance, cells.created_at AS createdAt,
                  1 - vec_distance_cosine(vector, :vector) AS relevance
           FROM cells_v1 AS cells CROSS JOIN semantic_vectors INDEXED BY semantic_vectors_by_cell USING (seq)
           WHERE model = :model AND length(vector) = length(:vector) AND ${condition}
           ORDER BY relevance DESC LIMIT :limit`,
          { ...params, model, vector, limit },
        )
        .filter(({ relevance }) => relevance >= minSimilarity);
    },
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
