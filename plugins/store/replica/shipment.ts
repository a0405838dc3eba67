// One generation's Litestream, with the guard on its WAL.
import { setTimeout as sleep } from "node:timers/promises";
import { fail, messageOf } from "../../sdk/index.js";
import { causeOf } from "./buckets/bucket.js";
import { type Copying, Litestream } from "./litestream.js";
import { WalGuard } from "./wal-guard.js";

const WATCH_MS = 50;
const START_MS = 30_000;
/** Writers wait for a copy to the spool, so one that takes longer than this must have hung. */
const PATIENCE = { ms: 10_000, msPerFrame: 0.2 };

/** Its socket is not there yet, or a writer had the lock when it first needed that. */
const PASSING = /ENOENT|ECONNREFUSED|database is locked|SQLITE_BUSY/;

export class Shipment {
  readonly #guard: WalGuard;
  readonly #litestream: Litestream;
  readonly #onProblem: (line: string) => void;
  #ending: Promise<void> | undefined;
  #watching: Promise<void> | undefined;

  private constructor(guard: WalGuard, litestream: Litestream, onProblem: (line: string) => void) {
    this.#guard = guard;
    this.#litestream = litestream;
    this.#onProblem = onProblem;
  }

  static async start(copying: Copying, spool: string, onProblem: (line: string) => void) {
    const guard = new WalGuard(copying.db);

    try {
      await guard.begin();

      return new Shipment(guard, await Litestream.start(copying, spool, onProblem), onProblem);
    } catch (error) {
      guard.close();
      throw error;
    }
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined || this.#litestream.hasEnded;
  }

  /** Once it resolves, all that was committed before the call is in the replica. */
  async ship(): Promise<void> {
    try {
      if (!this.#watching) await this.#firstCopy();
      this.#watching ??= this.#watch();
      await this.#litestream.sync(true);
    } catch (error) {
      const cause = this.hasEnded ? "it has ended" : causeOf(error);

      fail("replica_unavailable", `Litestream could not write to the replica (${cause}).`);
    }
  }

  /** Lets go of the store's file. */
  end(): Promise<void> {
    this.#ending ??= this.#litestream.kill().finally(() => this.#guard.close());

    return this.#ending;
  }

  async #firstCopy(): Promise<void> {
    for (const until = performance.now() + START_MS; ; await sleep(WATCH_MS)) {
      try {
        return await this.#litestream.sync(false);
      } catch (error) {
        if (this.hasEnded || performance.now() > until || !PASSING.test(messageOf(error)))
          throw error;
      }
    }
  }

  async #watch(): Promise<void> {
    const sync = async (frames: number): Promise<void> => {
      const limitMs = PATIENCE.ms + PATIENCE.msPerFrame * frames;
      const timer = setTimeout(() => this.end(), limitMs);

      await this.#litestream.sync(false).finally(() => clearTimeout(timer));
    };

    try {
      for (; !this.hasEnded; await sleep(WATCH_MS)) await this.#guard.shorten(sync);
    } catch (error) {
      if (!this.hasEnded) this.#onProblem(causeOf(error));
    }

    await this.end();
  }
}
