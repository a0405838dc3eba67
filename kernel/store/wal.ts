import { statSync } from "node:fs";

/** Past this size, and at each further step of it, the writer waits for the readers. */
const STEP_BYTES = 32 * 1024 * 1024;

/** SQLite starts its WAL afresh only when nobody reads it, and reads that overlap leave no such moment. */
export class WalWatch {
  readonly #path: string;
  #triedAt = 0;

  constructor(store: string) {
    this.#path = `${store}-wal`;
  }

  /** Asked after each commit. A reader that stays for long costs one wait for each step. */
  isDueForRestart(): boolean {
    const bytes = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;

    this.#triedAt = bytes < this.#triedAt ? 0 : this.#triedAt;
    if (bytes < this.#triedAt + STEP_BYTES) return false;

    this.#triedAt = bytes;

    return true;
  }
}
