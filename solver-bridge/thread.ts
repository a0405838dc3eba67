// The entry of a solver thread. It has a bundle of its own, which also exports the built-in solvers.
import type { MessagePort } from "node:worker_threads";
import { fail, RecallError, type Solver, type SolverAnswer } from "../plugins/sdk/index.js";
import { packed, unpacked } from "./packing.js";
import type { RawInput } from "./problem.js";
import { type Cost, directSteps, type Posed, type Watcher } from "./steps.js";

export { solvers } from "./built-in/index.js";

const PROGRESS_EVERY_MS = 200;

export interface Task {
  module: string;
  name: string;
  /** Takes word of progress, which a busy thread can still send. */
  port: MessagePort;
  request:
    | { step: "pose"; input: RawInput }
    | { step: "solve"; posed: Posed; seed: number }
    | { step: "judge"; posed: Posed; answer: SolverAnswer }
    | { step: "draw"; posed: Posed; result: unknown };
}

/** An error loses its fields on the way between threads, so its issues travel as data. */
export type Reply<Value> =
  { value: Value; cost: Partial<Cost> } | { issues: RecallError["issues"] };

async function perform({ module, name, request }: Task, watcher: Watcher): Promise<unknown> {
  const { solvers }: { solvers?: Solver[] } = await import(module);
  const solver =
    solvers?.find((each) => each.name === name) ??
    fail("plugin_invalid", `The module of the solver \`${name}\` does not list it in \`solvers\`.`);
  const steps = directSteps(solver, new AbortController().signal, watcher);

  switch (request.step) {
    case "pose":
      return steps.pose(request.input);
    case "solve":
      return steps.solve(request.posed, request.seed);
    case "judge":
      return steps.judge(request.posed, request.answer);
    case "draw":
      return steps.draw?.(request.posed, request.result);
  }
}

export default async function handle(task: Task): Promise<Reply<unknown>> {
  const cost: Partial<Cost> = {};
  let toldAt = -Infinity;

  const watcher: Watcher = {
    spent: (part) => Object.assign(cost, part),
    progress(message) {
      if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;

      toldAt = performance.now();
      task.port.postMessage(String(message));
    },
  };

  try {
    return { value: packed(await perform(unpacked(task), watcher)), cost };
  } catch (error) {
    if (error instanceof RecallError) return { issues: error.issues };

    throw error;
  }
}
