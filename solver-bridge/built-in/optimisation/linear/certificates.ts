// The arithmetic that every verdict on a linear program rests on. None of it trusts HiGHS.
import { addAt, at, dot, largest, type Vector } from "../../vectors.js";
import type { Program } from "./program.js";

/** A sum counts as 0 when it is this small beside its terms. */
export const CANCELLED = 1e-9;
/** How far a result may be outside a bound. */
export const FEASIBILITY = 1e-6;
export const GAP = 1e-6;
/** A multiplier this small beside the largest is rounding. */
const NOISE = 1e-13;

/** A gap is relative to the objective, or absolute where that is below 1. */
export const scaleOf = (objective: number): number => Math.max(1, Math.abs(objective));

/** Ax, and the sum of the sizes of each row's terms. */
export function activityOf({ entries, rowLower }: Program, x: Vector) {
  const [values, sizes] = [new Float64Array(rowLower.length), new Float64Array(rowLower.length)];

  for (const [row, column, value] of entries) {
    addAt(values, row, value * at(x, column));
    addAt(sizes, row, Math.abs(value * at(x, column)));
  }

  return { values, sizes };
}

/** Px, and the sum of the sizes of each entry's terms. */
export function curvatureOf({ squares, cost }: Program, x: Vector) {
  const [values, sizes] = [new Float64Array(cost.length), new Float64Array(cost.length)];

  function add(row: number, term: number): void {
    addAt(values, row, term);
    addAt(sizes, row, Math.abs(term));
  }

  for (const [i, j, value] of squares) {
    add(i, value * at(x, j));
    if (i !== j) add(j, value * at(x, i));
  }

  return { values, sizes };
}

export function costOf(program: Program, x: Vector): number {
  return program.constant + dot(program.cost, x) + dot(curvatureOf(program, x).values, x) / 2;
}

/** The first thing that x breaks by more than `slack`, or by more than its terms' rounding. */
export function violationOf(program: Program, x: number[], slack: number): string | undefined {
  const { rowLower, rowUpper, lower, upper, integer } = program;
  const { values, sizes } = activityOf(program, x);

  const outside = (value: number, least: number, most: number, size: number): boolean =>
    !(Math.max(least - value, value - most) <= slack + 1e-12 * size);

  const column = x.findIndex((each, j) =>
    outside(each, at(lower, j), at(upper, j), Math.abs(each)),
  );
  if (column >= 0) return `variable ${column} is out of its bounds`;

  const row = values.findIndex((each, i) =>
    outside(each, at(rowLower, i), at(rowUpper, i), at(sizes, i)),
  );
  if (row >= 0) return `row ${row} is out of its bounds`;

  const fraction = integer.find((j) => !Number.isInteger(x[j]));

  return fraction === undefined ? undefined : `variable ${fraction} is not whole`;
}

/**
 * No feasible point costs less than this, whatever the multipliers y are: cost·x is
 * y·Ax + (cost − Aᵀy)·x, and the bounds limit each term. `size` is the scale of its rounding.
 */
export function costFloor(program: Program, multipliers: Vector): { floor: number; size: number } {
  const { cost, constant, entries, rowLower, rowUpper, lower, upper } = program;
  const noise = NOISE * largest(multipliers);
  let [floor, size] = [constant, 0];

  function add(term: number): void {
    floor += term;
    size += Math.abs(term);
  }

  const y = Array.from(multipliers, (value, row) => {
    const limit = at(value > 0 ? rowLower : rowUpper, row);
    if (Math.abs(value) <= noise || !Number.isFinite(limit)) return 0;

    add(value * limit);

    return value;
  });

  const reduced = Float64Array.from(cost);
  const sizes = reduced.map(Math.abs);

  for (const [row, column, value] of entries) {
    addAt(reduced, column, -value * at(y, row));
    addAt(sizes, column, Math.abs(value * at(y, row)));
  }

  for (const [column, value] of reduced.entries()) {
    const limit = at(value > 0 ? lower : upper, column);
    const cancelled = Math.abs(value) <= CANCELLED * at(sizes, column);

    if (Number.isFinite(limit) || !cancelled) add(value * limit);
  }

  return { floor, size };
}

/** Whether a feasible point can move along `ray` for ever, at a falling cost. */
export function isImprovingRay(program: Program, ray: number[]): boolean {
  const { cost, rowLower, rowUpper, lower, upper } = program;
  const { values, sizes } = activityOf(program, ray);
  const bend = curvatureOf(program, ray);
  const gains = cost.map((each, j) => -each * at(ray, j));

  const isFree = (move: number, least: number, most: number, size: number): boolean =>
    Math.abs(move) <= CANCELLED * size || !Number.isFinite(move > 0 ? most : least);

  return (
    gains.reduce((total, gain) => total + gain) > CANCELLED * largest(gains) &&
    bend.values.every((value, j) => Math.abs(value) <= CANCELLED * at(bend.sizes, j)) &&
    ray.every((move, j) => isFree(move, at(lower, j), at(upper, j), 0)) &&
    values.every((move, i) => isFree(move, at(rowLower, i), at(rowUpper, i), at(sizes, i)))
  );
}

/** The most that a feasible point saves by moving one variable alone. A true bound allows for it. */
export function savingNearby(program: Program, x: number[]): number {
  const { cost, entries, rowLower, rowUpper, lower, upper, integer } = program;
  const { values } = activityOf(program, x);
  const reaches = cost.map((each, j) => Math.abs(at(each > 0 ? lower : upper, j) - at(x, j)));

  for (const [row, column, value] of entries) {
    const rate = at(cost, column) > 0 ? -value : value;
    const room = at(rate > 0 ? rowUpper : rowLower, row) - at(values, row);

    reaches[column] = Math.min(at(reaches, column), Math.max(room / rate, 0));
  }

  for (const column of integer) reaches[column] = Math.floor(at(reaches, column));

  return largest(cost.map((each, j) => (each === 0 ? 0 : each * at(reaches, j))));
}
