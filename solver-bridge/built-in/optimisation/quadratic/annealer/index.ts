import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { lazy } from "../../../../../plugins/sdk/index.js";
import { sum } from "../../../vectors.js";
import type { Qubo, Values } from "../qubo.js";
import { cooling } from "./cooling.js";
import { type Schedule, writeModel } from "./memory.js";

interface Kernel {
  start(model: number, chain: number, restart: number): void;
  sweep(model: number, chain: number, temperature: number): number;
  work(model: number, chain: number): void;
}

interface Options {
  seed: number;
  /** Default: as many as pay for themselves. The answer is the same with any number. */
  threads?: number;
  progress?(message: string): void;
}

/** Visits of a variable that take about as long as it takes to start a thread. */
const VISITS_PER_THREAD = 1e7;
/** What a term adds to a sweep, in such visits. */
const TERM_COST = 0.02;
const PILOT = -1;

const HELPER = `
  const { module, memory, model, chain } = require("node:worker_threads").workerData;
  new WebAssembly.Instance(module, { env: { memory }, host: { tick() {} } }).exports.work(model, chain);
`;

const compiled = lazy(
  () => new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve("#annealer"))),
);

function threadsFor({ size, terms }: Qubo, { sweeps, restarts }: Schedule): number {
  const visits = restarts * sweeps * (size + TERM_COST * terms.length);

  return Math.min(availableParallelism(), restarts, Math.ceil(visits / VISITS_PER_THREAD));
}

/** The best of several runs of simulated annealing, as one of `values` for each variable. */
export async function anneal(
  qubo: Qubo,
  values: Values,
  schedule: Schedule,
  { seed, threads = threadsFor(qubo, schedule), progress }: Options,
): Promise<number[]> {
  const model = writeModel(qubo, values, schedule, { seed, threads });
  const { memory, address, chains } = model;
  const [own = 0, ...others] = chains.map((chain) => chain.address);
  const total = schedule.sweeps * schedule.restarts;

  function tick(): void {
    progress?.(`${sum(chains.map((chain) => chain.sweepsDone()))} of ${total} sweeps`);
  }

  const module = compiled();
  const instance = new WebAssembly.Instance(module, { env: { memory }, host: { tick } });
  // `kernel.c` is the only authority on what it exports.
  const kernel = instance.exports as object as Kernel;

  kernel.start(address, own, PILOT);
  model.temperatures.set(
    cooling(model.reaches, schedule.sweeps, (heat) => kernel.sweep(address, own, heat)),
  );

  // They end with this thread, and so at the deadline.
  const helpers = others.map((chain) => {
    const workerData = { module, memory, model: address, chain };

    return once(new Worker(HELPER, { eval: true, execArgv: [], workerData }), "exit");
  });

  kernel.work(address, own);
  await Promise.all(helpers);

  return chains
    .filter((chain) => chain.sweepsDone() > 0)
    .map((chain) => chain.best())
    .reduce((best, each) =>
      (each.energy - best.energy || each.restart - best.restart) < 0 ? each : best,
    ).x;
}
