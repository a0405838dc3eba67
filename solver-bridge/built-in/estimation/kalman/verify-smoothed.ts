// Bryson and Frazier's route: what the later measurements add to a filtered estimate is gathered
// backwards, one number at a time, as a gradient and a curvature.
import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { judgeErrors, WRONG_SIZE } from "../../checks.js";
import { at, dot, largest } from "../../vectors.js";
import type { Estimates, Model } from "./model.js";
import { beliefAt, errorsAgainst, errorsOf, fits, less, predict, times, update } from "./verify.js";

function* smoothingErrors(
  model: Model,
  smoothed: Estimates,
  filtered: Estimates,
): Generator<number> {
  const backwards = model.transition.map((_, j) => model.transition.map((row) => at(row, j)));
  let gradient = model.initialState.map(() => 0);
  let curvature = gradient.map(() => gradient);

  for (let step = model.measurements.length - 1; step >= 0; step--) {
    const belief = beliefAt(filtered, step);
    const { mean, covariance } = belief;
    const found = {
      mean: less(mean, -1, times(covariance, gradient)),
      covariance: covariance.map((row) => less(row, 1, times(covariance, times(curvature, row)))),
    };

    yield* errorsAgainst(beliefAt(smoothed, step), found, belief);
    if (step === 0) break;

    const prior = predict(model, beliefAt(filtered, step - 1));
    const { readings } = update(model, prior, model.measurements[step] ?? []);

    for (const { row, cross, variance, surprise } of readings.reverse()) {
      const pull = times(curvature, cross).map((value) => value / variance);
      const weight = (1 + dot(cross, pull)) / variance;

      gradient = less(gradient, (dot(cross, gradient) - surprise) / variance, row);
      curvature = curvature.map((each, i) =>
        less(less(each, at(row, i), pull), at(pull, i) - weight * at(row, i), row),
      );
    }

    gradient = times(backwards, gradient);
    curvature = backwards.map((row) => times(backwards, times(curvature, row)));
  }
}

export function verifySmoothed(
  model: Model,
  result: Estimates & { filtered: Estimates },
  contract: Contract,
): SolverCheck {
  const { filtered } = result;
  if (!fits(model, result) || !fits(model, filtered)) return WRONG_SIZE;

  const worst = [errorsOf(model, filtered), smoothingErrors(model, result, filtered)].map(largest);

  return judgeErrors(worst, contract, "the adjoint recursion");
}
