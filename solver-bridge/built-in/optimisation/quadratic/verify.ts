import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { brief, refuted, unverifiable, verified, WRONG_SIZE, within } from "../../checks.js";
import { addAt, at, range, sum } from "../../vectors.js";
import { energyOf, type Qubo, type Values } from "./qubo.js";

/** How closely a result must state its energy. */
const DIGITS = 1e-9;

/** Splits the variables in two. Each setting of one half leaves the other half linear terms. */
function leastEnergy({ size, terms }: Qubo, [low, high]: Values): number {
  const half = size >> 1;
  const setting = (bits: number): number[] =>
    range(size).map((i) => (bits & (1 << i) ? high : low));

  const first = terms.filter(([, j]) => j < half);
  const second = terms.filter(([i]) => i >= half);
  const across = terms.filter(([i, j]) => i < half && j >= half);
  const own = range(1 << (size - half)).map((bits) => energyOf(second, setting(bits << half)));

  const rest = new Float64Array(own.length);
  let least = Number.POSITIVE_INFINITY;

  for (const x of range(1 << half).map(setting)) {
    const fields = new Float64Array(size - half);
    for (const [i, j, weight] of across) addAt(fields, j - half, weight * at(x, i));

    rest[0] = energyOf(first, x) + low * sum(fields);

    for (let bits = 0; bits < own.length; bits++) {
      const top = 31 - Math.clz32(bits);
      if (bits > 0) rest[bits] = at(rest, bits ^ (1 << top)) + (high - low) * at(fields, top);

      least = Math.min(least, at(rest, bits) + at(own, bits));
    }
  }

  return least;
}

export function verifyAssignment(
  model: Qubo,
  values: Values,
  { x, energy }: { x: number[]; energy: number },
  contract: Contract,
): SolverCheck {
  const { size, terms } = model;
  if (x.length !== size) return WRONG_SIZE;
  if (!x.every((value) => values.includes(value))) {
    return refuted(`a variable is neither ${values.join(" nor ")}`);
  }

  const actual = energyOf(terms, x);
  const magnitude = terms.reduce((total, term) => total + Math.abs(term[2]), 0);
  const rounding = (terms.length + 4 * size) * Number.EPSILON * magnitude;
  if (!Number.isFinite(rounding)) return unverifiable("the weights are too large to add up");

  if (!within(energy, actual, rounding + DIGITS * Math.abs(actual))) {
    return refuted(`the assignment has energy ${brief(actual)}, not ${brief(energy)}`);
  }

  if (contract.kind !== "exact") return verified("the assignment has the stated energy");

  const least = leastEnergy(model, values);

  return actual <= least + rounding
    ? verified("no assignment has a lower energy")
    : refuted(`an assignment of energy ${brief(least)} exists`);
}
