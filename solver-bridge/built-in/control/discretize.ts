import { Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { demandShape, denseMatrix, invalid } from "../fields.js";
import { byPade, byTaylor, hold } from "./hold.js";
import {
  divided,
  eigenvalues,
  hasShape,
  type Rows,
  residualOf,
  rowsOf,
  sizeOf,
} from "./matrices.js";
import { demandSystem, sizesOf } from "./system.js";

const MAX_STATES = 100;
const ROUNDING = 1e-13;

/** How much of a step's slope each method takes from the step's end. */
const IMPLICIT = { euler: 0, bilinear: 0.5, backward_diff: 1 };

type System<Each> = Record<"A" | "B" | "C" | "D", Each>;
type Problem = System<Rows> & { dt: number; method: "zoh" | keyof typeof IMPLICIT };

function mapped<From, To>({ A, B, C, D }: System<From>, change: (each: From) => To): System<To> {
  return { A: change(A), B: change(B), C: change(C), D: change(D) };
}

const matricesOf = (system: System<Rows>) => mapped(system, (rows) => new Matrix(rows));
const onePlus = (factor: number, A: Matrix): Matrix =>
  Matrix.mul(A, factor).add(Matrix.eye(A.rows));

function stepped(problem: Problem): System<Matrix> {
  const { dt, method } = problem;
  const { A, B, C, D } = matricesOf(problem);
  if (method === "zoh") return { ...hold(A, B, dt, byPade), C, D };

  const share = IMPLICIT[method];
  const left = onePlus(-share * dt, A);
  const gain = divided(left, B.mul(dt));

  return {
    A: divided(left, onePlus((1 - share) * dt, A)),
    B: gain,
    C: divided(left.transpose(), C.transpose()).transpose(),
    D: C.mmul(gain).mul(share).add(D),
  };
}

function errorsOf(problem: Problem, given: System<Matrix>): number[] {
  const { dt, method } = problem;
  const { A, B, C, D } = matricesOf(problem);
  const minus = mapped(given, (each) => Matrix.mul(each, -1));

  if (method === "zoh") {
    const held = hold(A, B, dt, byTaylor);
    // Over a whole period an input's effect cancels, and leaves only its rounding.
    const effect = Math.max(sizeOf(held.B), sizeOf(B) / (1 / dt + sizeOf(A)));

    return [
      relative(sizeOf(minus.A.add(held.A)), Math.max(1, sizeOf(held.A))),
      relative(sizeOf(minus.B.add(held.B)), effect),
      residualOf([C], [minus.C]),
      residualOf([D], [minus.D]),
    ];
  }

  const share = IMPLICIT[method];
  const left = onePlus(-share * dt, A);

  return [
    residualOf([left, minus.A], [onePlus((1 - share) * dt, A)]),
    residualOf([left, minus.B], [B.mul(dt)]),
    residualOf([minus.C, left], [C]),
    residualOf([minus.D], [D], [Matrix.mul(C, share), given.B]),
  ];
}

const rows = () => z.array(z.array(z.number()));

export const discretize = defineSolver<Problem, System<Rows>>({
  name: "discretize",
  version: "1",
  summary: "The discrete form of a continuous system, for a step of dt",
  limit: "100 states, inputs and outputs",
  verifiedBy: "Taylor's series for zoh, and otherwise substitution",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: {
    A: [
      [0, 1],
      [-2, -3],
    ],
    B: [[0], [1]],
    dt: 0.1,
  },
  input: () =>
    closedObject({
      A: denseMatrix(MAX_STATES),
      B: denseMatrix(MAX_STATES).describe("A row for each state"),
      C: denseMatrix(MAX_STATES).optional().describe("Default: each state is an output"),
      D: denseMatrix(MAX_STATES).optional().describe("Default: zeros"),
      dt: z.number().positive(),
      method: z.enum(["zoh", "bilinear", "euler", "backward_diff"]).default("zoh"),
    }).transform((input) => {
      const { states, inputs } = demandSystem(input);
      const { C = rowsOf(Matrix.eye(states)), dt, method } = input;
      const { D = rowsOf(Matrix.zeros(C.length, inputs)) } = input;
      const reach = method === "zoh" ? 0 : IMPLICIT[method] * dt;

      demandShape("C", C, C.length, states);
      demandShape("D", D, C.length, inputs);

      const modes = reach > 0 ? eigenvalues(new Matrix(input.A)) : [];

      if (modes.some(({ re, im }) => Math.hypot(1 - reach * re, reach * im) <= ROUNDING)) {
        invalid(
          "A",
          `has a mode at ${brief(1 / reach)}, where this method is singular for this dt`,
        );
      }

      return { ...input, C, D };
    }),
  output: () => z.object({ A: rows(), B: rows(), C: rows(), D: rows() }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "relative error" }),
  solve: (problem) => ({ status: "solved", result: mapped(stepped(problem), rowsOf) }),
  verify(problem, result, contract) {
    const { states, inputs } = sizesOf(problem);
    const outputs = problem.C.length;
    const fits =
      hasShape(result.A, states, states) &&
      hasShape(result.B, states, inputs) &&
      hasShape(result.C, outputs, states) &&
      hasShape(result.D, outputs, inputs);
    const route = problem.method === "zoh" ? "the series" : "substitution";

    return fits ? judgeErrors(errorsOf(problem, matricesOf(result)), contract, route) : WRONG_SIZE;
  },
  describe: ({ A, dt, method }) => `${plural(A.length, "state")} by ${method}, every ${brief(dt)}`,
});
