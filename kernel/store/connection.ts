import type Database from "better-sqlite3";
import {
  type ErrorCode,
  issue,
  RecallError,
  type Sql,
  type SqlParams,
} from "../../schemas/index.js";

/** Prepares each statement once. */
export class Connection implements Sql {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(db: Database.Database) {
    this.#db = db;
  }

  get<Row>(text: string, ...params: SqlParams): Row | undefined {
    return this.#prepare<Row>(text).get(...params);
  }

  all<Row>(text: string, ...params: SqlParams): Row[] {
    return this.#prepare<Row>(text).all(...params);
  }

  iterate<Row>(text: string, ...params: SqlParams): IterableIterator<Row> {
    return this.#prepare<Row>(text).iterate(...params);
  }

  run(text: string, ...params: SqlParams): number {
    return this.#prepare(text).run(...params).changes;
  }

  exec(text: string): void {
    this.#db.exec(text);
  }

  #prepare<Row>(text: string): Database.Statement<unknown[], Row> {
    let statement = this.#statements.get(text);

    if (!statement) {
      statement = this.#db.prepare(text);
      this.#statements.set(text, statement);
    }

    // The caller's SQL is the only authority on the shape of its rows.
    return statement as Database.Statement<unknown[], Row>;
  }
}

const CAUSES: [RegExp, ErrorCode, string][] = [
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL)/, "store_busy", "is locked by another process"],
  [/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/, "store_read_only", "cannot be written"],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "store_full", "has no room left"],
  [/^SQLITE_(NOTADB|CORRUPT)/, "store_invalid", "is damaged or is not a database"],
  [/^(SQLITE_(IOERR|CANTOPEN|PERM)|ENOTDIR|EEXIST)/, "store_unavailable", "cannot be used"],
];

/** Names the cause of a storage failure. Any other error is returned as it is. */
export function storeError(error: unknown, path: string): unknown {
  if (!(error instanceof Error) || !("code" in error)) return error;

  for (const [pattern, code, cause] of CAUSES) {
    if (pattern.test(String(error.code))) {
      return new RecallError(issue(code, `The store ${path} ${cause} (${error.message}).`));
    }
  }

  return error;
}
