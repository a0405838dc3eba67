// The proximal method of multipliers, with Newton's method inside. HiGHS's active set fails on some
// small and ordinary problems; this takes those, and needs neither full rank nor strict convexity.
import { addAt, at, dot, largest, range } from "../../vectors.js";
import { curvatureOf } from "../linear/certificates.js";
import type { Program } from "../linear/program.js";
import { Symmetric } from "./cholesky.js";

const ROUNDS = 60;
const NEWTON_STEPS = 50;
const HALVINGS = 50;
const MAX_PENALTY = 1e6;
const PENALTY_GROWTH = 5;
/** The pull towards the last round's point, beside a variable's own curvature. */
const PULL = 1e-7;
/** Of the penalty, on the diagonal, so that rounding cannot make Newton's matrix singular. */
const DAMPING = 1e-13;

/** A row or a variable's bounds, scaled so that its largest coefficient is 1. */
interface Limit {
  columns: number[];
  weights: number[];
  scale: number;
  lower: number;
  upper: number;
  multiplier: number;
}

function limitsOf({ cost, entries, rowLower, rowUpper, lower, upper }: Program): Limit[] {
  const rows = rowLower.map(() => ({ columns: [] as number[], weights: [] as number[] }));

  for (const [row, column, value] of entries) {
    rows[row]?.columns.push(column);
    rows[row]?.weights.push(value);
  }

  const variables = range(cost.length).map((j) => ({ columns: [j], weights: [1] }));
  const [least, most] = [rowLower.concat(lower), rowUpper.concat(upper)];

  return [...rows, ...variables].map(({ columns, weights }, i) => {
    const scale = largest(weights) || 1;
    const bounds = { lower: at(least, i) / scale, upper: at(most, i) / scale };

    return {
      columns,
      weights: weights.map((each) => each / scale),
      scale,
      ...bounds,
      multiplier: 0,
    };
  });
}

const activityOf = ({ columns, weights }: Limit, x: Float64Array): number =>
  columns.reduce((total, column, k) => total + at(weights, k) * at(x, column), 0);

/** The multiplier that the limit would get at this activity. It is 0 unless the limit binds. */
function pushOf({ lower, upper, multiplier }: Limit, activity: number, penalty: number): number {
  return (
    Math.max(multiplier + penalty * (activity - upper), 0) +
    Math.min(multiplier + penalty * (activity - lower), 0)
  );
}

/** Where a rising slope crosses 0. Newton's own step is 1. */
function stepAlong(slopeAt: (step: number) => number): number {
  let [low, high] = [0, 1];
  for (let tries = 0; tries < HALVINGS && slopeAt(high) < 0; tries++)
    [low, high] = [high, 2 * high];

  for (let halving = 0; halving < HALVINGS; halving++) {
    if (slopeAt((low + high) / 2) < 0) low = (low + high) / 2;
    else high = (low + high) / 2;
  }

  return high;
}

function minimise(program: Program, limits: Limit[], centre: Float64Array, penalty: number) {
  const pulls = centre.map(() => PULL);
  for (const [i, j, value] of program.squares) if (i === j) pulls[i] = PULL * value;

  let x = centre;

  for (let steps = 0; steps < NEWTON_STEPS; steps++) {
    const smooth = curvatureOf(program, x).values.map(
      (value, j) => value + at(program.cost, j) + at(pulls, j) * (at(x, j) - at(centre, j)),
    );
    const gradient = smooth.slice();
    const hessian = new Symmetric(x.length);
    const activities = limits.map((limit) => activityOf(limit, x));

    for (const [i, j, value] of program.squares) hessian.add(j, i, value);
    for (const [j, pull] of pulls.entries()) hessian.add(j, j, pull + DAMPING * penalty);

    for (const [index, limit] of limits.entries()) {
      const { columns, weights, lower, upper } = limit;
      const push = pushOf(limit, at(activities, index), penalty);
      if (push === 0 && lower < upper) continue;

      for (const [k, column] of columns.entries()) {
        const stiffness = penalty * at(weights, k);

        addAt(gradient, column, push * at(weights, k));
        for (let l = 0; l <= k; l++)
          hessian.add(column, columns[l] ?? 0, stiffness * Number(weights[l]));
      }
    }

    if (!hessian.factor()) break;

    const way = hessian.solve(gradient).map((value) => -value);
    const rates = limits.map((limit) => activityOf(limit, way));
    const bend = curvatureOf(program, way).values.map(
      (value, j) => value + at(pulls, j) * at(way, j),
    );
    const [slope, curvature] = [dot(smooth, way), dot(bend, way)];

    const step = stepAlong((step) =>
      limits.reduce(
        (total, limit, i) => {
          const rate = at(rates, i);

          return total + rate * pushOf(limit, at(activities, i) + step * rate, penalty);
        },
        slope + step * curvature,
      ),
    );

    x = x.map((value, j) => value + step * at(way, j));
    if (step * largest(way) <= 1e-13 * largest(x)) break;
  }

  return x;
}

/** Ever better points and duals, for a program that has an optimum and squares of about 1. */
export function* approaches(program: Program): Generator<{ x: number[]; duals: number[] }> {
  const limits = limitsOf(program);
  const rows = limits.slice(0, program.rowLower.length);
  let x: Float64Array = new Float64Array(program.cost.length);

  for (let round = 0; round < ROUNDS; round++) {
    const penalty = Math.min(PENALTY_GROWTH ** round, MAX_PENALTY);

    x = minimise(program, limits, x, penalty);
    for (const limit of limits) limit.multiplier = pushOf(limit, activityOf(limit, x), penalty);

    yield {
      x: limits
        .slice(rows.length)
        .map(({ multiplier, lower, upper }, j) =>
          multiplier === 0
            ? Math.min(Math.max(at(x, j), lower), upper)
            : multiplier > 0
              ? upper
              : lower,
        ),
      duals: rows.map(({ multiplier, scale }) => -multiplier / scale),
    };
  }
}
