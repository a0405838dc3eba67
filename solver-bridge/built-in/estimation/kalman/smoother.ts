import { Matrix, pseudoInverse } from "ml-matrix";
import { defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { type Estimates, estimatesSchema, type Model, modelSchema } from "./model.js";
import { filter, kalman, statesPlot } from "./solver.js";
import { verifySmoothed } from "./verify-smoothed.js";

/** In a correlation matrix, a direction with less variance than this is known exactly. */
const KNOWN = 1e-14;

/** A·B·Aᵀ */
const sandwich = (a: Matrix, b: Matrix): Matrix => a.mmul(b).mmul(a.transpose());

/** Of a covariance, which is singular where the model has no noise. The units play no part. */
function inverseOf(covariance: Matrix): Matrix {
  const scales = covariance.diag().map((variance) => Math.sqrt(Math.abs(variance)) || 1);
  const unitless = (matrix: Matrix) => matrix.clone().divRowVector(scales).divColumnVector(scales);

  return unitless(pseudoInverse(unitless(covariance), KNOWN));
}

function smooth(model: Model, filtered: Estimates): Estimates {
  const transition = new Matrix(model.transition);
  const processNoise = new Matrix(model.processNoise);
  const [states, covariances] = [[...filtered.states], [...filtered.covariances]];

  for (let step = states.length - 2; step >= 0; step--) {
    const state = Matrix.columnVector(states[step] ?? []);
    const covariance = new Matrix(covariances[step] ?? []);
    const prior = sandwich(transition, covariance).add(processNoise);
    const gain = covariance.mmul(transition.transpose()).mmul(inverseOf(prior));
    const surprise = Matrix.columnVector(states[step + 1] ?? []).sub(transition.mmul(state));

    // As a sum of covariances, which rounding cannot make indefinite.
    const kept = Matrix.eye(state.rows).sub(gain.mmul(transition));
    const ahead = new Matrix(covariances[step + 1] ?? []).add(processNoise);
    const smoothed = sandwich(kept, covariance).add(sandwich(gain, ahead));

    states[step] = state.add(gain.mmul(surprise)).to1DArray();
    covariances[step] = smoothed.add(smoothed.transpose()).div(2).to2DArray();
  }

  return { states, covariances };
}

export const rtsSmoother = defineSolver({
  name: "rts-smoother",
  version: "1",
  summary: "Estimate a linear system's states from all measurements, later ones too",
  contracts: ["tolerance"],
  limit: kalman.limit,
  verifiedBy: "scalar updates, and the adjoint recursion, which inverts no matrix",
  csv: kalman.csv,
  example: kalman.example,
  input: modelSchema,
  output: () =>
    estimatesSchema().extend({
      states: estimatesSchema().shape.states.describe("At each measurement, given them all"),
      filtered: estimatesSchema().describe("What `kalman` gives"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-6, measure: "relative error of a step" }),

  solve(model) {
    const answer = filter(model);
    if (answer.status !== "solved") return answer;

    const filtered = answer.result;
    if (![filtered.states, filtered.covariances.at(-1)].flat(2).every(Number.isFinite)) {
      return { status: "not_converged", detail: "the estimates grew past what a number can hold" };
    }

    return { status: "solved", result: { ...smooth(model, filtered), filtered } };
  },

  verify: verifySmoothed,
  describe: (_, { states }) => `${plural(states.length, "state")} smoothed`,
  plot: (model, result) => statesPlot("Smoothed states", model, result),
});
