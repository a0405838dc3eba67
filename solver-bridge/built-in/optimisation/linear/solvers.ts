import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief, refuted } from "../../checks.js";
import { list, mismatch } from "../../fields.js";
import { range } from "../../vectors.js";
import { costOf, GAP, scaleOf } from "./certificates.js";
import { readProgram } from "./files/read.js";
import { verifyNoOptimum } from "./no-optimum.js";
import { MAX_SIZE, type Problem, problemFields, problemOf, programOf, signOf } from "./program.js";
import { boundFields, effortFields, isBeaten, search, searchContract } from "./search.js";
import { type Optimum, solveLinear } from "./simplex.js";
import { faultOf, judgeBound, type Point, verifyDuals } from "./verify.js";

const pointFields = () => ({
  x: z.array(z.number()),
  objective: z.number(),
  names: z.array(z.string()).optional().describe("Of the variables in x, if the problem has them"),
});

export const dualOutput = () =>
  z.object({
    ...pointFields(),
    duals: z.array(z.number()).describe("The objective's change for a unit of each row's bound"),
  });

const namesOf = ({ names }: Problem) => names && { names };

/** In the problem's own sense. */
export function dualResult(problem: Problem, { x, duals }: Optimum) {
  const signed = (value: number): number => signOf(problem) * value + 0;
  const objective = signed(costOf(programOf(problem), x));

  return { x, objective, ...namesOf(problem), duals: duals.map(signed) };
}

export const shared = {
  verifyNoSolution: (problem: Problem, status: "infeasible" | "unbounded", certificate: unknown) =>
    verifyNoOptimum(programOf(problem), status, certificate),
  describe: (_: Problem, { x, objective }: Point) =>
    `objective ${brief(objective)} over ${plural(x.length, "variable")}`,
};

const linear = {
  ...shared,
  version: "2",
  limit: "100,000 variables, 100,000 rows and 1,000,000 entries",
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
} as const;

export const lp = defineSolver<Problem, z.output<ReturnType<typeof dualOutput>>>({
  ...linear,
  name: "lp",
  summary: "A linear program, by HiGHS",
  verifiedBy: "feasibility, and the duals",
  contracts: ["tolerance"],
  readFile: (text) => readProgram(text, "lp"),
  input: () => closedObject(problemFields()).transform((input) => problemOf(input, [])),
  output: dualOutput,
  contract: () => ({ kind: "tolerance", bound: GAP, measure: "relative optimality gap" }),
  async solve(problem, { seed }) {
    const program = programOf(problem);
    const answer = await solveLinear(program, seed);

    return answer.status === "solved"
      ? { ...answer, result: dualResult(problem, answer.result) }
      : answer;
  },
  verify: verifyDuals,
});

const mipInput = () =>
  closedObject({
    ...problemFields(),
    integer: list(z.int().min(0), MAX_SIZE, 0)
      .optional()
      .describe("The indexes of the whole variables (default: all)"),
    ...effortFields(),
  }).transform(({ integer, gap, maxNodes, ...input }) => {
    const { length } = input.objective;
    const whole = [...new Set(integer ?? range(length))].sort((a, b) => a - b);
    if (whole.some((j) => j >= length)) mismatch("integer", `names a variable past ${length - 1}`);

    return { ...problemOf(input, whole), gap, maxNodes };
  });

const mipOutput = () => z.object({ ...pointFields(), ...boundFields() });

export const mip = defineSolver<
  z.output<ReturnType<typeof mipInput>>,
  z.output<ReturnType<typeof mipOutput>>
>({
  ...linear,
  name: "mip",
  summary: "A mixed-integer linear program, by HiGHS",
  verifiedBy: "feasibility, and the neighbouring points; the bound is HiGHS's own",
  contracts: ["tolerance", "heuristic"],
  readFile: (text) => readProgram(text, "mip"),
  input: mipInput,
  output: mipOutput,
  contract: searchContract,
  async solve(problem, options) {
    const answer = await search(problem, options);

    return answer.status === "solved"
      ? { ...answer, result: { ...answer.result, ...namesOf(problem) } }
      : answer;
  },
  verify(problem, result, contract) {
    const fault = faultOf(problem, result);
    if (fault) return fault;

    // Without a bound, the claim is that the point is within the gap of any other.
    const sign = signOf(problem);
    const { x, objective, bound } = result;
    const gap = contract.kind === "tolerance" ? contract.bound : Number.POSITIVE_INFINITY;
    const floor = bound === undefined ? sign * objective - gap * scaleOf(objective) : sign * bound;

    return isBeaten(programOf(problem), x, floor)
      ? refuted("moving one variable gives a better point")
      : judgeBound(sign, result, contract);
  },
});
