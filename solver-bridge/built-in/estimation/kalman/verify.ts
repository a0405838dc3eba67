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
const times = (matrix: number[][], vector: number[]): number[] =>
  matrix.map((row) => dot(row, vector));
const less = (a: number[], share: number, b: number[]): number[] =>
  a.map((value, i) => value - share * at(b, i));

function predict({ transition, processNoise }: Model, { mean, covariance }: Belief): Belief {
  return {
    mean: times(transition, mean),
    covariance: transition.map((row, i) =>
      times(transition, times(covariance, row)).map(
        (value, j) => value + entry(processNoise, i, j),
      ),
    ),
  };
}

function update(model: Model, prior: Belief, measurement: number[]): Belief {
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

    mean = less(mean, (dot(row, mean) - value) / variance, cross);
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

  return { mean, covariance };
}

/** A state's error counts against its size and prior deviation, and a covariance's against those. */
function* errorsOf(model: Model, { states, covariances }: Estimates): Generator<number> {
  let previous: Belief = { mean: model.initialState, covariance: model.initialCovariance };

  for (const [step, measurement] of model.measurements.entries()) {
    const prior = predict(model, previous);
    const { mean, covariance } = update(model, prior, measurement);
    const stated = { mean: states[step] ?? [], covariance: covariances[step] ?? [] };
    const deviations = prior.covariance.map((row, i) => Math.sqrt(Math.abs(at(row, i))));

    for (const [i, deviation] of deviations.entries()) {
      const scale = sum([at(mean, i), at(prior.mean, i), deviation].map(Math.abs));
      yield relative(at(stated.mean, i) - at(mean, i), scale);

      for (const [j, other] of deviations.entries()) {
        yield relative(entry(stated.covariance, i, j) - entry(covariance, i, j), deviation * other);
      }
    }

    previous = stated;
  }
}

export function verifyEstimates(model: Model, result: Estimates, contract: Contract): SolverCheck {
  const { states, covariances } = result;
  const fits =
    [states, covariances].every(({ length }) => length === model.measurements.length) &&
    [...states, ...covariances, ...covariances.flat()].every(
      ({ length }) => length === model.initialState.length,
    );

  return fits ? judgeErrors(errorsOf(model, result), contract, "sequential updates") : WRONG_SIZE;
}
