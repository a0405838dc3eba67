import { LuDecomposition, Matrix } from "ml-matrix";
import {
  defineSolver,
  type Plot,
  plural,
  type SolverAnswer,
} from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { indexed, panel } from "../../pictures.js";
import { at, dot } from "../../vectors.js";
import { type Estimates, estimatesSchema, type Model, modelSchema } from "./model.js";
import { verifyEstimates } from "./verify.js";

const SHOWN_STATES = 4;

/** A·B·Aᵀ */
export const sandwich = (a: Matrix, b: Matrix): Matrix => a.mmul(b).mmul(a.transpose());

export function filter(model: Model): SolverAnswer<Estimates> {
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

/** The first measurement beside its estimate, and then the first states. */
export function statesPlot(title: string, model: Model, { states }: Estimates): Plot {
  const measured = indexed(
    "measured",
    model.measurements.map((each) => at(each, 0)),
    { style: "points" },
  );
  const estimated = indexed(
    "estimated",
    states.map((state) => dot(model.observation[0] ?? [], state)),
  );
  const paths = model.initialState.slice(0, SHOWN_STATES).map((_, i) =>
    indexed(
      `x${i + 1}`,
      states.map((state) => at(state, i)),
    ),
  );

  return {
    title,
    panels: [
      panel("Step", "Measurement", measured, estimated),
      ...(paths.length > 1 ? [panel("Step", "State", ...paths)] : []),
    ],
  };
}

export const kalman = defineSolver({
  name: "kalman",
  version: "1",
  summary: "Estimate the states of a linear system from noisy measurements",
  contracts: ["tolerance"],
  limit: "32 states; 100,000 steps; 1,000,000 steps × states²",
  verifiedBy: "sequential scalar updates",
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
  plot: (model, result) => statesPlot("Filtered states", model, result),
  describe(_, { states }) {
    const last = states.at(-1) ?? [];
    const shown = last.slice(0, SHOWN_STATES).map(brief);
    if (last.length > SHOWN_STATES) shown.push("…");

    return `state [${shown.join(", ")}] after ${plural(states.length, "measurement")}`;
  },
});
