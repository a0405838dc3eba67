// Keeps one store in its replica, from when a server has claimed that until it stops.
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { type Context, fail, messageOf, RecallError, round } from "../../sdk/index.js";
import { type Address, litestreamReplica, nameOf } from "./address.js";
import type { Bucket } from "./buckets/bucket.js";
import type { Controlled, ReplicaStatus } from "./control.js";
import { folderOf, removeBefore, removeOutdated } from "./generations.js";
import { BEAT_MS, type Lease } from "./lease.js";
import { copiedPath } from "./litestream.js";
import { Shipment } from "./shipment.js";
import { type Head, type Store, survey, tellLag } from "./steps.js";
import { folderBeside } from "./tables.js";

const SHIP_MS = 1000;
/** A Litestream that keeps failing must not begin a generation every second. */
const RESTART_MS = 15_000;
const TIDY_MS = 60 * 60_000;
/** How long a stopping server keeps trying to ship its last writes. */
const STOP_MS = 30_000;
/** How long one sending may take while the bucket answers. Litestream would wait a day for a lost reply. */
const SENDING = { ms: 20_000, bytesPerMs: 1000 };

export interface Claim {
  db: string;
  address: Address;
  bucket: Bucket;
  lease: Lease;
  /** For Litestream's settings and socket. */
  folder: string;
  lagLimitMs: number;
  log: Context["log"];
  /** Another server has taken the replica, so this one must stop. */
  onLost(error: RecallError): void;
}

export class Replicator implements Controlled {
  readonly #claim: Claim;
  readonly #stopper = new AbortController();
  /** Once it is aborted, no turn waits for Litestream or for a pause. */
  readonly #quitter = new AbortController();
  readonly #quitting = once(this.#quitter.signal, "abort")
    .then(() => this.#shipment?.end())
    .catch(() => undefined);
  /** Shipping, pausing and erasing take turns. */
  readonly #inTurn = pLimit(1);
  readonly #loops: Promise<void>[] = [];
  #shipment: Shipment | undefined;
  /** Whether the present generation's folder is still empty. */
  #isFresh = true;
  #pauses = 0;
  #restartAt = 0;
  /** How often the bucket has answered since the present sending began. */
  #beats: number | undefined;
  /** How many sendings in a row were ended as hung. Each doubles the patience, as a slow line needs. */
  #stalls = 0;
  #stamp: string | undefined;
  #head: Head | undefined;
  /** All that was committed before this time is in the replica. */
  #wholeAt = performance.now();
  #problems: { lease?: string; shipping?: string } = {};
  #lost: RecallError | undefined;
  #store: Store = () => fail("internal", "The replicator has not started.");

  /** It holds the lease from now on, also through a long restore. */
  constructor(claim: Claim) {
    this.#claim = claim;
    this.#repeat(
      () => (this.#problems.lease ? SHIP_MS : BEAT_MS),
      "lease",
      () => this.#renew().then(() => this.#endIfHung()),
    );
  }

  /** Resolves once the store is whole in the replica. */
  async start(store: Store, signal?: AbortSignal): Promise<void> {
    const { bucket, lease } = this.#claim;
    const giveUp = () => this.#quitter.abort();

    this.#store = store;
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    await this.#inTurn(() => this.#ship()).finally(() =>
      signal?.removeEventListener("abort", giveUp),
    );

    await survey(store, { stamp: this.#stamp, isStopped: false });

    this.#repeat(
      () => SHIP_MS,
      "shipping",
      () => this.#inTurn(() => this.#shipIfAble()),
    );
    this.#repeat(
      () => SHIP_MS,
      "alert",
      () => tellLag(store, this.#claim.address.url, this.status()),
    );

    const tidy = () => removeOutdated(bucket, lease.generation.number);
    this.#loops.push(this.#try("tidying", tidy));
    this.#repeat(() => TIDY_MS, "tidying", tidy);
  }

  status(): ReplicaStatus {
    const lagMs = performance.now() - this.#wholeAt;
    const { lease, shipping } = this.#problems;

    return {
      lagSeconds: round(lagMs / 1000, 1),
      ok: lagMs <= this.#claim.lagLimitMs,
      problem: lease ?? shipping,
    };
  }

  async apart(work: () => Promise<unknown>): Promise<void> {
    this.#pauses += 1;
    this.#restartAt = 0;

    const paused = this.#inTurn(async () => {
      try {
        await this.#shipment?.end();
        await Promise.race([work(), this.#quitting]);
      } finally {
        this.#pauses -= 1;
      }
    });

    // At once too, since the turn before it may be stuck on a bucket that is away.
    await Promise.all([this.#shipment?.end(), paused]);
  }

  /** It waits for any other purge or compaction, which would cut its copy short. */
  async eraseOlder(): Promise<void> {
    const { bucket, lease } = this.#claim;

    const isDone = await this.#inTurn(async () => {
      try {
        if (this.#pauses > 0) return false;
        await this.#ship();
      } catch (error) {
        if (this.#pauses > 0) return false;
        throw error;
      }

      await removeBefore(bucket, lease.generation.number);

      return true;
    });

    if (!isDone) await this.eraseOlder();
  }

  /** Ships all that is left, and marks the replica as whole. It throws if it cannot. */
  async stop(): Promise<void> {
    const timer = setTimeout(() => this.#quitter.abort(), STOP_MS);

    try {
      while (!this.#lost) {
        try {
          return await this.#inTurn(() => this.#finish());
        } catch (error) {
          const { code, retryable, message } = RecallError.from(error);
          if (code === "replica_in_use") throw error;

          if (this.#quitter.signal.aborted || !retryable) {
            fail("replica_unavailable", `The last writes may be on this disk alone. ${message}`, {
              remedy: "Keep the disk, and start the server on it again.",
            });
          }

          await sleep(SHIP_MS);
        }
      }
    } finally {
      clearTimeout(timer);
      await this.leave();
    }
  }

  /** Lets go of the store and the replica, and ships nothing more. */
  async leave(): Promise<void> {
    const { lease } = this.#claim;

    this.#stopper.abort();
    this.#quitter.abort();
    await this.#shipment?.end();
    await Promise.all(this.#loops);
    await this.#shipment?.end();

    if (!lease.generation.ended && !this.#lost)
      await lease.renew({ ended: "left" }).catch(() => false);
  }

  async #finish(): Promise<void> {
    this.#stopper.abort();
    await survey(this.#store, { stamp: this.#stamp, isStopped: true });
    await this.#ship();
    await this.#renew({ ended: "stopped" });

    if (!this.#claim.lease.generation.ended)
      fail("replica_unavailable", "The replica was emptied.");
  }

  async #shipIfAble(): Promise<void> {
    if (this.#pauses > 0 || this.#problems.lease || this.#stopper.signal.aborted) return;
    if (this.#shipment?.hasEnded && performance.now() < this.#restartAt)
      fail("replica_unavailable", "Litestream has ended, and will be started again.");

    await this.#ship();
  }

  async #ship(): Promise<void> {
    this.#demandWanted();

    const shipment =
      this.#shipment?.hasEnded === false ? this.#shipment : await this.#beginGeneration();
    const askedAt = performance.now();
    const { head, stamp, problem } = await survey(this.#store, {
      stamp: this.#stamp,
      sendingTo: nameOf(this.#claim.address.url),
    });

    this.#demandWanted();
    this.#beats = 0;
    await shipment.ship().finally(() => (this.#beats = undefined));
    this.#stalls = 0;
    this.#head = head;
    this.#restartAt = 0;
    if (!this.#claim.lease.generation.readyAt) await this.#renew({ readyAt: Date.now() });

    // The store goes on being shipped, but the replica is not whole without its private files.
    if (problem) throw new RecallError(problem);
    if (shipment.hasEnded) fail("replica_unavailable", "Litestream has ended.");

    this.#stamp = stamp;
    this.#wholeAt = askedAt;
  }

  #demandWanted(): void {
    if (this.#lost) throw this.#lost;

    if (this.#quitter.signal.aborted || this.#claim.lease.generation.ended)
      fail(
        "replica_unavailable",
        this.status().problem ?? "The server was stopped before all was sent.",
      );
  }

  /** A start is left to take its time, since nothing would try it again. */
  async #endIfHung(): Promise<void> {
    if (this.#beats === undefined || this.#stamp === undefined) return;

    const limitMs = SENDING.ms + statSync(this.#claim.db).size / SENDING.bytesPerMs;
    this.#beats += 1;
    if (this.#beats * BEAT_MS <= limitMs * 2 ** this.#stalls) return;

    this.#stalls += 1;
    await this.#shipment?.end();
  }

  async #beginGeneration(): Promise<Shipment> {
    const { db, address, lease, folder, log } = this.#claim;

    await this.#shipment?.end();
    if (!this.#isFresh) await lease.advance();
    this.#isFresh = false;
    this.#restartAt = performance.now() + RESTART_MS;

    const { number } = lease.generation;
    const replica = litestreamReplica(address, folderOf(number));

    this.#shipment = await Shipment.start(
      { db: copiedPath(db), replica, folder },
      join(folderBeside(db), "spool"),
      (line) => log("warn", "litestream", { line }),
    );
    log("info", "replicating", { replica: address.url, generation: number });

    return this.#shipment;
  }

  async #renew(change?: Parameters<Lease["renew"]>[0]): Promise<void> {
    const isThere = await this.#claim.lease.renew({ head: this.#head, ...change });

    if (!isThere) await this.#shipment?.end();
  }

  /** A failure is logged when it is new, and shown in the status while it lasts. */
  async #try(task: string, work: () => Promise<unknown>): Promise<void> {
    const problems: Record<string, string | undefined> = this.#problems;

    try {
      await work();
      problems[task] = undefined;
    } catch (error) {
      if (error instanceof RecallError && error.code === "replica_in_use") return this.#lose(error);
      if (this.#pauses > 0 || this.#stopper.signal.aborted) return;

      if (!problems[task])
        this.#claim.log("error", "replica_failed", { task, error: messageOf(error) });
      problems[task] = messageOf(error);
    }
  }

  async #lose(error: RecallError): Promise<void> {
    this.#lost ??= error;
    this.#stopper.abort();
    this.#claim.onLost(error);
    await this.#shipment?.end();
  }

  #repeat(pauseMs: () => number, task: string, work: () => Promise<unknown>): void {
    const { signal } = this.#stopper;
    const rest = () => sleep(pauseMs(), true, { signal }).catch(() => false);

    const loop = async (): Promise<void> => {
      while (await rest()) await this.#try(task, work);
    };

    this.#loops.push(loop());
  }
}
