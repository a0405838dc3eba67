import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";
import { openRecall } from "recall-graph";
import { REQUIRED_CHECK } from "./builds.js";
import { cliClient, httpClient, mcpClient } from "./clients.js";
import { dice } from "./dice.js";
import { freePort } from "./ports.js";
import { binary, PRODUCT, Processes } from "./processes.js";
import { Receiver } from "./receiver.js";
import { CLAIMS, DOUBTED } from "./workload.js";
import { Writers } from "./writers.js";

const CHANNELS = ["pager", "team"];
const REDIS_SERVER = process.env.TEST_REDIS_SERVER || "redis-server";

/** Enough to halve the objector's trust, once they are contradicted. */
const OBJECTORS_NOTES = 6;

/** Raises a concern about the claim, and writes some other notes under the same name. */
async function object(recall, roll, claim) {
  const concern = roll.uuid();
  const notes = Array.from({ length: OBJECTORS_NOTES }, roll.uuid);
  const proposal = [
    { id: concern, content: { title: "It may leak" }, evidence: { concerns: [claim] } },
    ...notes.map((id) => ({ id, content: { title: `Note ${id}` } })),
  ];
  await recall.as({ actor: "objector" }).call("admit", { proposal });

  return { concern, notes };
}

function programsFor(name) {
  const gate = { operation: "gate", name: `gate-${name}` };
  const watch = { operation: "watch", name: `watch-${name}` };

  return name === DOUBTED ? [gate] : [{ ...gate, params: { require: [REQUIRED_CHECK] } }, watch];
}

/** Makes a store with two channels, and programs on each claim. */
async function furnish(db, seed, receiver) {
  const recall = await openRecall({ db, actor: "owner" });
  const roll = dice(seed, "claims");
  const claims = Object.fromEntries([...CLAIMS, DOUBTED].map((name) => [name, roll.uuid()]));
  const token = async (actor, role) => (await recall.call("token.create", { actor, role })).token;

  let objector;

  try {
    // The checks read every run.
    await recall.call("program.retention", { runs: 1_000_000 });

    for (const name of CHANNELS)
      await recall.call("alert.add", { name, webhook: receiver.url(name) });

    for (const [name, id] of Object.entries(claims)) {
      // With an author of its own, no claim's confidence depends on what befalls another.
      const proposal = { id, content: { title: `The release ${name} is safe` } };
      await recall.as({ actor: `author-${name}` }).call("admit", { proposal });
      if (name === DOUBTED) objector = await object(recall, roll, id);

      const bundle = { kind: "bundle", title: name, members: [{ nodeId: id }] };
      const { id: edge } = await recall.call("hyperedge.add", { edge: bundle });

      for (const spec of programsFor(name)) await recall.call("program.add", { edge, spec });
    }

    const tokens = {
      admin: await token("http", "admin"),
      writer: await token("agent", "writer"),
      worker: await token("remote", "worker"),
    };

    return { cells: { claims, objector }, tokens };
  } finally {
    await recall.close();
  }
}

/** One store, and all that runs around it. */
export class Deployment {
  receiver = new Receiver();
  #services;

  constructor({ db, folder, driver, disk }) {
    Object.assign(this, { db, folder, driver, disk, processes: new Processes(folder) });
  }

  async open(seed) {
    const { db, driver, processes, receiver } = this;
    await receiver.open();

    const { cells, tokens } = await furnish(db, seed, receiver);
    const [port, redisPort, password] = [await freePort(), await freePort(), randomUUID()];
    const url = `http://127.0.0.1:${port}`;
    this.redisUrl = `redis://:${password}@127.0.0.1:${redisPort}`;
    const queue = ["--redis", this.redisUrl];

    const clients = {
      cli: cliClient(processes, db),
      mcp: mcpClient(processes, db),
      http: httpClient(url, tokens),
    };

    const recall = (args, env) => (name) =>
      processes.serve(name, [process.execPath, binary("recall"), ...args], '"ready"', env);

    const redisFlags = [
      ...["--bind", "127.0.0.1", "--port", `${redisPort}`],
      ...["--save", "", "--requirepass", password],
    ];
    const redis = (name) => processes.serve(name, [REDIS_SERVER, ...redisFlags], "Ready to accept");

    const local = ["worker", "--db", db];
    const remote = recall(["worker", "--server", url, ...queue], { RECALL_TOKEN: tokens.worker });
    const surfaces = {
      server: recall(["serve", "--db", db, "--port", `${port}`, "--no-worker"]),
      mcp: clients.mcp.connect,
    };

    // In two waves, since a worker does not start without its Redis or its server.
    this.#services =
      driver === "embedded"
        ? [surfaces, { "worker-a": recall(local), "worker-b": recall(local) }]
        : [
            { ...surfaces, redis },
            { "worker-a": recall([...local, ...queue]), "worker-b": remote },
          ];

    this.writers = new Writers(seed, clients, cells);
    await this.startMissing();
  }

  /** Starts each service that is not running. */
  async startMissing() {
    for (const wave of this.#services) {
      const missing = Object.keys(wave).filter((name) => this.processes.named(name).length === 0);
      const starts = await Promise.allSettled(missing.map((name) => wave[name](name)));

      for (const { reason } of starts) if (reason) throw reason;
    }
  }

  /** Reads the live store. No connection stays open, or SQLite would never have to recover its WAL. */
  peek(read) {
    const db = new Database(this.db, { readonly: true });

    try {
      return read(db);
    } finally {
      db.close();
    }
  }

  count(from) {
    return this.peek((db) => db.prepare(`SELECT count(*) FROM ${from}`).pluck().get());
  }

  programsDue() {
    return this.count("program_agenda WHERE changed_at IS NOT NULL OR retry_at IS NOT NULL");
  }

  async close() {
    await this.processes.kill(...PRODUCT, "redis");
    this.receiver.close();
  }
}
