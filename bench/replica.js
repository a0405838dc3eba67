// What a replica costs, with SeaweedFS on loopback as the bucket. It needs `litestream` and `weed`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, createReadStream, createWriteStream, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { openRecall } from "recall-graph";
import { buildStore } from "./corpus.js";
import { startSeaweed } from "./seaweed.js";
import { note } from "./text.js";
import { alternately, CLI, inScratchFolder, range, report, timed } from "./timing.js";

const CELLS = Number(process.argv[2] ?? 100_000);
const ROUNDS = 8;
const WRITES = 400;
const RESTORES = 3;
/** Until Litestream has compacted its first copy, which it does once for each start. */
const SETTLE_MS = 45_000;

async function startServer(db, ...flags) {
  const local = await openRecall({ db });
  const { token } = await local.call("token.create", { actor: "agent", role: "writer" });
  await local.close();

  const child = spawn(process.execPath, [CLI, "serve", "--db", db, "--port", "0", ...flags]);
  const ended = once(child, "exit");

  for await (const line of createInterface(child.stderr)) {
    const { event, url } = JSON.parse(line);
    if (event !== "listening") continue;

    const client = await openRecall({ server: url, token });

    return {
      client,
      async stop() {
        await client.close();
        child.kill();
        await ended;
      },
    };
  }

  throw new Error("The server did not start.");
}

/** Whole rounds are summed, so that the pauses for checkpoints count. */
async function measureWrites(servers) {
  const ms = [0, 0];

  for (const round of range(0, ROUNDS)) {
    for (const [side, { client }] of servers.entries()) {
      ms[side] += await timed(async () => {
        for (const { title, body } of range(CELLS + round * WRITES, WRITES).map(note))
          await client.call("admit", { proposal: { content: { title, body } } });
      });

      // So that what one side has left to send does not slow the other.
      await sleep(1500);
    }
  }

  const [a, b] = ms.map((sum) => sum / (ROUNDS * WRITES));
  report("A write with a replica, against without", { a, b }, 1.2);
}

async function measureRestore({ client, Bucket }, url, db, folder) {
  const [Key, copy] = ["plain.sqlite3", join(folder, "copy.sqlite3")];
  const { size } = statSync(db);

  await client.putObject({ Bucket, Key, Body: createReadStream(db), ContentLength: size });

  async function restore() {
    await promisify(execFile)(process.execPath, [CLI, "restore", url, copy]);
    rmSync(copy);
  }

  async function download() {
    const { Body } = await client.getObject({ Bucket, Key });

    await pipeline(Body, createWriteStream(copy, { flush: true }));
    rmSync(copy);
  }

  const label = `A restore, against a download of the ${Math.round(size / 1e6)} MB`;
  report(label, await alternately(restore, download, RESTORES), 3);
}

await inScratchFolder(async (folder) => {
  const s3 = await startSeaweed();
  const url = `s3://${s3.Bucket}/main`;
  const [kept, plain] = ["kept", "plain"].map((name) => join(folder, `${name}.sqlite3`));
  const servers = [];

  Object.assign(process.env, { HOME: folder, USERPROFILE: folder }, s3.env);

  try {
    await buildStore(plain, CELLS);
    copyFileSync(plain, kept);
    servers.push(await startServer(kept, "--replica", url), await startServer(plain));
    await sleep(SETTLE_MS);
    await measureWrites(servers);

    for (const server of servers.splice(0)) await server.stop();
    await measureRestore(s3, url, plain, folder);
  } finally {
    for (const server of servers) await server.stop();
    await s3.stop();
  }
});
