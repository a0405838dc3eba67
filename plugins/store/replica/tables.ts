import type { Context, Sql } from "../../sdk/index.js";

export const MIGRATIONS = [
  "CREATE TABLE replica_state (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;",
];

/**
 * `folders`: the private files, encrypted. `alert`: there while an alert about the lag is out.
 * `replicas`: one line for each that the store has been sent to.
 */
type Name = "folders" | "alert" | "replicas";

export function kept({ read }: Context, name: Name): string | undefined {
  const query = "SELECT value FROM replica_state WHERE name = ?";

  return read(({ sql }) => sql.get<{ value: string }>(query, name)?.value);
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
