// The entry of a solver thread. It has a bundle of its own, which also exports the built-in solvers.
import { fail, RecallError, type Solver, type SolverAnswer } from "../plugins/sdk/index.js";
import type { RawInput } from "./problem.js";
import { directSteps, type Posed } from "./steps.js";

export { solvers } from "./built-in/index.js";

export interface Task {
  module: string;
  name: string;
  request:
    | { step: "pose"; input: RawInput }
    | { step: "solve"; posed: Posed; seed: number }
    | { step: "judge"; posed: Posed; answer: SolverAnswer };
}

/** An error loses its fields on the way between threads, so its issues travel as data. */
export type Reply<Value> = { value: Value } | { issues: RecallError["issues"] };

async function perform({ module, name, request }: Task): Promise<unknown> {
  const { solvers }: { solvers?: Solver[] } = await import(module);
  const solver =
    solvers?.find((each) => each.name === name) ??
    fail("plugin_invalid", `The module of the solver \`${name}\` does not list it in \`solvers\`.`);
  const steps = directSteps(solver, new AbortController().signal);

  switch (request.step) {
    case "pose":
      return steps.pose(request.input);
    case "solve":
      return steps.solve(request.posed, request.seed);
    case "judge":
      return steps.judge(request.posed, request.answer);
  }
}

export default async function handle(task: Task): Promise<Reply<unknown>> {
  try {
    return { value: await perform(task) };
  } catch (error) {
    if (error instanceof RecallError) return { issues: error.issues };

    throw error;
  }
}
