// Each main operation at 10,000 and 100,000 cells, and with `--million` at a million.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRecall } from "recall-graph";
import { buildStore, CELLS_PER_GATE, proposalOf, proposals } from "./corpus.js";
import { questions } from "./text.js";
import { inScratchFolder, median, percentile, range, reportTarget, timed } from "./timing.js";

const SIZES = [10_000, 100_000, ...(process.argv.includes("--million") ? [1_000_000] : [])];
const COMPILE_MEMORY_MB = 300;
const COMPILE_ALONE = fileURLToPath(new URL("compile-alone.js", import.meta.url));
const password = "a password for the benchmark";

const asking = (count, input) => (cells) => questions(count, cells).map(({ text }) => input(text));
const times = (count, input) => (cells) => range(0, count).map((at) => input(at, cells));
const gateAt = (at, cells) => ({ program: `gate-${at % (cells / CELLS_PER_GATE)}` });

/** A label, an operation, and its inputs for a store of a given size. The reads come first. */
const MEASURES = [
  ["search", "search", asking(500, (query) => ({ query }))],
  ["semantic", "semantic", asking(20, (query) => ({ query }))],
  ["compile", "compile", asking(500, (task) => ({ task }))],
  ["gate", "gate", times(500, (...args) => ({ ...gateAt(...args), standing: true }))],
  ["program run", "program.run", times(500, (...args) => ({ ...gateAt(...args), derive: true }))],
  ["maintenance", "maintenance", times(5, () => ({}))],
  ["admit", "admit", times(500, (at, cells) => ({ proposal: proposalOf(cells + at) }))],
  [
    "admit, 10,000 rows",
    "admit",
    times(1, (_, cells) => ({ proposal: proposals(cells + 500, 10_000) })),
  ],
  [
    "secrets save",
    "secrets.save",
    times(5, (at) => ({ name: `s${at}`, value: "value", password, confirmSecretSave: true })),
  ],
  ["secrets get", "secrets.get", times(5, (at) => ({ ref: `s${at}`, password }))],
];

/** The stores take turns, so that a slow spell of the machine falls on all of them. */
async function measure(stores, operation, inputsFor) {
  const inputs = stores.map(({ cells }) => inputsFor(cells));
  const spent = stores.map(() => []);

  for (const at of inputs[0].keys()) {
    for (const [which, { recall }] of stores.entries())
      spent[which].push(await timed(() => recall.call(operation, inputs[which][at])));
  }

  return spent;
}

await inScratchFolder(async (folder) => {
  const stores = [];

  for (const cells of SIZES) {
    const db = join(folder, `${cells}`, "recall.sqlite3");
    await buildStore(db, cells);
    stores.push({ cells, db, recall: await openRecall({ db }) });
  }

  const results = {};
  for (const [label, operation, inputsFor] of MEASURES)
    results[label] = await measure(stores, operation, inputsFor);
  for (const { recall } of stores) await recall.close();

  const spread = (all) => `${median(all).toFixed(2)}, ${percentile(all, 0.95).toFixed(2)}`;
  const row = (spent) => Object.fromEntries(spent.map((all, at) => [SIZES[at], spread(all)]));

  console.log("The median and the 95th percentile in ms, by the number of cells");
  console.table(Object.fromEntries(MEASURES.map(([label]) => [label, row(results[label])])));

  const [b, a] = results.compile.slice(-2).map((all) => percentile(all, 0.95));
  const { cells, db } = stores.at(-1);
  const megabytes = Number(execFileSync(process.execPath, [COMPILE_ALONE, db, `${cells}`]));

  const [search, compile] = [results.search, results.compile].map((spent) => median(spent[1]));

  reportTarget("compile / search, at 100,000 cells", { a: compile, b: search }, 2);
  if (SIZES.length > 2) reportTarget("compile p95 at 1,000,000 cells / at 100,000", { a, b }, 3);
  console.log(
    `compile at ${cells} cells, peak memory: ${megabytes.toFixed(0)} MB  ` +
      `${megabytes < COMPILE_MEMORY_MB ? "meets" : "MISSES"} ${COMPILE_MEMORY_MB}`,
  );
});
