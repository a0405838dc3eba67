import { createRequire } from "node:module";
import type Database from "better-sqlite3";

export type Connection = Database.Database;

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
