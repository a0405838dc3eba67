import {
  type OwnDatabase,
  type QueryVector,
  RecallError,
  VectorIndex,
  type VectorSource,
} from "../../sdk/index.js";
import { hasIndex, indexPath, withIndex } from "./database.js";
import { inScope, type Scope } from "./scope.js";
import { shortcuts } from "./tables.js";

const vectors = new VectorIndex({ table: "vectors", key: "message", index: "vectors_by_message" });

/** A chat that is read anew gets new ids, so an id that still exists has the same text. */
export function messageSource(index: OwnDatabase): VectorSource {
  return vectors.source<OwnDatabase>({
    name: "messages",
    keys: "SELECT id AS key, 0 AS withheld FROM messages",
    textOf: ({ sql }, id) =>
      sql.get<{ text: string }>("SELECT text FROM texts WHERE id = ?", id)?.text ?? "",
    read: (body) => index.read(() => body(index)),
    write: (body) => index.write(() => body(index.sql)),
    tryWrite: (body) =>
      index
        .write(() => body(index.sql))
        .then(
          () => true,
          (error) => (error instanceof RecallError ? false : Promise.reject(error)),
        ),
    loadExtension: (file) => index.loadExtension(file),
    indexed: { shortcuts, path: () => index.path },
  });
}

export async function lendMessages(use: (source: VectorSource) => Promise<void>): Promise<void> {
  if (hasIndex()) await withIndex(indexPath(), (index) => use(messageSource(index)));
}

/** The similarities of the messages in scope that lie nearest to the query. */
export function nearestMessages(
  { sql, path }: OwnDatabase,
  query: QueryVector,
  scope: Scope,
  limit: number,
): Map<number, number> {
  const text = "SELECT value ->> 0 AS first, value ->> 1 AS last FROM json_each(:ranges)";

  return shortcuts.nearest({ sql, path }, query, limit, (ids) => {
    const ranges = ids
      ? ids.filter((id) => inScope(scope, id)).map((id) => [id, id])
      : Array.from(scope.values(), ({ first, last }) => [first, last]);

    return vectors.nearest(sql, query, { text, params: { ranges: JSON.stringify(ranges) } }, limit);
  });
}
