import { LuDecomposition, Matrix } from "ml-matrix";
import { defineSolver, plural, type SolverAnswer } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { type Estimates, estimatesSchema, type Model, modelSchema } from "./model.js";
import { verifyEstimates } from "./verify.js";

const SHOWN_STATES = 4;

/** A·B·Aᵀ */
const sandwich = (a: Matrix, b: Matrix): Matrix => a.mmul(b).mmul(a.transpose());

function filter(model: Model): SolverAnswer<Estimates> {
  const transition = new Matrix(model.transition);
  const observation = new Matrix(model.observation);
  const processNoise = new Matrix(model.processNoise);
  const noise = new Matrix(model.measurementNoise);
  const result: Estimates = { states: [], covariances: [] };

  let state = Matrix.columnVector(model.initialState);
  let covariance = new Matrix(model.initialCovariance);

  for (const [step, measurement] of model.measurements.entries()) {
    const predicted = transition.mmul(state);
    const prior = sandwich(transition, covariance).add(processNoise);

    const spread = new LuDecomposition(sandwich(observation, prior).add(noise));
    if (spread.isSingular()) {
      return { status: "not_converged", detail: `the noise is lost in rounding at step ${step}` };
    }

    const gain = spread.solve(observation.mmul(prior)).transpose();
    const innovation = Matrix.columnVector(measurement).sub(observation.mmul(predicted));
    state = predicted.add(gain.mmul(innovation));

    // Joseph's form, which rounding cannot make indefinite.
    const kept = Matrix.eye(state.rows).sub(gain.mmul(observation));
    covariance = sandwich(kept, prior).add(sandwich(gain, noise));
    covariance.add(covariance.transpose()).div(2);

    result.states.push(state.to1DArray());
    result.covariances.push(covariance.to2DArray());
  }

  return { status: "solved", result };
}

export const kalman = defineSolver({
  name: "kalman",
  version: "1",
  summary: "Estimate the states of a linear system from noisy measurements",
  contracts: ["tolerance"],
  csv: { field: "measurements", shape: "matrix" },
  example: {
    measurements: [20.1, 19.8, 20.3],
    transition: 1,
    observation: 1,
    processNoise: 0.01,
    measurementNoise: 0.25,
    initialState: 20,
    initialCovariance: 1,
  },
  input: modelSchema,
  output: estimatesSchema,
  contract: () => ({ kind: "tolerance", bound: 1e-7, measure: "relative error of a step" }),
  solve: filter,
  verify: verifyEstimates,
  describe(_, { states }) {
    const last = states.at(-1) ?? [];
    const shown = last.slice(0, SHOWN_STATES).map(brief);
    if (last.length > SHOWN_STATES) shown.push("…");

    return `state [${shown.join(", ")}] after ${plural(states.length, "measurement")}`;
  },
});
