// A replica that was stopped cleanly restores as whole, and no gate waits. So its store takes no
// write until a server keeps it again: that write could be a refutation, and be lost with the disk.
import { existsSync } from "node:fs";
import type { Context, ReadSql, WritePath } from "../../sdk/index.js";
import { folderBeside, keep, keptIn } from "./tables.js";

function fileOf(sql: ReadSql): string | undefined {
  return sql.get<{ file: string }>("SELECT file FROM pragma_database_list WHERE seq = 0")?.file;
}

export function noteStopped(context: Context, isStopped: boolean): Promise<void> {
  const file = context.read(({ sql }) => fileOf(sql));
  const note = JSON.stringify([file, folderBeside(context.store.path)]);

  return keep(context, "stopped", isStopped ? note : undefined);
}

export const writePath: WritePath = {
  guard({ entry, graph: { sql } }) {
    const note = keptIn(sql, "stopped");
    // A leaked text must not wait, and its purge does not report success.
    if (note === undefined || entry.action === "purge") return undefined;

    // The note travels with copies of the store, and outlives a replica that was given up.
    const [file, folder]: [string, string] = JSON.parse(note);
    if (file !== fileOf(sql) || !existsSync(folder)) return undefined;

    return {
      decision: "deny",
      code: "forbidden",
      message: "This store's server is stopped, so the write would not reach its replica.",
      remedy: `Start \`recall serve\` with its --replica. To give that replica up, remove the folder ${folder}.`,
    };
  },
};
