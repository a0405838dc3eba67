import { Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, refuted, WRONG_SIZE } from "../checks.js";
import { denseMatrix, invalid } from "../fields.js";
import {
  asymmetryOf,
  eigenvalues,
  hasShape,
  lastingMode,
  type Rows,
  residualOf,
  rowsOf,
} from "./matrices.js";
import { unreachableModes } from "./reach.js";
import { type Regulator, solveRiccati } from "./riccati.js";
import {
  demandSystem,
  discreteField,
  modeInWords,
  sizesOf,
  weightField,
  weightOf,
} from "./system.js";

const MAX_STATES = 100;

interface Problem {
  A: Rows;
  B: Rows;
  Q: Rows;
  R: Rows;
  discrete: boolean;
}

function regulatorOf({ A, B, Q, R, discrete }: Problem): Regulator {
  return { A: new Matrix(A), B: new Matrix(B), Q: new Matrix(Q), R: new Matrix(R), discrete };
}

function demandStabilisable(problem: Problem): void {
  const { A, B, Q, discrete } = regulatorOf(problem);
  const stuck = lastingMode(unreachableModes(A, B), discrete);

  if (stuck) {
    invalid(
      "B",
      `cannot move the mode at ${modeInWords(stuck)}, so the system cannot be stabilised`,
    );
  }

  const edge = Number.EPSILON * A.rows * A.norm();
  const unseen = unreachableModes(A.transpose(), Q).find(
    ({ re, im }) => Math.abs(discrete ? Math.hypot(re, im) - 1 : re) <= edge,
  );

  if (unseen) {
    invalid(
      "Q",
      `gives no weight to the mode at ${modeInWords(unseen)}, so no best gain stabilises it`,
    );
  }
}

export const lqr = defineSolver<Problem, { K: Rows; P: Rows }>({
  name: "lqr",
  version: "1",
  summary: "The feedback u = −Kx with the least total of xᵀQx + uᵀRu",
  limit: "100 states and 100 inputs",
  verifiedBy: "substitution in the Riccati equation, and the closed loop's eigenvalues",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: {
    A: [
      [0, 1],
      [0, 0],
    ],
    B: [[0], [1]],
    Q: [
      [1, 0],
      [0, 1],
    ],
    R: [[1]],
  },
  input: () =>
    closedObject({
      A: denseMatrix(MAX_STATES),
      B: denseMatrix(MAX_STATES).describe("A row for each state"),
      Q: weightField(MAX_STATES).describe("Positive semidefinite. A number stands on the diagonal"),
      R: weightField(MAX_STATES).describe("Positive definite"),
      discrete: discreteField(),
    }).transform((input) => {
      const { states, inputs } = demandSystem(input);
      const Q = weightOf("Q", input.Q, states, "semidefinite");
      const problem = { ...input, Q, R: weightOf("R", input.R, inputs, "definite") };

      demandStabilisable(problem);

      return problem;
    }),
  output: () =>
    z.object({
      K: z.array(z.array(z.number())),
      P: z.array(z.array(z.number())).describe("The least cost from x is xᵀPx"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "relative residual" }),
  solve(problem) {
    const regulator = regulatorOf(problem);
    const { A, B, discrete } = regulator;
    const found = solveRiccati(regulator);

    return found && !lastingMode(eigenvalues(Matrix.sub(A, B.mmul(found.K))), discrete)
      ? { status: "solved", result: { K: rowsOf(found.K), P: rowsOf(found.P) } }
      : { status: "not_converged", detail: "the system can barely be stabilised, if at all" };
  },
  verify(problem, result, contract) {
    const { states, inputs } = sizesOf(problem);
    if (!hasShape(result.K, inputs, states) || !hasShape(result.P, states, states))
      return WRONG_SIZE;

    const { A, B, Q, R, discrete } = regulatorOf(problem);
    const [K, P] = [new Matrix(result.K), new Matrix(result.P)];
    const [At, Bt, minusK] = [A.transpose(), B.transpose(), Matrix.mul(K, -1)];

    const lasting = lastingMode(eigenvalues(B.mmul(minusK).add(A)), discrete);
    if (lasting) return refuted(`the closed loop keeps a mode at ${modeInWords(lasting)}`);

    const residuals = discrete
      ? [
          residualOf([Bt, P, A], [R, minusK], [Bt, P, B, minusK]),
          residualOf([At, P, A], [Matrix.mul(P, -1)], [At, P, B, minusK], [Q]),
        ]
      : [
          residualOf([Bt, P], [R, minusK]),
          residualOf([At, P], [P, A], [K.transpose(), R, minusK], [Q]),
        ];

    return judgeErrors([asymmetryOf(P), ...residuals], contract, "substitution");
  },
  describe: ({ A }) => `a stabilising gain for ${plural(A.length, "state")}`,
});
