import type { OwnDatabase, QueryVector, ReadSql, VectorSource } from "../../sdk/index.js";
import type { Scope } from "./scope.js";

const BYTES = "SELECT length(vector) AS bytes FROM vectors";
const UNEMBEDDED =
  "NOT EXISTS (SELECT 1 FROM vectors WHERE message = messages.id AND model = :model)";

export function messageSource(index: OwnDatabase): VectorSource {
  const { sql } = index;

  return {
    name: "messages",
    loadExtension: (file) => index.loadExtension(file),

    vectorBytes: (model) =>
      index.read(() =>
        model === undefined
          ? sql.get<{ bytes: number }>(BYTES)
          : sql.get<{ bytes: number }>(`${BYTES} WHERE model = ?`, model),
      )?.bytes ?? 0,

    pending: (model) =>
      index.read(() =>
        sql.get<{ count: number }>(`SELECT count(*) AS count FROM messages WHERE ${UNEMBEDDED}`, {
          model,
        }),
      )?.count ?? 0,

    next: (model, afterKey, limit) =>
      index.read(() =>
        sql.all(
          `SELECT id AS key, text FROM messages CROSS JOIN texts USING (id)
           WHERE messages.id > :afterKey AND ${UNEMBEDDED} ORDER BY messages.id LIMIT :limit`,
          { model, afterKey, limit },
        ),
      ),

    // A chat that is read anew gets new ids, so an id that still exists has the same text.
    save: (model, rows) =>
      index.write(() => {
        for (const { key, vector } of rows) {
          sql.run(
            "REPLACE INTO vectors SELECT id, ?, ? FROM messages WHERE id = ?",
            model,
            vector,
            key,
          );
        }
      }),

    drop: (except) =>
      index.write(() => void sql.run("DELETE FROM vectors WHERE model IS NOT ?", except ?? null)),
  };
}

/** The similarities of the messages in scope that lie nearest to the query. */
export function nearestMessages(
  sql: ReadSql,
  query: QueryVector,
  scope: Scope,
  limit: number,
): Map<number, number> {
  const rows = sql.all<{ message: number; similarity: number | null }>(
    `SELECT message, 1 - vec_distance_cosine(vector, :vector) AS similarity
     FROM json_each(:ranges) AS part
     CROSS JOIN vectors INDEXED BY vectors_by_message
       ON message BETWEEN part.value ->> 0 AND part.value ->> 1
     WHERE model = :model AND length(vector) = length(:vector)
     ORDER BY similarity DESC LIMIT :limit`,
    {
      vector: query.vector,
      model: query.model,
      ranges: JSON.stringify(Array.from(scope.values(), ({ first, last }) => [first, last])),
      limit,
    },
  );

  return new Map(
    rows.flatMap(({ message, similarity }) =>
      similarity !== null && similarity >= query.minSimilarity ? [[message, similarity]] : [],
    ),
  );
}
