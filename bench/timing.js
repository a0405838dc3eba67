import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../bin/recall.js", import.meta.url));

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values) => percentile(values, 0.5);

export async function timed(task) {
  const start = performance.now();
  await task();

  return performance.now() - start;
}

/** The median times of two tasks, run in turn. Each is given the number of its sample. */
export async function alternately(taskA, taskB, samples) {
  const [a, b] = [[], []];

  for (let sample = 0; sample < samples; sample += 1) {
    a.push(await timed(() => taskA(sample)));
    b.push(await timed(() => taskB(sample)));
  }

  return { a: median(a), b: median(b) };
}

function processTime(args, { env, ...options }) {
  const start = performance.now();
  // Settings such as NODE_EXTRA_CA_CERTS slow every start of Node, which would flatter a ratio.
  const { status, stderr } = spawnSync(process.execPath, args, { ...options, env: { ...env } });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);

  return performance.now() - start;
}

/** The median times of two Node command lines, run alternately, and the first over the second. */
export function medianRatio(argsA, argsB, { runs = 21, ...options } = {}) {
  const pairs = Array.from({ length: runs }, () =>
    [argsA, argsB].map((args) => processTime(args, options)),
  );
  const [a, b] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));

  return { a, b, ratio: a / b };
}

const PEAK_PROBE = `data:text/javascript,process.on("exit", () =>
  console.error("peak", process.resourceUsage().maxRSS * 1024))`;

/** Runs the CLI, and returns its result, its time and the peak resident memory of the process. */
export function measuredCli(args, options) {
  const start = performance.now();
  const command = ["--import", PEAK_PROBE, CLI, ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    encoding: "utf8",
    ...options,
  });
  if (status !== 0) throw new Error(`recall ${args.join(" ")} failed: ${stderr}`);

  return {
    json: JSON.parse(stdout),
    seconds: (performance.now() - start) / 1000,
    megabytes: Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1e6,
  };
}

export function report(label, { a, b }, target) {
  const verdict = target === undefined ? "" : `  ${a / b <= target ? "meets" : "MISSES"} ${target}`;

  console.log(
    `${label.padEnd(60)}${a.toFixed(2)} ms / ${b.toFixed(2)} ms = ${(a / b).toPrecision(3)}${verdict}`,
  );
}

/** One of the headline targets. With BENCH_RESULTS naming a file, it is noted there for the chart. */
export function reportTarget(label, times, target) {
  const line = JSON.stringify({ label, ratio: times.a / times.b, target });

  report(label, times, target);
  if (process.env.BENCH_RESULTS) appendFileSync(process.env.BENCH_RESULTS, `${line}\n`);
}

export const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);

/** Runs a benchmark in a folder that is removed afterwards. */
export async function inScratchFolder(benchmark) {
  const folder = mkdtempSync(join(tmpdir(), "recall-bench-"));
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);

  try {
    await benchmark(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
