// What `recall serve --replica` does before it serves: it takes the replica, and restores or checks the store.
import { existsSync, rmSync } from "node:fs";
import { type Context, fail, IN_MEMORY, RecallError } from "../../sdk/index.js";
import { nameOf, parseAddress } from "./address.js";
import { openBucket } from "./buckets/bucket.js";
import { type Mark, markOf, type ReplicaStatus, serveControl, statusOf } from "./control.js";
import { type Generation, restorable } from "./generations.js";
import { Lease, whenVacant } from "./lease.js";
import { clearDownloads, copiedPath, demandLitestream } from "./litestream.js";
import { announce, clearAfter } from "./presence.js";
import { Replicator } from "./replicator.js";
import { replicaKey } from "./sealed-folders.js";
import { type Store, survey } from "./steps.js";
import { folderBeside } from "./tables.js";

const LAG_LIMIT_MS = 60_000;

export interface ReplicaOptions {
  db: string;
  url: string;
  lagLimitMs?: number;
  /** Gives up a start that is still waiting or copying. */
  signal: AbortSignal;
  log: Context["log"];
  /** Opens a store, and creates it if need be. */
  open(db: string): Promise<{ call: Store; close(): Promise<void> }>;
  /** Another server has taken the replica, so this one must stop. */
  onLost(error: RecallError): void;
}

export interface Replication {
  status(): ReplicaStatus;
  /** Call it when nothing more will be written. It throws unless all is in the replica. */
  stop(): Promise<void>;
}

function toForget(db: string): string {
  return `To give that replica up, remove the folder ${folderBeside(db)}.`;
}

/** A replica that was stopped cleanly is trusted to be whole, so no server may go on without it. */
function wouldFallBehind(db: string, { url }: Mark): never {
  return fail("usage", `This store is kept in the replica ${url}, which would fall behind.`, {
    field: "replica",
    remedy: `Pass it as --replica. ${toForget(db)}`,
  });
}

export function demandUnreplicated(db: string): void {
  const mark = db === IN_MEMORY ? undefined : markOf(db);

  if (mark) wouldFallBehind(db, mark);
}

async function demandSuccessor(
  store: Store,
  { db, url }: ReplicaOptions,
  latest?: Generation,
): Promise<void> {
  const { holds, problem } = await survey(store, { holds: latest?.head });

  if (!holds) {
    fail(
      "replica_invalid",
      `The replica ${url} has entries that ${db} lacks: it is of another store, or newer.`,
      {
        remedy:
          "To go on from the replica, move the store's file away. To keep the store, name an empty path as its replica.",
      },
    );
  }

  if (problem) throw new RecallError(problem);
}

/** Resolves once the store is on this disk, and whole in the replica. */
export async function replicate(options: ReplicaOptions): Promise<Replication> {
  const { db, signal, log, open, onLost, lagLimitMs = LAG_LIMIT_MS } = options;
  const address = parseAddress(options.url);
  const { url } = address;

  if (db === IN_MEMORY) fail("usage", "A store in memory can have no replica.");
  if (process.platform === "win32")
    fail("usage", "A replica cannot be kept from Windows.", {
      remedy: "Run the server in its container.",
    });

  replicaKey();
  copiedPath(db);
  await demandLitestream(signal);

  const mark = markOf(db);
  if (mark && (await statusOf(mark)))
    fail("replica_in_use", `Another server keeps this store in the replica ${mark.url}.`);
  if (mark && existsSync(db) && nameOf(mark.url) !== nameOf(url)) wouldFallBehind(db, mark);

  const bucket = openBucket(address);
  const found = await whenVacant(
    bucket,
    (host) => log("info", "replica_waiting", { host }),
    signal,
  );
  const [last] = found;
  const latest = restorable(found);
  const isNewDisk = !existsSync(db);

  if (isNewDisk && !latest && mark)
    fail("replica_invalid", `The store ${db} is gone, and ${url} is empty.`, {
      remedy: `Check the URL. ${toForget(db)}`,
    });

  // What was started is ended in the reverse order.
  const ends: (() => unknown)[] = [];
  const endAll = async (): Promise<void> => {
    for (const end of ends.toReversed()) await end();
  };
  const opened = async (): Promise<Store> => {
    const { call, close } = await open(db);
    ends.unshift(close);

    return call;
  };

  let isMarkNew = false;

  try {
    // Before the lease, so that the wrong store does not unseat a server that is only cut off.
    const existing = isNewDisk ? undefined : await opened();
    if (existing) await demandSuccessor(existing, { ...options, url }, latest);

    const { holder, folder, close } = await announce();
    ends.push(close);

    const lease = new Lease(bucket, holder, last?.number ?? 0);
    await lease.advance();
    if (last) await clearAfter(last.holder);
    clearDownloads(db);

    const replicator = new Replicator({
      db,
      address,
      bucket,
      lease,
      folder,
      lagLimitMs,
      log,
      onLost,
    });
    ends.push(() => replicator.leave());

    if (isNewDisk && latest) {
      const scratch = await open(IN_MEMORY);
      const restored = await scratch
        .call("restore", { file: url, store: db })
        .finally(scratch.close);

      log("info", "restored", { replica: url, ...Object(restored) });
    } else if (isNewDisk) log("warn", "new_store", { replica: url, db });

    const store = existing ?? (await opened());
    ends.push(await serveControl(db, url, replicator));
    isMarkNew = !mark && !latest;
    await replicator.start(store, signal);

    return { status: () => replicator.status(), stop: () => replicator.stop().finally(endAll) };
  } catch (error) {
    await endAll();
    if (isMarkNew) rmSync(folderBeside(db), { recursive: true, force: true });

    throw error;
  }
}
