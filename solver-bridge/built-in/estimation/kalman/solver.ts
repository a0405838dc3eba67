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
import { type Estimates, estimatesSchema, inRows, type Model, modelSchema } from "./model.js";
import {
  asRow,
  isNear,
  less,
  type Rows,
  sandwichPlus,
  times,
  timesTransposed,
  transposed,
} from "./rows.js";
import { verifyEstimates } from "./verify.js";

const SHOWN_STATES = 4;
/** The covariance does not depend on the measurements. Once only rounding moves it, it and the gain stay. */
const SETTLED = 1e-14;

export function filter(given: Model): SolverAnswer<Estimates> {
  const model = inRows(given);
  const { transition, observation, processNoise, measurementNoise: noise } = model;
  const identity = transition.map((row, i) => asRow(row.map((_, j) => Number(i === j))));
  const sensed = transposed(observation);
  const result: Estimates = { states: [], covariances: [] };

  let state = model.initialState;
  let covariance = model.initialCovariance;

  let gain: Rows = [];
  let isSettled = false;

  for (const [step, measurement] of model.measurements.entries()) {
    if (!isSettled) {
      const prior = sandwichPlus(transition, covariance, processNoise);

      const spread = new LuDecomposition(sandwichPlus(observation, prior, noise));
      if (spread.isSingular()) {
        return { status: "not_converged", detail: `the noise is lost in rounding at step ${step}` };
      }

      gain = transposed(spread.solve(new Matrix(timesTransposed(observation, prior))).to2DArray());

      // Joseph's form, which rounding cannot make indefinite.
      const kept = gain.map((row, i) => less(identity[i] ?? [], 1, times(sensed, row)));
      const next = sandwichPlus(kept, prior, sandwichPlus(gain, noise));

      isSettled = isNear(next, covariance, SETTLED);
      covariance = next;
    }

    const predicted = times(transition, state);
    state = less(predicted, -1, times(gain, less(measurement, 1, times(observation, predicted))));

    result.states.push(state);
    result.covariances.push(covariance);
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
  version: "2",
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
