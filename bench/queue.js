// Sandboxed program runs through BullMQ, against jobs that do nothing. Each side is one process
// with the same concurrency, which queues its own jobs and works them off. The arguments are the
// number of gates, and `embedded` or `remote` for those workers in the place of a local BullMQ one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { openRecall } from "recall-graph";
import { addGate, idOf, proposalOf } from "./corpus.js";
import { stop, withRedis } from "./processes.js";
import { CLI, inScratchFolder, median, range, report, reportTarget } from "./timing.js";

const PROGRAMS = Number(process.argv[2] ?? 10_000);
const WORKER = process.argv[3] ?? "bullmq";
/** Left out at each end. It is more than a worker has in progress, so both ends see the same pace. */
const MARGIN = 1000;
const ROUNDS = 3;
const TARGET = 8;
const RUN = '"event":"run"';
const EMPTY_JOBS = fileURLToPath(new URL("empty-jobs.js", import.meta.url));

if (PROGRAMS < 4 * MARGIN) throw new Error(`It needs at least ${4 * MARGIN} gates.`);

/** Milliseconds for each thousand of the lines that a process logs, one a job, once it is warm. */
async function pace(args, text, env) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let [seen, start, end] = [0, 0, 0];

  for await (const line of createInterface({ input: child.stderr })) {
    if (/"failed"|run_not_recorded/.test(line)) throw new Error(`A run failed: ${line}`);
    if (line.includes(text)) seen += 1;
    if (seen === MARGIN) start ||= performance.now();
    if (seen === PROGRAMS - MARGIN) end ||= performance.now();
    if (seen < PROGRAMS) continue;

    await stop(child);

    return (1000 * (end - start)) / (PROGRAMS - 2 * MARGIN);
  }

  throw new Error(`${args.join(" ")} ended after ${seen} jobs`);
}

async function remotePace(recall, db, redis) {
  const { token } = await recall.call("token.create", { actor: "runner", role: "worker" });
  const server = spawn(process.execPath, [CLI, "serve", "--no-worker", "--db", db, "--port", "0"]);
  const [line] = await once(createInterface(server.stderr), "line");
  const args = [CLI, "worker", "--server", JSON.parse(line).url, "--redis", redis];

  return pace(args, RUN, { RECALL_TOKEN: token }).finally(() => stop(server));
}

const WORKERS = {
  bullmq: [
    "through BullMQ",
    (_, db, redis) => pace([CLI, "worker", "--db", db, "--redis", redis], RUN),
  ],
  embedded: ["with no queue", (_, db) => pace([CLI, "worker", "--db", db], RUN)],
  remote: ["over HTTP", remotePace],
};
const [path, runPace] = WORKERS[WORKER];

await inScratchFolder(async (folder) => {
  const db = join(folder, "recall.sqlite3");
  const recall = await openRecall({ db });
  const numbers = range(0, PROGRAMS);

  await recall.call("admit", { proposal: numbers.map((number) => proposalOf(number, 0)) });
  for (const number of numbers) await addGate(recall, `gate-${number}`, [idOf(number)]);

  /** New support for every claim makes every gate due. Its score moves if the supporter is new. */
  async function measure(title, reviewerOf) {
    const [runs, empty] = [[], []];
    const cells = async () => (await recall.call("status")).stats.nodes;
    let filed = 0;

    for (let round = 0; round < ROUNDS; round += 1) {
      const proposal = numbers.map((number) => ({
        actor: { id: `reviewer-${reviewerOf(round)}` },
        content: { title: `Claim ${number} ${title(round)}` },
        evidence: { supports: [idOf(number)] },
      }));
      await recall.call("admit", { proposal });

      const before = await cells();
      await withRedis(folder, async (url) => {
        runs.push(await runPace(recall, db, url));
        empty.push(await pace([EMPTY_JOBS, url, `${PROGRAMS}`], "done"));
      });
      filed += (await cells()) - before;
    }

    return { a: median(runs), b: median(empty), filed };
  }

  const moving = await measure(
    () => "held up",
    (round) => round,
  );
  reportTarget(`Program runs ${path} / empty jobs, 1,000 of each`, moving, TARGET);

  const still = await measure(
    (round) => `held up again, in review ${round}`,
    () => 0,
  );
  report("  the same for runs that change nothing", still, TARGET);
  console.log(`  cells filed by ${ROUNDS * PROGRAMS} runs: ${moving.filed}, and ${still.filed}`);

  await recall.close();
});
