import { Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, WRONG_SIZE } from "../checks.js";
import { demandShape, denseMatrix, invalid } from "../fields.js";
import { largest, range } from "../vectors.js";
import {
  type Complex,
  divided,
  eigenvalues,
  hasShape,
  magnitudeOf,
  type Rows,
  residualOf,
} from "./matrices.js";
import { modeInWords, symmetricOf, weightField } from "./system.js";

const MAX_STATES = 50;
const ROUNDING = 1e-13;

interface Problem {
  A: Rows;
  Q: Rows;
  discrete: boolean;
}

/** The equation has one solution unless two modes add up to 0 or, if discrete, multiply to 1. */
function demandRegular(A: Matrix, discrete: boolean): void {
  const modes = eigenvalues(A);
  const fastest = largest(modes.map(magnitudeOf));

  const cancel = (a: Complex, b: Complex): boolean =>
    discrete
      ? Math.hypot(a.re * b.re - a.im * b.im - 1, a.re * b.im + a.im * b.re) <= ROUNDING
      : Math.hypot(a.re + b.re, a.im + b.im) <= ROUNDING * fastest;

  const mode = modes.find((a) => modes.some((b) => cancel(a, b)));
  if (!mode) return;

  const how = discrete ? "multiplies with one to 1" : "adds up with one to 0";

  invalid("A", `has a mode at ${modeInWords(mode)} that ${how}, so the equation is singular`);
}

/** The place of an entry of a symmetric matrix among its unknowns. */
const placeOf = (i: number, j: number): number => (i < j ? placeOf(j, i) : (i * (i + 1)) / 2 + j);

/** One linear equation for each entry of X's triangle, which serves an unstable A too. */
function solveEntries({ A: rows, Q, discrete }: Problem): Rows {
  const A = new Matrix(rows);
  const states = range(A.rows);
  const count = placeOf(A.rows, 0);
  const [system, rhs] = [Matrix.zeros(count, count), Matrix.zeros(count, 1)];

  for (const i of states) {
    for (const j of range(i + 1)) {
      const row = placeOf(i, j);
      const add = (column: number, value: number) =>
        system.set(row, column, system.get(row, column) + value);

      rhs.set(row, 0, -(Q[i]?.[j] ?? 0));
      if (discrete) add(row, -1);

      for (const k of states) {
        if (discrete) {
          for (const l of states) add(placeOf(k, l), A.get(i, k) * A.get(j, l));
        } else {
          add(placeOf(k, j), A.get(i, k));
          add(placeOf(i, k), A.get(j, k));
        }
      }
    }
  }

  const entries = divided(system, rhs);

  return states.map((i) => states.map((j) => entries.get(placeOf(i, j), 0) + 0));
}

export const lyapunov = defineSolver<Problem, { X: Rows }>({
  name: "lyapunov",
  version: "1",
  summary: "X in AX + XAᵀ + Q = 0, or if discrete in AXAᵀ − X + Q = 0",
  limit: "50 states",
  verifiedBy: "substitution",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: {
    A: [
      [-1, 2],
      [0, -3],
    ],
    Q: [
      [1, 0],
      [0, 1],
    ],
  },
  input: () =>
    closedObject({
      A: denseMatrix(MAX_STATES),
      Q: weightField(MAX_STATES).describe("Symmetric. A number stands on the diagonal"),
      discrete: z.boolean().default(false),
    }).transform(({ A, Q, discrete }) => {
      demandShape("A", A, A.length, A.length);
      demandRegular(new Matrix(A), discrete);

      return { A, Q: symmetricOf("Q", Q, A.length), discrete };
    }),
  output: () => z.object({ X: z.array(z.array(z.number())) }),
  contract: () => ({ kind: "tolerance", bound: 1e-10, measure: "relative residual" }),
  solve(problem) {
    const X = solveEntries(problem);
    const { A, Q, discrete } = problem;
    const gain = discrete ? Math.max(1, largest(A.flat()) ** 2) : largest(A.flat());

    // Repeated modes are computed too roughly for `demandRegular` to see that they cancel.
    if (!(ROUNDING * gain * largest(X.flat()) <= largest(Q.flat()))) {
      invalid("A", "makes the equation singular, or too nearly so");
    }

    return { status: "solved", result: { X } };
  },
  verify(problem, result, contract) {
    if (!hasShape(result.X, problem.A.length, problem.A.length)) return WRONG_SIZE;

    const [A, Q, X] = [new Matrix(problem.A), new Matrix(problem.Q), new Matrix(result.X)];
    const residual = problem.discrete
      ? residualOf([A, X, A.transpose()], [Matrix.mul(X, -1)], [Q])
      : residualOf([A, X], [X, A.transpose()], [Q]);

    return judgeErrors([residual], contract, "substitution");
  },
  describe: ({ A }) => `solved for ${plural(A.length, "state")}`,
});
