// Works each step again from the result's own previous step, by another method: the measurement
// is split into independent numbers, which are taken in one at a time, with no matrix to invert.
import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../../checks.js";
import { at } from "../../vectors.js";
import { type Estimates, inRows, type Model } from "./model.js";
import { asRow, inner, isNear, less, times } from "./rows.js";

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

    const shares = sensors.slice(1).map((other) => at(other.noise, i) / at(noise, i));

    readings.push({ row, cross, variance, surprise, shares });
    mean = less(mean, -surprise / variance, cross);
    covariance = covariance.map((each, k) => less(each, at(cross, k) / variance, cross));

    // What the other sensors' noise shares with this one's is taken out of them.
    sensors = sensors.slice(1).map((other, k) => {
      const share = at(shares, k);

      return {
        row: less(other.row, share, row),
        value: other.value - share * value,
        noise: less(other.noise, share, noise),
      };
    });
  }

  return { mean, covariance, readings };
}

type Readings = ReturnType<typeof update>["readings"];

/** The mean after another measurement, with the covariance that gave these readings. */
function takeIn(readings: Readings, prior: number[], measurement: number[]): number[] {
  const values = asRow(measurement);
  let mean = prior;

  for (const [i, { row, cross, variance, shares }] of readings.entries()) {
    const value = values[i] ?? 0;

    mean = less(mean, (inner(row, mean) - value) / variance, cross);
    for (let k = 0; k < shares.length; k++)
      values[i + 1 + k] = (values[i + 1 + k] ?? 0) - (shares[k] ?? 0) * value;
  }

  return mean;
}

export function beliefAt({ states, covariances }: Estimates, step: number): Belief {
  return { mean: asRow(states[step] ?? []), covariance: (covariances[step] ?? []).map(asRow) };
}

function deviationsOf({ covariance }: Belief): number[] {
  return asRow(covariance.map((row, i) => Math.sqrt(Math.abs(row[i] ?? 0))));
}

/** A state's error counts against its size and its prior deviation. */
function meanError(
  stated: number[],
  found: number[],
  prior: number[],
  deviations: number[],
): number {
  let worst = 0;

  for (let i = 0; i < deviations.length; i++) {
    const mean = found[i] ?? 0;
    const scale = Math.abs(mean) + Math.abs(prior[i] ?? 0) + (deviations[i] ?? 0);

    worst = Math.max(worst, relative((stated[i] ?? 0) - mean, scale));
  }

  return worst;
}

/** A covariance's error counts against the prior deviations. */
export function errorAgainst(stated: Belief, found: Belief, prior: Belief): number {
  const deviations = deviationsOf(prior);
  let worst = meanError(stated.mean, found.mean, prior.mean, deviations);

  for (let i = 0; i < deviations.length; i++) {
    for (let j = 0; j < deviations.length; j++) {
      const error = entry(stated.covariance, i, j) - entry(found.covariance, i, j);

      worst = Math.max(worst, relative(error, (deviations[i] ?? 0) * (deviations[j] ?? 0)));
    }
  }

  return worst;
}

export function* errorsOf(model: Model, result: Estimates): Generator<number> {
  let previous: Belief = { mean: model.initialState, covariance: model.initialCovariance };

  /** The last step, if it left the covariance as it was. Only the mean of one like it is news. */
  let steady: { deviations: number[]; readings: Readings } | undefined;

  for (const [step, measurement] of model.measurements.entries()) {
    const { covariance } = previous;
    const stays = isNear(result.covariances[step] ?? [], covariance, 0);

    if (steady && stays) {
      const prior = times(model.transition, previous.mean);
      const found = takeIn(steady.readings, prior, measurement);

      previous = { mean: asRow(result.states[step] ?? []), covariance };
      yield meanError(previous.mean, found, prior, steady.deviations);
    } else {
      const prior = predict(model, previous);
      const found = update(model, prior, measurement);

      steady = stays ? { deviations: deviationsOf(prior), readings: found.readings } : undefined;
      previous = beliefAt(result, step);
      yield errorAgainst(previous, found, prior);
    }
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
