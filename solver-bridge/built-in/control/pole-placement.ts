import { Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { demandLength, denseMatrix, invalid, list } from "../fields.js";
import { at, largest } from "../vectors.js";
import { type Complex, eigenvalues, hasShape, magnitudeOf, type Rows, rowsOf } from "./matrices.js";
import { place } from "./place.js";
import { withRoots } from "./polynomials.js";
import { unreachableModes } from "./reach.js";
import { demandSystem, modeInWords, sizesOf } from "./system.js";

const MAX_STATES = 30;
const BOUND = 1e-6;

interface Problem {
  A: Rows;
  B: Rows;
  poles: Complex[];
}

/** By the polynomial and not its roots, since rounding alone scatters a repeated root. */
function errorOf({ A, B, poles }: Problem, K: Matrix): number {
  const reached = withRoots(eigenvalues(new Matrix(A).sub(new Matrix(B).mmul(K))));
  const fastest = largest(poles.map(magnitudeOf)) || 1;
  const sizes = withRoots(poles.map((pole) => ({ re: -(magnitudeOf(pole) || fastest), im: 0 })));

  return largest(
    withRoots(poles).map((wanted, k) => relative(at(reached, k) - wanted, at(sizes, k))),
  );
}

export const polePlacement = defineSolver<Problem, { K: Rows }>({
  name: "pole-placement",
  version: "1",
  summary: "A feedback u = −Kx that gives A − BK the poles asked for",
  limit: "30 states and 30 inputs",
  verifiedBy: "the closed loop's eigenvalues",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: {
    A: [
      [0, 1],
      [0, 0],
    ],
    B: [[0], [1]],
    poles: [
      { re: -1, im: 1 },
      { re: -1, im: -1 },
    ],
  },
  input: () =>
    closedObject({
      A: denseMatrix(MAX_STATES),
      B: denseMatrix(MAX_STATES).describe("A row for each state"),
      poles: list(
        z.union([z.number(), closedObject({ re: z.number(), im: z.number() })]),
        MAX_STATES,
      ).describe("One for each state: a number, or {re, im} and its conjugate. They may repeat"),
    }).transform(({ A, B, poles: given }) => {
      const poles = given.map((pole) => (typeof pole === "number" ? { re: pole, im: 0 } : pole));
      const count = (re: number, im: number) =>
        poles.filter((each) => each.re === re && each.im === im).length;

      demandLength("poles", poles, demandSystem({ A, B }).states);

      const lone = poles.findIndex(({ re, im }) => count(re, im) !== count(re, -im));
      if (lone >= 0) invalid(`poles.${lone}`, "lacks its conjugate");

      const [stuck] = unreachableModes(new Matrix(A), new Matrix(B));
      if (stuck)
        invalid(
          "B",
          `cannot move the mode at ${modeInWords(stuck)}, so the system is not controllable`,
        );

      return { A, B, poles };
    }),
  output: () => z.object({ K: z.array(z.array(z.number())) }),
  contract: () => ({
    kind: "tolerance",
    bound: BOUND,
    measure: "relative error of the characteristic polynomial",
  }),
  solve(problem) {
    const K = place(new Matrix(problem.A), new Matrix(problem.B), problem.poles);

    return errorOf(problem, K) <= BOUND
      ? { status: "solved", result: { K: rowsOf(K) } }
      : {
          status: "not_converged",
          detail: "these poles need a gain whose rounding would move them",
        };
  },
  verify(problem, { K }, contract) {
    const { states, inputs } = sizesOf(problem);

    return hasShape(K, inputs, states)
      ? judgeErrors([errorOf(problem, new Matrix(K))], contract, "the eigenvalues")
      : WRONG_SIZE;
  },
  describe: ({ poles }) => `a gain for ${plural(poles.length, "pole")}`,
});
