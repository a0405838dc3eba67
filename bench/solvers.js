// Each solver's verifier against its solve, four solvers against their oracles, and what the
// solvers add to the start of a command that uses none.
//
// The times are the `cost` that `solver.run` reports: the least of several runs on a warm thread.
// A whole run also checks the input, passes it between threads and digests it, and is shown too.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { program } from "commander";
import { openRecall } from "recall-graph";
import { costs, PROBLEMS, regression, spectrum, tracking } from "./solver-problems.js";
import { CLI, inScratchFolder, medianRatio, range, report } from "./timing.js";

const TARGET = 3;
const RUNS = 5;

const LARGE = [
  ["fft", "2²⁰ samples", () => spectrum(2 ** 20)],
  ["fft", "1,000,000 samples", () => spectrum(1e6)],
  ["fft", "999,983 samples, a prime", () => spectrum(999_983)],
  ["least-squares", "10,000 × 100", () => regression(10_000, 100)],
  ["least-squares", "2,000 × 500", () => regression(2000, 500)],
  ["least-squares", "100,000 × 10", () => regression(100_000, 10)],
  ["assignment", "1,000 × 1,000", () => costs(1000)],
  ["kalman", "4 states, 20,000 steps", () => tracking(4, 20_000)],
  ["kalman", "16 states, 3,000 steps", () => tracking(16, 3000)],
  ["kalman", "32 states, 900 steps", () => tracking(32, 900)],
];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

program
  .argument("[words...]", "Parts to run (verify, oracles, start), or solvers")
  .option("--before <folder>", "A built checkout to compare the start with")
  .parse();

const isChosen = (...names) =>
  program.args.length === 0 || names.some((name) => program.args.includes(name));

async function leastCost(recall, name, input) {
  const runs = [];

  for (const _ of range(0, RUNS)) {
    const start = performance.now();
    const { cost, issues } = await recall.call("solver.run", { name, input });
    if (issues.length > 0) throw new Error(`${name}: ${issues[0].message}`);

    runs.push({ ...cost, wholeMs: performance.now() - start });
  }

  return Object.fromEntries(
    Object.keys(runs[0]).map((key) => [key, Math.min(...runs.map((run) => run[key]))]),
  );
}

async function verifiers(recall) {
  const { solvers } = await recall.call("solver.list", {});

  for (const { name } of solvers.filter((each) => isChosen("verify", each.name))) {
    const { verifyMs, solveMs } = await leastCost(recall, name, PROBLEMS[name]());

    report(`${name}: verify over solve`, { a: verifyMs, b: solveMs }, TARGET);
  }
}

async function oracles(recall) {
  for (const [name, size, make] of LARGE.filter(([name]) => isChosen("oracles", name))) {
    const python = execFileSync(process.execPath, [here("../scripts/oracles.js")]).toString();
    const input = make();
    const { solveMs, wholeMs } = await leastCost(recall, name, input);
    const times = execFileSync(python, ["-B", here("solvers.py"), name, RUNS], {
      input: JSON.stringify(input),
      env: { OPENBLAS_NUM_THREADS: "1" },
    });

    report(
      `${name}, ${size}: solve over oracle`,
      { a: solveMs, b: Math.min(...JSON.parse(times)) },
      TARGET,
    );
    console.log(`  the whole run takes ${wholeMs.toFixed(0)} ms`);
  }
}

function start(folder) {
  const { before } = program.opts();
  const command = (cli, store) => [cli, "status", "--db", join(folder, store)];
  const other = before
    ? command(resolve(before, "bin", "recall.js"), "before.sqlite3")
    : ["-e", "0"];

  report(
    `recall status over ${before ? "that checkout's" : "an empty Node"}`,
    medianRatio(command(CLI, "now.sqlite3"), other, { runs: 41, env: { HOME: folder } }),
  );
}

await inScratchFolder(async (folder) => {
  const recall = await openRecall({ db: join(folder, "recall.sqlite3") });

  try {
    await verifiers(recall);
    await oracles(recall);
    if (isChosen("start")) start(folder);
  } finally {
    await recall.close();
  }
});
