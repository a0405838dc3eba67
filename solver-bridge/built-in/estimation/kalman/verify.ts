// Works each step again from the result's own previous step, by another method: the measurement
// is split into independent numbers, which are taken in one at a time, with no matrix to invert.
import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../../checks.js";
import { at, dot, sum } from "../../vectors.js";
import type { Estimates, Model } from "./model.js";

interface Belief {
  mean: number[];
  covariance: number[][];
}

const entry = (matrix: number[][], i: number, j: number): number => at(matrix[i] ?? [], j);
export const times = (matrix: number[][], vector: number[]): number[] =>
  matrix.map((row) => dot(row, vector));
export const less = (a: number[], share: number, b: number[]): number[] =>
  a.map((value, i) => value - share * at(b, i));

export function predict({ transition, processNoise }: Model, { mean, covariance }: Belief): Belief {
  return {
    mean: times(transition, mean),
    covariance: transition.map((row, i) =>
      times(transition, times(covariance, row)).map(
        (value, j) => value + entry(processNoise, i, j),
      ),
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
    const variance = dot(row, cross) + at(noise, i);
    const surprise = value - dot(row, mean);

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
  return { mean: states[step] ?? [], covariance: covariances[step] ?? [] };
}

/** A state's error counts against its size and prior deviation, and a covariance's against those. */
export function* errorsAgainst(stated: Belief, found: Belief, prior: Belief): Generator<number> {
  const deviations = prior.covariance.map((row, i) => Math.sqrt(Math.abs(at(row, i))));

  for (const [i, deviation] of deviations.entries()) {
    const scale = sum([at(found.mean, i), at(prior.mean, i), deviation].map(Math.abs));
    const spreads = deviations.map((other, j) =>
      relative(entry(stated.covariance, i, j) - entry(found.covariance, i, j), deviation * other),
    );

    yield Math.max(relative(at(stated.mean, i) - at(found.mean, i), scale), ...spreads);
  }
}

export function* errorsOf(model: Model, result: Estimates): Generator<number> {
  let previous: Belief = { mean: model.initialState, covariance: model.initialCovariance };

  for (const [step, measurement] of model.measurements.entries()) {
    const prior = predict(model, previous);

    previous = beliefAt(result, step);
    yield* errorsAgainst(previous, update(model, prior, measurement), prior);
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
    ? judgeErrors(errorsOf(model, result), contract, "sequential updates")
    : WRONG_SIZE;
}
