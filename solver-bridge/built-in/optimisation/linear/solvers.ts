import type { OptionValue } from "highs";
import * as z from "zod";
import {
  closedObject,
  defineSolver,
  plural,
  type SolverAnswer,
} from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { list, mismatch } from "../../fields.js";
import { dot, range } from "../../vectors.js";
import { loadHighs, rounded, withModel } from "./highs.js";
import {
  MAX_SIZE,
  type Problem,
  problemFields,
  problemOf,
  programOf,
  signOf,
  withoutCost,
} from "./program.js";
import { type Solution, verifyNoSolution, verifySolution } from "./verify.js";

const GAP = 1e-6;
const MEASURE = "relative optimality gap";
/** HiGHS's value of `primal_solution_status` for a feasible point. */
const FEASIBLE = 2;

async function optimise(
  problem: Problem,
  options: Record<string, OptionValue>,
): Promise<SolverAnswer<Required<Solution>>> {
  const highs = await loadHighs();
  const codes = highs.constants.modelStatus;
  const program = programOf(problem);

  const { status, solution } = withModel(highs, program, options, (model) => ({
    status: model.run().modelStatus,
    solution: model.info.get("primal_solution_status") === FEASIBLE && model.getSolution(),
  }));

  if (status === codes.infeasible) return { status: "infeasible" };
  if (status === codes.unbounded) return { status: "unbounded" };

  if (status === codes.unboundedOrInfeasible) {
    const plain = withModel(highs, withoutCost(program), options, (model) => model.run());
    if (plain.modelStatus === codes.optimal) return { status: "unbounded" };
    if (plain.modelStatus === codes.infeasible) return { status: "infeasible" };
  }

  // This is also how HiGHS reports its limit of nodes.
  const limited = status === codes.solutionLimit;

  if (!solution || !(status === codes.optimal || limited)) {
    const detail = limited
      ? "maxNodes came before a feasible point"
      : `HiGHS gave status ${status}`;

    return { status: "not_converged", detail };
  }

  const x = rounded(solution.colValue, problem.integer);
  const duals = Array.from(solution.rowDual, (dual) => signOf(problem) * dual + 0);

  return { status: "solved", result: { x, objective: dot(problem.objective, x), duals } };
}

const point = () => ({ x: z.array(z.number()), objective: z.number() });

const shared = {
  version: "1",
  csv: { field: "matrix", shape: "matrix" },
  example: {
    sense: "maximize",
    objective: [5, 4],
    matrix: [
      [6, 4],
      [1, 2],
    ],
    rowUpper: [24, 6],
  },
  verify: verifySolution,
  verifyNoSolution,
  describe: (_: Problem, { x, objective }: Solution) =>
    `objective ${brief(objective)} over ${plural(x.length, "variable")}`,
} as const;

export const lp = defineSolver({
  ...shared,
  name: "lp",
  summary: "A linear program, by HiGHS",
  contracts: ["tolerance"],
  input: () => closedObject(problemFields()).transform((input) => problemOf(input, [])),
  output: () =>
    z.object({
      ...point(),
      duals: z.array(z.number()).describe("The objective's change for a unit of each row's bound"),
    }),
  contract: () => ({ kind: "tolerance", bound: GAP, measure: MEASURE }),
  solve: (problem, { seed }) => optimise(problem, { random_seed: seed }),
});

const mipInput = () =>
  closedObject({
    ...problemFields(),
    integer: list(z.int().min(0), MAX_SIZE, 0)
      .optional()
      .describe("The indexes of the whole variables (default: all)"),
    gap: z.number().min(GAP).max(0.5).default(GAP),
    maxNodes: z.int32().min(1).optional().describe("Stop there, with a heuristic result"),
  }).transform(({ integer, gap, maxNodes, ...input }) => {
    const { length } = input.objective;
    const whole = [...new Set(integer ?? range(length))].sort((a, b) => a - b);
    if (whole.some((j) => j >= length)) mismatch("integer", `names a variable past ${length - 1}`);

    return { ...problemOf(input, whole), gap, maxNodes };
  });

export const mip = defineSolver<z.output<ReturnType<typeof mipInput>>, Solution>({
  ...shared,
  name: "mip",
  summary: "A mixed-integer linear program, by HiGHS",
  contracts: ["tolerance", "heuristic"],
  input: mipInput,
  output: () => z.object(point()),
  contract: ({ gap, maxNodes }) =>
    maxNodes ? { kind: "heuristic" } : { kind: "tolerance", bound: gap, measure: MEASURE },
  solve: (problem, { seed }) =>
    optimise(problem, {
      random_seed: seed,
      // Half the gap leaves room for the verifier's own rounding.
      mip_rel_gap: problem.gap / 2,
      mip_abs_gap: problem.gap / 2,
      ...(problem.maxNodes && { mip_max_nodes: problem.maxNodes }),
    }),
});
