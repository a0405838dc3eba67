import type { Graph, Issue } from "../../sdk/index.js";

/** The table that a backup has and a store has not. */
export const CARRIED = "backup_folders";

/** Nothing is unpacked by opening it, since a cloned repository could hold such a file. */
export function strandedWarnings({ sql }: Graph): Issue[] {
  if (!sql.get("SELECT 1 FROM sqlite_schema WHERE name = ?", CARRIED)) return [];

  return [
    {
      code: "not_restored",
      message: "This file is a backup: the channels, plugins and secrets in it are not in use.",
      remedy: "If it is your own, move it away and put it back with `recall restore`.",
    },
  ];
}
