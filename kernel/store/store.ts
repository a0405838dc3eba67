import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import type Database from "better-sqlite3";
import {
  type Format,
  fail,
  messageOf,
  type ReadSql,
  RecallError,
  type Sql,
  STORE_FORMAT,
  storeError,
} from "../../schemas/index.js";
import { backUp, noteBackup } from "./backup.js";
import { pluginWriter, reader, writer } from "./connection.js";
import { JournalReader } from "./journal.js";
import { WalWatch } from "./wal.js";
import { WriteQueue } from "./write-queue.js";

export const IN_MEMORY = ":memory:";

const DEFAULT_LOCK_TIMEOUT_MS = 20_000;
/** How long a read waits out another process's WAL recovery. Writers never block a read. */
const READ_TIMEOUT_MS = 5000;
const MAX_RETRY_DELAY_MS = 10;
/** How long a writer waits for reads to end, so that a large WAL can be emptied. */
const WAL_WAIT_MS = 250;
const WAL_KEEP_BYTES = 4 * 1024 * 1024;
const CACHE_KIB = 32 * 1024;
const OWNER_ONLY = 0o600;
/** The mode that format 1 was created with. Any other was somebody's choice. */
const OPEN_TO_ALL = 0o644;

function closeToOthers(path: string): void {
  for (const file of [path, `${path}-wal`, `${path}-shm`]) {
    const { mode = 0, uid } = statSync(file, { throwIfNoEntry: false }) ?? {};

    if ((mode & 0o777) === OPEN_TO_ALL && uid === process.getuid?.()) chmodSync(file, OWNER_ONLY);
  }
}

function connect(path: string): Database.Database {
  // `require` spares Node the scan for named exports, which shows in a command's start-up time.
  const Driver: typeof Database = createRequire(import.meta.url)("better-sqlite3");

  try {
    if (path !== IN_MEMORY && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // SQLite would make it readable by all, and gives its WAL whatever mode the file has.
      writeFileSync(path, "", { flag: "a", mode: OWNER_ONLY });
    }

    return new Driver(path, { timeout: READ_TIMEOUT_MS });
  } catch (error) {
    const known = storeError(error, path);
    if (known instanceof RecallError) throw known;

    return fail("store_unavailable", `SQLite did not load: ${messageOf(error).split("\n")[0]}`, {
      remedy: "Reinstall Recall with this version of Node, with install scripts allowed.",
    });
  }
}

function synchronous<Result>(result: Result): Result {
  if (result instanceof Promise) {
    // The rest of it runs after the lock is gone, and is refused.
    result.catch(() => undefined);
    fail("internal", "A transaction cannot await anything.");
  }

  return result;
}

/** One SQLite connection, its transactions and its format's migrations. */
export class Store {
  readonly sql: Sql;
  readonly reader: ReadSql;
  /** For plugins, which change the kernel's tables only through the gate. */
  readonly pluginSql: Sql;
  readonly path: string;
  readonly #db: Database.Database;
  readonly #lockTimeoutMs: number;
  readonly #format: Format;
  readonly #extensions = new Set<string>();
  readonly #queue = new WriteQueue();
  readonly #wal: WalWatch;

  private constructor(path: string, lockTimeoutMs: number, format: Format) {
    this.#format = format;
    this.path = path;
    this.#db = connect(path);
    this.#wal = new WalWatch(path);
    this.#lockTimeoutMs = lockTimeoutMs;
    this.sql = writer(this.#db);
    this.reader = reader(this.#db);
    this.pluginSql = pluginWriter(this.#db);
  }

  static async open(
    path: string,
    lockTimeoutMs = DEFAULT_LOCK_TIMEOUT_MS,
    format = STORE_FORMAT,
  ): Promise<Store> {
    const store = new Store(path, lockTimeoutMs, format);

    try {
      await store.#migrate();
    } catch (error) {
      store.close();
      throw storeError(error, path);
    }

    return store;
  }

  get inTransaction(): boolean {
    return this.#db.inTransaction;
  }

  /** Runs `body` on one snapshot. It never takes the write lock. */
  read<Result>(body: () => Result): Result {
    if (this.#db.inTransaction) return body();

    try {
      this.sql.run("BEGIN");

      return this.#finish(body);
    } catch (error) {
      throw storeError(error, this.path);
    }
  }

  /**
   * Runs `body` under the write lock, and resolves only once the commit is on disk. Writes that
   * wait together share one commit.
   */
  async write<Result>(body: () => Result): Promise<Result> {
    if (this.#db.inTransaction) fail("internal", "A transaction cannot begin inside another.");

    const turn = this.#queue.join(() => synchronous(body()));

    try {
      await setImmediate();

      while (!turn.outcome) {
        await this.#whenFree("BEGIN IMMEDIATE", this.#commitGroup, () => !!turn.outcome);
      }
    } finally {
      this.#queue.leave(turn);
    }

    if ("error" in turn.outcome) throw storeError(turn.outcome.error, this.path);

    return turn.outcome.result;
  }

  /** Runs `body` under the write lock if that is free now, and does not wait for the disk. */
  tryWrite(body: () => void): boolean {
    if (this.#db.inTransaction) return false;

    this.sql.exec("PRAGMA synchronous = NORMAL");

    try {
      this.#tryNow("BEGIN IMMEDIATE", true);
      this.#finishWrite(body);

      return true;
    } catch (error) {
      if (storeError(error, this.path) instanceof RecallError) return false;

      throw error;
    } finally {
      this.sql.exec("PRAGMA synchronous = FULL");
    }
  }

  /** Runs `body` inside the open transaction, and undoes it unless `keep` accepts its result. */
  attempt<Result>(body: () => Result, keep: (result: Result) => boolean): Result {
    let kept = false;
    this.pluginSql.run("SAVEPOINT attempt");

    try {
      const result = body();
      kept = keep(result);

      return result;
    } finally {
      // After a full disk SQLite has already ended the whole transaction.
      if (this.#db.inTransaction) {
        if (!kept) this.sql.run("ROLLBACK TO attempt");
        this.sql.run("RELEASE attempt");
      }
    }
  }

  /** Rewrites the file and empties the WAL. False if a reader kept old pages in use. */
  async compact(): Promise<boolean> {
    await this.#whenFree("VACUUM", () => undefined);

    // SQLite waits for readers, but not for another process's checkpoint, and then knows no `log`.
    for (
      const deadline = Date.now() + this.#lockTimeoutMs;
      ;
      await setTimeout(MAX_RETRY_DELAY_MS)
    ) {
      const { busy, log } = this.#checkpoint();
      if (log !== -1 || busy === 0 || Date.now() > deadline) return busy === 0;
    }
  }

  /** Fills an empty file from one snapshot, and returns the last journal position in it. */
  copyInto(path: string): number {
    this.sql.run("VACUUM INTO ?", path);
    const copy = connect(path);

    try {
      copy.pragma("journal_mode = WAL");

      return new JournalReader(reader(copy)).head().seq;
    } finally {
      copy.close();
    }
  }

  /** Loads a SQLite extension into this connection. No table may depend on it. */
  loadExtension(file: string): void {
    if (!this.#extensions.has(file)) this.#db.loadExtension(file);
    this.#extensions.add(file);
  }

  close(): void {
    this.#db.close();
  }

  #checkpoint(): { busy?: number; log?: number } {
    try {
      return this.sql.get("PRAGMA wal_checkpoint(TRUNCATE)") ?? {};
    } catch (error) {
      throw storeError(error, this.path);
    }
  }

  #commitGroup = (): void => {
    this.#queue.commitGroup({
      commit: (body) => this.#finishWrite(body),
      isolate: (body) => this.attempt(body, () => true),
      isHeld: () => this.#db.inTransaction,
    });

    try {
      if (this.#wal.isDueForRestart())
        this.#tryNow("PRAGMA wal_checkpoint(TRUNCATE)", true, WAL_WAIT_MS);
    } catch {
      // The writes are committed, and must be reported so. A full disk will refuse the next.
    }
  };

  /** A newer release may have migrated the store since this process opened it. */
  #finishWrite<Result>(body: () => Result): Result {
    return this.#finish(() => {
      this.#version();

      return body();
    });
  }

  #finish<Result>(body: () => Result): Result {
    try {
      const result = synchronous(body());
      this.sql.run("COMMIT");

      return result;
    } finally {
      if (this.#db.inTransaction) this.sql.run("ROLLBACK");
    }
  }

  /** Waits for a lock on timers: SQLite's own wait would stall every read in this process. */
  async #whenFree<Result>(
    statement: string,
    then: () => Result,
    isNeedless = () => false,
  ): Promise<Result | undefined> {
    const deadline = Date.now() + this.#lockTimeoutMs;

    try {
      while (!this.#tryNow(statement, Date.now() >= deadline)) {
        await setTimeout(Math.random() * MAX_RETRY_DELAY_MS);
        if (isNeedless()) return undefined;
      }

      return then();
    } catch (error) {
      throw storeError(error, this.path);
    }
  }

  #tryNow(statement: string, lastTry: boolean, waitMs = 0): boolean {
    try {
      this.sql.exec(`PRAGMA busy_timeout = ${waitMs}; ${statement}`);

      return true;
    } catch (error) {
      const known = storeError(error, this.path);
      if (!lastTry && known instanceof RecallError && known.retryable) return false;

      throw known;
    } finally {
      this.sql.exec(`PRAGMA busy_timeout = ${READ_TIMEOUT_MS}`);
    }
  }

  #version(): number {
    const version = this.sql.get<{ user_version: number }>("PRAGMA user_version")?.user_version;

    if (version !== undefined && version > this.#format.migrations.length) {
      fail(
        "store_too_new",
        `The store ${this.path} has format ${version}, from a newer release. ` +
          `This one reads up to ${this.#format.migrations.length}.`,
      );
    }

    return version ?? 0;
  }

  async #migrate(): Promise<void> {
    const { name, applicationId, migrations } = this.#format;

    // Nothing is written until the file is known to be ours or empty.
    const version = this.read(() => {
      const ours = this.#db.pragma("application_id", { simple: true }) === applicationId;

      if (!ours && this.sql.get("SELECT 1 FROM sqlite_schema")) {
        fail("store_invalid", `${this.path} is a SQLite database, but not ${name}.`);
      }

      return this.#version();
    });

    this.sql.exec(`
      PRAGMA synchronous = FULL;
      PRAGMA fullfsync = ON;
      PRAGMA journal_size_limit = ${WAL_KEEP_BYTES};
      PRAGMA cache_size = -${CACHE_KIB};
    `);
    if (version === migrations.length) return;

    const backup = version > 0 && this.#format === STORE_FORMAT ? backUp(this) : undefined;
    if (version < 2) closeToOthers(this.path);

    await this.#whenFree("PRAGMA journal_mode = WAL", () => {});
    await this.write(() => {
      if (backup) noteBackup(this, backup);
      for (const migration of migrations.slice(this.#version())) this.sql.exec(migration);

      this.sql.exec(`
        PRAGMA application_id = ${applicationId};
        PRAGMA user_version = ${migrations.length};
      `);
    });
  }
}

export type OwnDatabase = Pick<
  Store,
  "path" | "sql" | "read" | "write" | "compact" | "loadExtension" | "close"
>;

/** A SQLite file of a plugin's own, for what belongs to the machine and to no store. */
export function openDatabase(
  path: string,
  format: Format,
  options: { lockTimeoutMs?: number } = {},
): Promise<OwnDatabase> {
  return Store.open(path, options.lockTimeoutMs, format);
}
