// Litestream copies the WAL and then checkpoints it, with no lock between the two. A commit in that
// gap can be written over before it is copied, and the replica then cannot be restored. So a read of
// ours is always open, which keeps SQLite from starting the WAL afresh. It is let go only while we
// hold the write lock, and Litestream catches up and checkpoints.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type Database from "better-sqlite3";
import { isObject } from "../../sdk/index.js";

/** About 16 MB, well short of the size at which the store's writers try to empty the WAL. */
export const CHECKPOINT_FRAMES = 4000;

const LOCK_TRIES = 500;

function beginRead(connection: Database.Database): void {
  connection.exec("BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1");
}

export class WalGuard {
  #reader: Database.Database;
  #spare: Database.Database;
  readonly #locker: Database.Database;
  /** What the last try left in the WAL, as when a backup was reading. */
  #left = 0;

  constructor(db: string) {
    const Driver: typeof Database = createRequire(import.meta.url)("better-sqlite3");

    this.#reader = new Driver(db, { fileMustExist: true });
    this.#spare = new Driver(db, { fileMustExist: true });
    this.#locker = new Driver(db, { fileMustExist: true, timeout: 0 });
  }

  /** A read does not hold a WAL that was wholly checkpointed when it began, so a page is written after it. */
  async begin(): Promise<void> {
    beginRead(this.#reader);
    while (!(await this.#lock()));

    const version = this.#locker.pragma("user_version", { simple: true });
    this.#locker.exec(`PRAGMA user_version = ${Number(version)}; COMMIT`);
  }

  /**
   * Has the WAL started afresh, if it is long. If `sync` fails, the lock may still be held: end
   * Litestream, and then close this.
   */
  async shorten(sync: (frames: number) => Promise<void>): Promise<void> {
    const frames = this.#frames();

    if (frames < this.#left) this.#left = 0;
    if (frames < this.#left + CHECKPOINT_FRAMES) return;

    // A later read lets most of the copying and of the checkpoint be done while writes go on.
    beginRead(this.#spare);
    this.#reader.exec("COMMIT");
    [this.#reader, this.#spare] = [this.#spare, this.#reader];
    await sync(frames);
    if (!(await this.#lock())) return;

    this.#reader.exec("COMMIT");
    await sync(frames);
    beginRead(this.#reader);
    this.#locker.exec("ROLLBACK");

    // It must see the new start before that reaches its old place, or it copies the whole store.
    await sync(frames);
    this.#left = this.#frames();
  }

  close(): void {
    for (const connection of [this.#reader, this.#spare, this.#locker]) connection.close();
  }

  #frames(): number {
    const query = this.#locker.prepare<[], { log: number }>("PRAGMA wal_checkpoint(NOOP)");

    return query.get()?.log ?? 0;
  }

  /** False if a long write has it. */
  async #lock(): Promise<boolean> {
    for (let tries = 0; tries < LOCK_TRIES; tries += 1) {
      try {
        this.#locker.exec("BEGIN IMMEDIATE");

        return true;
      } catch (error) {
        if (!isObject(error) || !/^SQLITE_BUSY/.test(String(error.code))) throw error;
        await sleep(1);
      }
    }

    return false;
  }
}
