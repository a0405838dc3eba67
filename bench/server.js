// `recall serve` under load: 50 clients that write at once, against the library's single writes,
// and the wait of a gate while a batch commits, and during other long work.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { openRecall } from "recall-graph";
import { buildStore, idOf, proposals } from "./corpus.js";
import { note, seeded } from "./text.js";
import { CLI, inScratchFolder, median, percentile, range, report, timed } from "./timing.js";

const CELLS = 10_000;
const CLIENTS = 50;
const WRITES_EACH = 20;
const ROUNDS = 5;
const BATCH_ROWS = 10_000;
const BATCHES = 3;
const IDLE_GATES = 200;
const GATE_EVERY_MS = 10;

async function startServer(db) {
  const child = spawn(process.execPath, [CLI, "serve", "--db", db, "--port", "0"]);
  const [line] = await once(createInterface(child.stderr), "line");

  return { child, url: JSON.parse(line).url };
}

/** Each client has a token and a connection of its own. It sends and returns JSON as bytes. */
function client(url, token) {
  const agent = new Agent({ keepAlive: true });
  const options = { method: "POST", agent, headers: { authorization: `Bearer ${token}` } };

  return async (route, body) => {
    const [response] = await once(request(`${url}/v1/${route}`, options).end(body), "response");
    const answer = await buffer(response);
    if (![200, 422].includes(response.statusCode)) throw new Error(`${route}: ${answer}`);

    return answer;
  };
}

async function measureWrites(library, admin, clients) {
  const ids = [];
  const ms = { library: 0, server: 0 };
  const each = CLIENTS * WRITES_EACH;

  for (let round = 0; round < ROUNDS; round += 1) {
    const inputs = range(CELLS + round * each, each)
      .map(note)
      .map(({ title, body }) => ({ proposal: { content: { title, body } } }));
    const bodies = inputs.map((input) => JSON.stringify(input));

    async function writeAll(post, index) {
      for (const body of bodies.slice(index * WRITES_EACH, (index + 1) * WRITES_EACH))
        ids.push(JSON.parse(await post("admit", body)).node.id);
    }

    ms.library += await timed(async () => {
      for (const input of inputs) await library.call("admit", input);
    });
    ms.server += await timed(() => Promise.all(clients.map(writeAll)));
  }

  for (const ref of ids) await admin.call("cell.show", { ref });

  const rate = (side) => Math.round((ids.length / ms[side]) * 1000);

  console.log(
    `${ids.length} writes, none failed or lost: ${rate("server")} / ${rate("library")} a second = ` +
      `${(ms.library / ms.server).toFixed(2)} (target: at least 3)`,
  );
}

function gateAsker(post) {
  const question = JSON.stringify({ program: "gate-0", standing: true });

  async function ask() {
    await sleep(GATE_EVERY_MS);

    return timed(() => post("gate", question));
  }

  return {
    async idle() {
      const waits = [];

      await sleep(2000);
      for (const _ of range(0, IDLE_GATES)) waits.push(await ask());

      return waits;
    },

    /** How long the work took, and each gate that was asked meanwhile. */
    async during(work) {
      const result = { waits: [] };

      void timed(work).then((ms) => Object.assign(result, { ms }));
      while (!result.ms) result.waits.push(await ask());

      return result;
    },
  };
}

async function measureBatches(gates, post) {
  const [idle, rounds] = [[], []];

  for (let round = 0; round < BATCHES; round += 1) {
    const proposal = proposals(10 * CELLS + round * BATCH_ROWS, BATCH_ROWS);
    const body = JSON.stringify({ proposal: proposal.map(({ evidence: _, ...row }) => row) });

    idle.push(...(await gates.idle()));
    rounds.push(await gates.during(() => post("admit", body)));
  }

  const busy = rounds.flatMap(({ waits }) => waits);
  const worst = { a: Math.max(...busy), b: median(rounds.map(({ ms }) => ms)) };
  const [a, b] = [busy, idle].map((times) => percentile(times, 0.95));

  report("A gate's worst wait, against the batch", worst, 0.1);
  report("A gate's 95th percentile in a batch, against when idle", { a, b }, 3);
}

async function measureLongWork(gates, post, db) {
  const random = seeded("qubo");
  const matrix = range(0, 300).map(() => range(0, 300).map(() => Math.round(9 * random() - 5)));
  const asked = (route, input) => async () => {
    const { error, ...result } = JSON.parse(await post(route, JSON.stringify(input)));
    if (error || result.ok === false) throw new Error(`${route} failed: ${error?.message}`);
  };

  const jobs = {
    purge: asked("purge", { refs: [idOf(500)], apply: true }),
    repair: asked("repair", { apply: true }),
    backup: () => promisify(execFile)(process.execPath, [CLI, "backup", "--db", db]),
    solver: asked("solver/run", { name: "qubo", input: { matrix } }),
  };

  for (const [name, job] of Object.entries(jobs)) {
    const { ms, waits } = await gates.during(job);

    report(`A gate's worst wait, against the ${name}`, { a: Math.max(...waits), b: ms });
  }
}

function peakMegabytes(pid) {
  const kibibytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

  return Math.round(kibibytes * 0.001024);
}

await inScratchFolder(async (folder) => {
  Object.assign(process.env, { HOME: folder, USERPROFILE: folder });

  const [direct, served] = ["direct", "served"].map((name) => join(folder, `${name}.sqlite3`));
  await buildStore(direct, CELLS);
  copyFileSync(direct, served);

  const library = await openRecall({ db: direct, role: "writer" });
  const admin = await openRecall({ db: served });
  const { child, url } = await startServer(served);

  try {
    const clients = [];

    for (let n = 0; n < CLIENTS; n += 1) {
      const { token } = await admin.call("token.create", { actor: `client-${n}`, role: "writer" });
      clients.push(client(url, token));
    }

    await measureWrites(library, admin, clients);
    console.log(`The server's peak memory: ${peakMegabytes(child.pid)} MB (target: 400)`);

    const gates = gateAsker(clients[0]);
    const owner = client(
      url,
      (await admin.call("token.create", { actor: "owner", role: "admin" })).token,
    );

    await measureBatches(gates, clients[1]);
    console.log(`The same, after the batches: ${peakMegabytes(child.pid)} MB`);
    await measureLongWork(gates, owner, served);
  } finally {
    child.kill();
    await Promise.all([once(child, "exit"), library.close(), admin.close()]);
  }
});
