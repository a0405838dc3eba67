import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { openRecall } from "../surfaces/library/index.js";
import { testCli } from "./cli.js";
import { eventually } from "./receiver.js";
import { seeded } from "./seeded.js";
import { temporaryFolder } from "./store.js";

/** scripts/test.js finds or fetches it. */
export const LITESTREAM = process.env.TEST_LITESTREAM ?? "litestream";
export const KEY = "a key that only the operator has";

export function folderReplica() {
  const path = join(temporaryFolder(), "replica");

  return { path, url: pathToFileURL(path).href };
}

/** A machine with a disk and a temporary folder of its own, on which the built CLI keeps the replica. */
export function machine(replica, env = {}) {
  const PATH = [dirname(LITESTREAM), process.env.PATH].join(delimiter);
  const cli = testCli({
    env: { PATH, TMPDIR: temporaryFolder(), RECALL_REPLICA: replica.url, ...replica.env, ...env },
  });

  /** Works on the store's file, as the CLI there would. */
  async function call(name, input, db = cli.db) {
    const recall = await openRecall({ db, cwd: cli.folder });

    return recall.dispatch(name, input).finally(() => recall.close());
  }

  async function serve(...flags) {
    const server = cli.begin(["serve", "--port", "0", ...flags]);
    const listening = () => /"listening","url":"(.*?)"/.exec(server.output.stderr)[1];
    const url = await Promise.race([
      eventually(listening),
      server.done.then(({ stderr }) => Promise.reject(new Error(stderr))),
    ]);

    const health = async () => (await fetch(`${url}/healthz`)).json();
    const signal = (name) => {
      server.child.kill(name);

      return server.done;
    };

    /** By its own word, the replica has all that was written before this time. */
    async function wholeAt() {
      const askedAt = Date.now();

      return askedAt - 1000 * ((await health()).replica.lagSeconds + 0.1);
    }

    return {
      ...server,
      ...{ url, health, wholeAt },
      stop: () => signal("SIGTERM"),
      kill: () => signal("SIGKILL"),
      shipped(now = Date.now()) {
        return eventually(async () => expect(await wholeAt()).toBeGreaterThan(now));
      },
    };
  }

  return {
    ...cli,
    call,
    serve,
    loseDisk: () => rmSync(dirname(cli.db), { recursive: true, maxRetries: 5 }),
    /** The error of a server that does not start. */
    async refusal(options) {
      const { code, stderr } = await cli.recall(["serve", "--port", "0"], options);

      expect(code, stderr).toBe(2);

      return JSON.parse(stderr.slice(stderr.indexOf("{\n"))).error;
    },
  };
}

export function randomText(bytes = 24) {
  return randomBytes(bytes)
    .toString("hex")
    .replace(/\d/g, (digit) => "ghijklmnop"[digit]);
}

/** Clients that write one note after another, until the server is gone. */
function keepWriting(recall, clients) {
  const acknowledged = [];

  async function write() {
    for (;;) {
      const content = { title: `note ${randomText(8)}`, body: randomText(200) };
      const answer = await recall.call("admit", { proposal: { content } }).catch(() => undefined);
      if (!answer) return;

      acknowledged.push({ id: answer.node.id, at: Date.now() });
    }
  }

  return Promise.all(Array.from({ length: clients }, write)).then(() => acknowledged);
}

/**
 * Rounds of writes, a refutation, `kill -9` and a lost disk. Each checks the chain, the gate and
 * the window. Returns what each round lost.
 */
export async function loseDisks(replica, rounds) {
  const { random } = seeded(rounds);
  const host = machine(replica);
  const { node: claim } = await host.call("remember", { text: "main is safe to deploy" });
  const members = [{ nodeId: claim.id }];
  const edge = await host.call("hyperedge.add", {
    edge: { kind: "bundle", title: "Release", members },
  });
  await host.call("program.add", { edge: edge.id, spec: { operation: "gate", name: "deploy" } });

  const { token } = await host.call("token.create", { actor: "ci", role: "admin" });
  const losses = [];
  let server = await host.serve();

  for (let round = 0; round < rounds; round += 1) {
    const commit = randomBytes(20).toString("hex");
    const remote = await openRecall({ server: server.url, token, cwd: host.folder });
    const report = (verdict) =>
      remote.call("checker.report", { check: "unit", verdict, commit, cell: [claim.id] });

    await report("verified");
    expect((await remote.call("gate", { program: "deploy", commit })).status).toBe("pass");

    const writing = keepWriting(remote, 4);
    await server.shipped();
    await sleep(1500 * random());
    await report("refuted");
    await sleep(round % 2 ? 1200 * random() : 0);

    const wholeAt = await server.wholeAt();
    const killedAt = Date.now();
    await server.kill();

    const acknowledged = await writing;
    await remote.close();
    host.loseDisk();
    server = await host.serve();

    const local = await openRecall({ db: host.db, cwd: host.folder });
    const { status } = await local.call("gate", { program: "deploy", commit });
    const lost = [];

    for (const write of acknowledged)
      await local.call("cell.show", { ref: write.id }).catch(() => lost.push(write));

    expect(await local.call("audit.verify")).toMatchObject({ ok: true });
    await local.close();

    expect(["fail", "inconclusive"]).toContain(status);
    expect(lost.length).toBeLessThan(acknowledged.length);
    expect(lost.filter(({ at }) => at < wholeAt)).toEqual([]);

    const ms = killedAt - (lost[0]?.at ?? killedAt);
    losses.push({ writes: lost.length, of: acknowledged.length, ms, gate: status });
  }

  expect((await server.stop()).code).toBe(0);
  expect(await host.call("repair")).toMatchObject({ ok: true });

  return losses;
}
