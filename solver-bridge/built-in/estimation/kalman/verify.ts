// Works each step again from the result's own previous step, by another method: the measurement
// is split into independent numbers, which are taken in one at a time, with no matrix to invert.
import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../../checks.js";
import { at } from "../../vectors.js";
import { type Estimates, inRows, type Model } from "./model.js";
import { asRow, inner, less, times } from "./rows.js";

interface Belief {
  mean: number[];
  covariance: number[][];
}

const entry = (matrix: number[][], i: number, j: number): number => matrix[i]?.[j] ?? Number.NaN;

export function predict({ transition, processNoise }: Model, { mean, covariance }: Belief): Belief {
  return {
    mean: times(transition, mean),
    covariance: transition.map((row, i) =>
      less(times(transition, times(covariance, row)), -1, processNoise[i] ?? []),
    ),
  };
}

/** The belief after a measurement, with the independent numbers that it was taken in as. */
export function update(model: Model, prior: Belief, measurement: number[]) {
  const readings = [];
  let { mean, covariance } = prior;
  let sensors = model.observation.map((row, i) => ({
    row,
    value: at(measurement, i),
    noise: model.measurementNoise[i] ?? [],
  }));

  for (let i = 0, [sensor] = sensors; sensor; i++, [sensor] = sensors) {
    const { row, value, noise } = sensor;
    const cross = times(covariance, row);
    const variance = inner(row, cross) + at(noise, i);
    const surprise = value - inner(row, mean);

    readings.push({ row, cross, variance, surprise });
    mean = less(mean, -surprise / variance, cross);
    covariance = covariance.map((each, k) => less(each, at(cross, k) / variance, cross));

    // What the other sensors' noise shares with this one's is taken out of them.
    sensors = sensors.slice(1).map((other) => {
      const share = at(other.noise, i) / at(noise, i);

      return {
        row: less(other.row, share, row),
        value: other.value - share * value,
        noise: less(other.noise, share, noise),
      };
    });
  }

  return { mean, covariance, readings };
}

export function beliefAt({ states, covariances }: Estimates, step: number): Belief {
  return { mean: asRow(states[step] ?? []), covariance: (covariances[step] ?? []).map(asRow) };
}

/** A state's error counts against its size and prior deviation, and a covariance's against those. */
export function errorAgainst(stated: Belief, found: Belief, prior: Belief): number {
  const deviations = prior.covariance.map((row, i) => Math.sqrt(Math.abs(row[i] ?? 0)));
  let worst = 0;

  for (let i = 0; i < deviations.length; i++) {
    const deviation = deviations[i] ?? 0;
    const mean = found.mean[i] ?? 0;
    const scale = Math.abs(mean) + Math.abs(prior.mean[i] ?? 0) + deviation;

    worst = Math.max(worst, relative((stated.mean[i] ?? 0) - mean, scale));

    for (let j = 0; j < deviations.length; j++) {
      const error = entry(stated.covariance, i, j) - entry(found.covariance, i, j);

      worst = Math.max(worst, relative(error, deviation * (deviations[j] ?? 0)));
    }
  }

  return worst;
}

export function* errorsOf(model: Model, result: Estimates): Generator<number> {
  let previous: Belief = { mean: model.initialState, covariance: model.initialCovariance };

  for (const [step, measurement] of model.measurements.entries()) {
    const prior = predict(model, previous);

    previous = beliefAt(result, step);
    yield errorAgainst(previous, update(model, prior, measurement), prior);
  }
}

export function fits(model: Model, { states, covariances }: Estimates): boolean {
  const isOfState = ({ length }: unknown[]): boolean => length === model.initialState.length;

  return (
    [states, covariances].every(({ length }) => length === model.measurements.length) &&
    states.every(isOfState) &&
    covariances.every((rows) => isOfState(rows) && rows.every(isOfState))
  );
}

export function verifyEstimates(model: Model, result: Estimates, contract: Contract): SolverCheck {
  return fits(model, result)
    ? judgeErrors(errorsOf(inRows(model), result), contract, "sequential updates")
    : WRONG_SIZE;
}
