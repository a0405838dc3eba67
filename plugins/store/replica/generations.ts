// A replica is a row of numbered generations. Each is one run of Litestream into a folder of its own,
// which starts with a whole copy, and a record beside that folder. So a server that has lost the
// replica can never write over its successor, and a purge can delete all that came before it.
import * as z from "zod";
import { fail } from "../../sdk/index.js";
import type { Bucket } from "./buckets/bucket.js";
import { headSchema } from "./steps.js";

export const FORMAT = "recall.replica.v1";

const NAME = /^(\d{10})(\.json|\/)$/;
const DAY_MS = 24 * 60 * 60_000;
/** Each holds several whole copies, and a server that keeps crashing makes many. */
const OLDER_KEPT = 3;

const recordSchema = z.object({
  format: z.literal(FORMAT),
  /** The server's process. */
  holder: z.string().regex(/^[\da-f]{16}$/),
  host: z.string(),
  /** It moves for as long as the holder lives. */
  beat: z.int(),
  /** When its first copy was whole, by the holder's clock. Until then it cannot be restored. */
  readyAt: z.int().optional(),
  /** The journal is in the replica at least up to here. */
  head: headSchema().optional(),
  /** `stopped`: the holder shipped all that it had. `left`: it did not. */
  ended: z.enum(["stopped", "left"]).optional(),
});

export type Generation = z.infer<typeof recordSchema> & { number: number };

export function folderOf(number: number): string {
  return String(number).padStart(10, "0");
}

export function recordOf(number: number): string {
  return `${folderOf(number)}.json`;
}

/** The latest first. */
export function numbersIn(names: string[], ending = ".json"): number[] {
  const numbers = names.flatMap((name) => {
    const [, number, end] = NAME.exec(name) ?? [];

    return end?.endsWith(ending) ? Number(number) : [];
  });

  return [...new Set(numbers)].sort((a, b) => b - a);
}

export async function readGeneration(bucket: Bucket, number: number): Promise<Generation> {
  const text = await bucket.read(recordOf(number));

  try {
    return { ...recordSchema.parse(JSON.parse(text)), number };
  } catch {
    return fail("replica_invalid", `${recordOf(number)} in ${bucket.url} is not of ${FORMAT}.`, {
      remedy: "If a newer release wrote it, upgrade Recall.",
    });
  }
}

/** The latest first. It throws rather than let data whose record is lost pass for none. */
export async function readGenerations(bucket: Bucket): Promise<Generation[]> {
  const names = await bucket.list();
  const numbers = numbersIn(names);
  const all = await Promise.all(numbers.map((number) => readGeneration(bucket, number)));

  const latest = restorable(all)?.number;
  const isStray = (name: string): boolean => {
    const number = Number(NAME.exec(name)?.[1]);

    return !numbers.includes(number) && (latest === undefined || number > latest);
  };
  const stray = names.find(isStray);

  return stray === undefined
    ? all
    : fail("replica_invalid", `${bucket.url} holds ${stray}, which no record of a replica names.`);
}

/** The latest that has a whole copy from that time or before. */
export function restorable(all: Generation[], at = Infinity): Generation | undefined {
  return all.find(({ readyAt }) => readyAt !== undefined && readyAt <= at);
}

/** The data goes first, so that none is ever left without its record. */
async function remove(bucket: Bucket, number: number): Promise<void> {
  await bucket.remove(`${folderOf(number)}/`);
  await bucket.remove(recordOf(number));
}

export async function removeBefore(bucket: Bucket, current: number): Promise<void> {
  for (const number of numbersIn(await bucket.list(), "").reverse())
    if (number < current) await remove(bucket, number);
}

/** Keeps what a restore to a time within the last day needs. */
export async function removeOutdated(bucket: Bucket, current: number): Promise<void> {
  const all = await readGenerations(bucket);
  const needed = restorable(all, Date.now() - DAY_MS)?.number ?? 0;
  const older = all.filter(({ number }) => number < current);
  const kept = older
    .filter(({ number, readyAt }) => readyAt !== undefined && number >= needed)
    .slice(0, OLDER_KEPT);

  for (const each of older.reverse()) if (!kept.includes(each)) await remove(bucket, each.number);
}
