// The replica belongs to whoever made its latest generation's record, and keeps rewriting it.
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { fail } from "../../sdk/index.js";
import type { Bucket } from "./buckets/bucket.js";
import {
  FORMAT,
  type Generation,
  numbersIn,
  readGeneration,
  readGenerations,
  recordOf,
} from "./generations.js";
import { presenceOf } from "./presence.js";

export const BEAT_MS = 4000;
/** It is counted on the newcomer's clock alone, so machines need not agree on the time. */
export const LEASE_MS = 15_000;
const WATCH_MS = 500;

function inUse({ url }: Bucket, { host }: Pick<Generation, "host">): never {
  return fail("replica_in_use", `Another server, on ${host}, has the replica ${url}.`);
}

/** The replica's generations, once nobody holds it. It throws if somebody does. */
export async function whenVacant(
  bucket: Bucket,
  onWait: (host: string) => void,
  signal?: AbortSignal,
): Promise<Generation[]> {
  const all = await readGenerations(bucket);
  const [last] = all;
  if (!last || last.ended) return all;

  const presence = await presenceOf(last.holder);
  if (presence === "alive") inUse(bucket, last);
  if (presence === "dead") return all;

  onWait(last.host);

  for (const until = performance.now() + LEASE_MS; performance.now() < until; ) {
    await sleep(WATCH_MS, undefined, { signal });

    const now = await readGenerations(bucket);
    const [latest = last] = now;
    if (latest.ended) return now;
    if (latest.number !== last.number || latest.beat !== last.beat) inUse(bucket, latest);
  }

  return all;
}

export class Lease {
  readonly #bucket: Bucket;
  readonly #inTurn = pLimit(1);
  #own: Generation;

  /** `after` is the number of the last generation that was seen vacant. It holds nothing until `advance`. */
  constructor(bucket: Bucket, holder: string, after: number) {
    this.#bucket = bucket;
    this.#own = { format: FORMAT, holder, host: hostname(), beat: 0, number: after };
  }

  get generation(): Generation {
    return this.#own;
  }

  /** Begins the next generation. It throws `replica_in_use` if another server got there first. */
  advance(): Promise<void> {
    return this.#inTurn(async () => {
      const { format, holder, host } = this.#own;
      const number = (await this.#latestOwn()) + 1;
      const record = { format, holder, host, beat: 0 };

      await this.#bucket.create(recordOf(number), JSON.stringify(record));

      // Read back, since some buckets ignore a write's condition.
      const written = await readGeneration(this.#bucket, number);
      if (written.holder !== holder) inUse(this.#bucket, written);

      this.#own = written;
    });
  }

  /** Shows that the holder lives. False if its record is gone, as after the bucket was emptied. */
  renew(change: Partial<Pick<Generation, "readyAt" | "head" | "ended">> = {}): Promise<boolean> {
    return this.#inTurn(async () => {
      const names = await this.#bucket.list();
      await this.#latestOwn(names);

      const { number, ...record } = { ...this.#own, ...change, beat: this.#own.beat + 1 };
      if (!names.includes(recordOf(number))) return false;

      await this.#bucket.write(recordOf(number), JSON.stringify(record));
      this.#own = { ...record, number };

      return true;
    });
  }

  /** A later record than ours is ours too if only the answer to its write was lost. */
  async #latestOwn(names?: string[]): Promise<number> {
    const [latest = 0] = numbersIn(names ?? (await this.#bucket.list()));
    if (latest <= this.#own.number) return this.#own.number;

    const other = await readGeneration(this.#bucket, latest);

    return other.holder === this.#own.holder ? latest : inUse(this.#bucket, other);
  }
}
