import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type Database from "better-sqlite3";
import { fail, messageOf, RecallError } from "../../sdk/index.js";

export type Connection = Database.Database;

/** Lends a path in a private folder on the same disk as `path`, and removes the folder after. */
export async function withDraftOf<Result>(
  path: string,
  use: (draft: string) => Result | Promise<Result>,
): Promise<Result> {
  let folder: string | undefined;

  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    folder = mkdtempSync(join(dirname(path), ".recall-"));

    return await use(join(folder, "draft"));
  } catch (error) {
    if (error instanceof RecallError) throw error;

    return fail("file_unwritable", `${path} cannot be written (${messageOf(error)}).`);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Changes a copy of a store in one transaction, without migrating it. The file then stands alone. */
export function changeCopy<Result>(path: string, change: (copy: Connection) => Result): Result {
  const Driver: typeof Database = createRequire(import.meta.url)("better-sqlite3");
  const copy = new Driver(path, { fileMustExist: true });

  try {
    copy.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON");
    const result = copy.transaction(change)(copy);

    // Closing would do the same, but would not say that the disk was full.
    copy.pragma("wal_checkpoint(TRUNCATE)");

    return result;
  } finally {
    copy.close();
  }
}
