import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import { lazy, RecallError, type Solver } from "../plugins/sdk/index.js";
import { packed, unpacked } from "./packing.js";
import type { Steps, Watcher } from "./steps.js";
import type { Reply, Task } from "./thread.js";

const IDLE_MS = 10_000;
const HEAP_MB = 1024;

const threadUrl = () =>
  pathToFileURL(createRequire(import.meta.url).resolve("#solver-thread")).href;

/** One for the process, whatever stores it has open. An idle thread does not keep it alive. */
const pool = lazy(
  () =>
    new Piscina({
      filename: threadUrl(),
      minThreads: 0,
      maxThreads: Math.max(2, availableParallelism() - 1),
      idleTimeout: IDLE_MS,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      execArgv: [],
      recordTiming: false,
      // A thread that sleeps on a lock between tasks would hold up the timers of a plugin's solver.
      atomics: "disabled",
    }),
);

/** From the thread's bundle, so that the other commands do not carry their code. */
export async function builtInSolvers(): Promise<Solver[]> {
  const { solvers }: typeof import("./thread.js") = await createRequire(import.meta.url)("#import")(
    "solver-thread",
  );

  return solvers.map((solver) => ({ ...solver, module: threadUrl() }));
}

/** The steps of a solver that `module` exports. An abort ends the thread that is at work. */
export function threadSteps(
  module: string,
  { name, plot }: Solver,
  signal: AbortSignal,
  watcher: Watcher,
): Steps {
  async function call<Value>(request: Task["request"]): Promise<Value> {
    const { port1: inbox, port2: port } = new MessageChannel();
    const task = packed({ module, name, port, request } satisfies Task);

    inbox.on("message", watcher.progress);

    const reply: Reply<Value> = await pool()
      .run(task, { signal, transferList: [port] })
      .finally(() => inbox.close());
    if ("issues" in reply) throw new RecallError(...reply.issues);

    watcher.spent(reply.cost);

    return unpacked(reply.value);
  }

  return {
    pose: (input) => call({ step: "pose", input }),
    solve: (posed, seed) => call({ step: "solve", posed, seed }),
    judge: (posed, answer) => call({ step: "judge", posed, answer }),
    draw: plot && ((posed, result) => call({ step: "draw", posed, result })),
  };
}
