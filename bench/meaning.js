// Search, the prompt hook and the MCP server with the local model: node bench/meaning.js [--million]
// The model embeds the first 3,000 notes. Each other note gets a blend of three of their vectors.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Database from "better-sqlite3";
import { openRecall } from "recall-graph";
import { closedObject, defineOperation, definePlugin, provider, SEARCH } from "recall-graph/plugin";
import { buildOnce, buildStore } from "./corpus.js";
import { note, pick, questions, seeded } from "./text.js";
import { alternately, inScratchFolder, medianRatio, range, report, timed } from "./timing.js";

const CELLS = 100_000;
const EMBEDDED = 3000;
const TARGETS = { search: 5, hook: 15, million: 3 };

const bin = (name) => fileURLToPath(new URL(`../bin/${name}.js`, import.meta.url));
const queries = questions(60, EMBEDDED).map(({ text }) => text);

/** Hands the benchmark the context that any plugin gets. */
const probe = definePlugin({
  name: "probe",
  version: "1",
  apiVersion: 1,
  operations: [
    defineOperation({
      name: "probe",
      summary: "",
      access: "read",
      permission: "read",
      input: () => closedObject({}),
      output: () => closedObject({}),
      run: (_, context) => context,
    }),
  ],
});

/** Hides the later cells from `embed` behind empty vectors, and then blends theirs. */
async function giveVectors(recall, sqlite, model) {
  const later = sqlite
    .prepare("SELECT seq FROM cells_v1 ORDER BY seq")
    .pluck()
    .all()
    .slice(EMBEDDED);
  const put = sqlite.prepare("REPLACE INTO semantic_vectors VALUES (?, ?, ?)");
  const putAll = sqlite.transaction((vectorOf) => {
    for (const seq of later) put.run(seq, model, Buffer.from(vectorOf().buffer));
  });

  putAll(() => new Float32Array(1));
  const embedMs = await timed(() => recall.call("embed"));

  const random = seeded("blends");
  const real = sqlite
    .prepare("SELECT vector FROM semantic_vectors WHERE length(vector) > 4")
    .pluck()
    .all()
    .map((bytes) => new Float32Array(Uint8Array.from(bytes).buffer));

  putAll(() => {
    const [a, b, c] = range(0, 3).map(() => pick(random, real));

    return a.map((value, at) => value + 0.7 * b[at] - 0.7 * c[at]);
  });

  const indexMs = await timed(() => recall.call("embed"));
  console.log(
    `${(embedMs / EMBEDDED).toFixed(1)} ms to embed a note, ${Math.round(indexMs / 1000)} s to index`,
  );
}

/** A store in a folder of its own, in which each note has a vector. */
async function openWithVectors(folder, cells, model) {
  const storeIn = (place) => join(place, "recall.sqlite3");

  async function open(place) {
    const recall = await openRecall({ db: storeIn(place), plugins: [probe] });
    const sqlite = new Database(storeIn(place));

    return { db: storeIn(place), recall, sqlite, close: () => sqlite.close() && recall.close() };
  }

  await buildOnce(`${cells}-vectors`, join(folder, `${cells}`), async (place) => {
    mkdirSync(place);
    await buildStore(storeIn(place), cells);

    const { recall, sqlite, close } = await open(place);
    await giveVectors(recall, sqlite, model);
    await close();
  });

  return open(join(folder, `${cells}`));
}

/** The model is a setting of the home folder. */
function searchIn({ recall }, home) {
  return (at) => {
    Object.assign(process.env, { HOME: home, USERPROFILE: home });

    return recall.call("search", { query: queries[at] });
  };
}

async function measureIndex({ recall, sqlite }) {
  const context = await recall.dispatch("probe");
  const search = await provider(context, SEARCH);
  const setReady = sqlite.prepare("UPDATE semantic_shortcuts SET ready = ?");
  let shared = 0;

  const sample = queries.filter((_, at) => at % 2 === 0);

  for (const query of sample) {
    const near = await search.neighboursOf(query);

    // A search asks for 100 neighbours.
    const [scanned, indexed] = [0, 1].map((ready) => {
      setReady.run(ready);

      return context.read((graph) =>
        near
          .find(graph, {}, 100)
          .slice(0, 10)
          .map(({ id }) => id),
      );
    });

    shared += scanned.filter((id) => indexed.includes(id)).length / scanned.length;
  }

  console.log(`The index finds ${(shared / sample.length).toFixed(3)} of a scan's ten nearest`);
}

function measureHook(db, env) {
  const args = [bin("recall-hook"), "--agent", "claude", "--db", db];
  const event = { cwd: env.HOME, hook_event_name: "UserPromptSubmit", prompt: note(0).title };
  const options = { env, input: JSON.stringify(event) };
  const output = execFileSync(process.execPath, args, { ...options, encoding: "utf8" });

  if (!output.includes("additionalContext")) throw new Error(`The hook answered ${output}`);

  report("prompt hook, against `node -e 0`", medianRatio(args, ["-e", "0"], options), TARGETS.hook);
}

async function measureServer(db, env) {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [bin("recall-mcp")],
    env: { ...env, RECALL_DB: db },
  });
  let kilobytes = 0;

  await client.connect(transport);

  for (const [at, query] of queries.entries()) {
    const { title, body } = note(CELLS + at);

    for (const [name, input] of Object.entries({
      remember: { title, content: body },
      search: { query },
    })) {
      const result = await client.callTool({ name, arguments: input });
      if (result.isError) throw new Error(result.content[0].text);
    }

    kilobytes = Math.max(kilobytes, execFileSync("ps", ["-o", "rss=", "-p", `${transport.pid}`]));
  }

  await client.close();
  console.log(`The MCP server takes at most ${Math.round(kilobytes * 0.001024)} MB`);
}

await inScratchFolder(async (folder) => {
  const env = { HOME: folder, USERPROFILE: folder };
  Object.assign(process.env, env);

  const setter = await openRecall({ db: ":memory:" });
  const { model } = await setter.call("embedder.local", { dir: process.env.BENCH_MODEL });
  await setter.close();

  const store = await openWithVectors(folder, CELLS, model);
  const [byWords, byMeaning] = [join(folder, "no-model"), folder].map((home) =>
    searchIn(store, home),
  );
  const { a, b } = await alternately(byWords, byMeaning, queries.length);

  console.log(`${CELLS} cells, ${EMBEDDED} of them embedded by ${model}`);
  report("search with the model, against by words", { a: b, b: a }, TARGETS.search);
  await measureIndex(store);

  if (process.argv.includes("--million")) {
    const large = await openWithVectors(folder, 10 * CELLS, model);
    const times = await alternately(searchIn(large, folder), byMeaning, queries.length);

    report("the same at a million, against at 100,000", times, TARGETS.million);
    await measureIndex(large);
    await large.close();
  }

  await store.close();
  measureHook(store.db, env);
  await measureServer(store.db, env);
});
