import type { Context, ReadSql, Sql } from "../../sdk/index.js";

export const MIGRATIONS = [
  "CREATE TABLE replica_state (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;",
];

/**
 * `folders`: the private files, encrypted. `alert`: there while an alert about the lag is out.
 * `replicas`: one line for each that the store has been sent to. `stopped`: see `stopped.ts`.
 */
type Name = "folders" | "alert" | "replicas" | "stopped";

export function folderBeside(store: string): string {
  return `${store}-replica`;
}

export function keptIn(sql: ReadSql, name: Name): string | undefined {
  return sql.get<{ value: string }>("SELECT value FROM replica_state WHERE name = ?", name)?.value;
}

export function kept({ read }: Context, name: Name): string | undefined {
  return read(({ sql }) => keptIn(sql, name));
}

export function everSentTo(context: Context): string[] {
  return kept(context, "replicas")?.split("\n") ?? [];
}

export async function keep(
  context: Context,
  name: Name,
  value?: string,
  also?: (sql: Sql) => void,
): Promise<void> {
  if (kept(context, name) === value) return;

  await context.transaction(({ sql }) => {
    if (value === undefined) sql.run("DELETE FROM replica_state WHERE name = ?", name);
    else sql.run("REPLACE INTO replica_state VALUES (?, ?)", name, value);

    also?.(sql);
  });
}
