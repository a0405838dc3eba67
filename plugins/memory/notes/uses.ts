import { type Context, may, type ReadSql, type Sql } from "../../sdk/index.js";

/** For each open store, known by its list of plugins, the uses that found the write lock taken. The next count brings them. */
const unsaved = new WeakMap<object, Map<string, number>>();

export function usesOf(sql: ReadSql, id: string): number {
  return sql.get<{ uses: number }>("SELECT uses FROM memory_uses WHERE id = ?", id)?.uses ?? 0;
}

export function addUses(sql: Sql, id: string, uses: number): void {
  sql.run(
    "INSERT INTO memory_uses VALUES (?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
    id,
    uses,
  );
}

/** Notes that a read returned these cells. It never waits, and a reader leaves no trace. */
export function countUses(context: Context, ids: readonly string[]): void {
  if (ids.length === 0 || !may(context.caller, "write")) return;

  const store = context.plugins;
  const counts = unsaved.get(store) ?? new Map<string, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);

  const saved = context.store.tryWrite((sql) => {
    for (const [id, uses] of counts) addUses(sql, id, uses);
  });

  if (saved) unsaved.delete(store);
  else unsaved.set(store, counts);
}
