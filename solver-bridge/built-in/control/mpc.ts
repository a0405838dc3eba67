import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, WRONG_SIZE, within } from "../checks.js";
import {
  demandAtMost,
  demandLength,
  denseMatrix,
  type Entry,
  entriesOf,
  list,
  summed,
  vector,
} from "../fields.js";
import { KKT, kktResidual, solveConvex } from "../optimisation/convex/solve.js";
import { CANCELLED, FEASIBILITY, violationOf } from "../optimisation/linear/certificates.js";
import { verifyNoOptimum } from "../optimisation/linear/no-optimum.js";
import { demandModerate, type Program } from "../optimisation/linear/program.js";
import { at, dot, range, sum } from "../vectors.js";
import { hasShape, type Rows } from "./matrices.js";
import { demandSystem, sizesOf, weightField, weightOf } from "./system.js";

const MAX_STATES = 50;
const MAX_VARIABLES = 2000;

const limits = () =>
  z.union([z.number().nullable(), list(z.number().nullable(), MAX_STATES)]).default(null);

const input = () =>
  closedObject({
    A: denseMatrix(MAX_STATES).describe("Discrete: x steps to Ax + Bu"),
    B: denseMatrix(MAX_STATES).describe("A row for each state"),
    Q: weightField(MAX_STATES).describe("Each step costs (x − reference)ᵀQ(x − reference) + uᵀRu"),
    R: weightField(MAX_STATES),
    terminal: weightField(MAX_STATES).optional().describe("Q for the last state. Default: Q"),
    initialState: vector(MAX_STATES),
    reference: vector(MAX_STATES).optional().describe("Default: zeros"),
    horizon: z.int().min(1).describe("The number of steps"),
    inputLower: limits().describe("One for all, or a list. null is no bound"),
    inputUpper: limits(),
    stateLower: limits().describe("For every state after the first"),
    stateUpper: limits(),
  }).transform((given) => {
    const { states, inputs } = demandSystem(given);
    const { initialState, reference = initialState.map(() => 0), terminal = given.Q } = given;

    demandAtMost(given.horizon * (states + inputs), MAX_VARIABLES, "Horizon × (states + inputs)");
    demandLength("initialState", initialState, states);
    demandLength("reference", reference, states);
    for (const field of ["A", "B", "initialState"] as const)
      demandModerate(field, given[field].flat());

    function spread(field: `${"input" | "state"}${"Lower" | "Upper"}`, length: number) {
      const value = given[field];
      const values = Array.isArray(value) ? value : range(length).map(() => value);
      demandLength(field, values, length);
      demandModerate(field, values);

      return values;
    }

    return {
      ...given,
      Q: weightOf("Q", given.Q, states, "semidefinite"),
      R: weightOf("R", given.R, inputs, "definite"),
      terminal: weightOf("terminal", terminal, states, "semidefinite"),
      reference,
      inputLower: spread("inputLower", inputs),
      inputUpper: spread("inputUpper", inputs),
      stateLower: spread("stateLower", states),
      stateUpper: spread("stateUpper", states),
    };
  });

type Problem = z.output<ReturnType<typeof input>>;

interface Plan {
  inputs: Rows;
  states: Rows;
  cost: number;
  costates: Rows;
}

const times = (matrix: Rows, x: number[]): number[] => matrix.map((row) => dot(row, x));

const weightAt = ({ Q, terminal, horizon }: Problem, step: number): Rows =>
  step < horizon ? Q : terminal;

/** Each step has its inputs and then the next state as variables, and a row for each state. */
function programOf(problem: Problem): Program {
  const { A, B, R, initialState, reference, horizon } = problem;
  const { states, inputs } = sizesOf(problem);
  const steps = range(horizon);
  const startOf = (step: number): number => step * (inputs + states);

  const placed = (matrix: Rows, row: number, column: number, factor: number): Entry[] =>
    entriesOf(matrix).map(([i, j, value]) => [row + i, column + j, factor * value]);

  const entries = steps.flatMap((step) => [
    ...(step > 0 ? placed(A, step * states, startOf(step) - states, -1) : []),
    ...placed(B, step * states, startOf(step), -1),
    ...range(states).map((i): Entry => [step * states + i, startOf(step) + inputs + i, 1]),
  ]);
  const squares = steps.flatMap((step) => [
    ...placed(R, startOf(step), startOf(step), 2),
    ...placed(weightAt(problem, step + 1), startOf(step) + inputs, startOf(step) + inputs, 2),
  ]);
  const cost = steps.flatMap((step) => [
    ...R.map(() => 0),
    ...times(weightAt(problem, step + 1), reference).map((value) => -2 * value),
  ]);

  const drift = steps.flatMap((step) => (step === 0 ? times(A, initialState) : A.map(() => 0)));
  const each = (bounds: (number | null)[], none: number) =>
    steps.flatMap(() => bounds.map((bound) => bound ?? none));

  return {
    cost,
    constant: 0,
    squares: squares.filter(([i, j]) => i <= j),
    entries: summed(entries),
    rowLower: drift,
    rowUpper: drift,
    lower: each([...problem.inputLower, ...problem.stateLower], Number.NEGATIVE_INFINITY),
    upper: each([...problem.inputUpper, ...problem.stateUpper], Number.POSITIVE_INFINITY),
    integer: [],
  };
}

function costOf(problem: Problem, inputs: Rows, states: Rows): number {
  const weighed = (weight: Rows, x: number[]): number => dot(x, times(weight, x));
  const misses = states.map((state) => state.map((value, i) => value - at(problem.reference, i)));

  return sum([
    ...inputs.map((u) => weighed(problem.R, u)),
    ...misses.map((miss, step) => weighed(weightAt(problem, step), miss)),
  ]);
}

const rows = () => z.array(z.array(z.number()));

export const mpc = defineSolver<Problem, Plan>({
  name: "mpc",
  version: "1",
  summary: "The cheapest inputs over a horizon, within bounds on inputs and states",
  limit: "50 states and 50 inputs; horizon × (states + inputs) of 2,000",
  verifiedBy: "the dynamics, the bounds and the costates",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: {
    A: [
      [1, 1],
      [0, 1],
    ],
    B: [[0.5], [1]],
    Q: 1,
    R: 0.1,
    initialState: [5, 0],
    horizon: 4,
    inputLower: -1,
    inputUpper: 1,
  },
  input,
  output: () =>
    z.object({
      inputs: rows().describe("For each step. Apply the first"),
      states: rows().describe("From the initial one"),
      cost: z.number(),
      costates: rows().describe("The cost's change for a unit added to each later state"),
    }),
  contract: () => KKT,
  async solve(problem) {
    const answer = await solveConvex(programOf(problem));
    if (answer.status !== "solved") return answer;

    const { horizon, initialState, R } = problem;
    const byStep = (values: number[], width = values.length / horizon): Rows =>
      range(horizon).map((step) =>
        values.slice(step * width, (step + 1) * width).map((value) => value + 0),
      );

    const steps = byStep(answer.result.x);
    const inputs = steps.map((step) => step.slice(0, R.length));
    const states = [initialState, ...steps.map((step) => step.slice(R.length))];
    const costates = byStep(answer.result.duals);

    return {
      status: "solved",
      result: { inputs, states, cost: costOf(problem, inputs, states), costates },
    };
  },
  verify(problem, { inputs, states, cost, costates }, contract) {
    const { horizon, initialState, A, R } = problem;
    const fits =
      hasShape(inputs, horizon, R.length) &&
      hasShape(states, horizon + 1, A.length) &&
      hasShape(costates, horizon, A.length);
    if (!fits) return WRONG_SIZE;

    const program = programOf(problem);
    const x = inputs.flatMap((u, step) => [...u, ...(states[step + 1] ?? [])]);

    if (
      states[0]?.some((value, i) => value !== initialState[i]) ||
      violationOf(program, x, FEASIBILITY)
    ) {
      return refuted("the plan breaks the dynamics or a bound");
    }

    const actual = costOf(problem, inputs, states);

    return within(cost, actual, CANCELLED * Math.abs(actual))
      ? judgeErrors([kktResidual(program, x, costates.flat())], contract, "the costates")
      : refuted(`the plan costs ${brief(actual)}, not ${brief(cost)}`);
  },
  verifyNoSolution: (problem, status, certificate) =>
    verifyNoOptimum(programOf(problem), status, certificate),
  describe: ({ horizon }, { cost }) => `cost ${brief(cost)} over ${plural(horizon, "step")}`,
});
