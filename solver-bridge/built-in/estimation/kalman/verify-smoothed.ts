// Bryson and Frazier's route: what the later measurements add to a filtered estimate is gathered
// backwards, one number at a time, as a gradient and a curvature.
import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { judgeErrors, WRONG_SIZE } from "../../checks.js";
import { at, dot, largest } from "../../vectors.js";
import { type Estimates, inRows, type Model } from "./model.js";
import { asRow, less, times, transposed } from "./rows.js";
import { beliefAt, errorAgainst, errorsOf, fits, predict, update } from "./verify.js";

function* smoothingErrors(
  model: Model,
  smoothed: Estimates,
  filtered: Estimates,
): Generator<number> {
  const backwards = transposed(model.transition);
  let gradient = asRow(model.initialState.map(() => 0));
  let curvature = gradient.map(() => gradient);

  for (let step = model.measurements.length - 1; step >= 0; step--) {
    const belief = beliefAt(filtered, step);
    const { mean, covariance } = belief;
    const found = {
      mean: less(mean, -1, times(covariance, gradient)),
      covariance: covariance.map((row) => less(row, 1, times(covariance, times(curvature, row)))),
    };

    yield errorAgainst(beliefAt(smoothed, step), found, belief);
    if (step === 0) break;

    const prior = predict(model, beliefAt(filtered, step - 1));
    const { readings } = update(model, prior, model.measurements[step] ?? []);

    for (const { row, cross, variance, surprise } of readings.reverse()) {
      const pull = asRow(times(curvature, cross).map((value) => value / variance));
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
  given: Model,
  result: Estimates & { filtered: Estimates },
  contract: Contract,
): SolverCheck {
  const model = inRows(given);
  const { filtered } = result;
  if (!fits(model, result) || !fits(model, filtered)) return WRONG_SIZE;

  const worst = [errorsOf(model, filtered), smoothingErrors(model, result, filtered)].map(largest);

  return judgeErrors(worst, contract, "the adjoint recursion");
}
