import type { Graph } from "../../../kernel/index.js";

/**
 * Those of the cells that never had an edge, either way, or a verdict. Most cells are such, and one
 * query for all of them spares the several that each would take to learn that it has none.
 */
export function aloneAmong({ sql }: Graph, ids: readonly string[]): Set<string> {
  const alone = new Set(ids);
  if (alone.size === 0) return alone;

  const others = sql.all<{ id: string }>(
    `SELECT value AS id FROM json_each(?) AS asked
     WHERE EXISTS (SELECT 1 FROM relations_v1 WHERE source = asked.value)
        OR EXISTS (SELECT 1 FROM relations_v1 WHERE target = asked.value)
        OR EXISTS (SELECT 1 FROM verdicts_v1 WHERE cell = asked.value)`,
    JSON.stringify(ids),
  );
  for (const { id } of others) alone.delete(id);

  return alone;
}
