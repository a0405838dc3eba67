import { summed } from "../../fields.js";
import { at } from "../../vectors.js";

/** `[i, j, weight]` adds `weight · x[i] · x[j]`. */
export type Term = [number, number, number];

/** A sum of terms to minimise, over `size` variables that are each 0 or 1. */
export interface Qubo {
  size: number;
  terms: Term[];
}

/** The two values of a variable. With them, a term on the diagonal is linear in its variable. */
export type Values = readonly [low: number, high: number];

export const BITS: Values = [0, 1];
export const SPINS: Values = [-1, 1];

export function energyOf(terms: Term[], x: ArrayLike<number>): number {
  let energy = 0;

  for (const term of terms) {
    energy += term[2] * at(x, term[0]) * (term[0] === term[1] ? 1 : at(x, term[1]));
  }

  return energy;
}

/** One term for each pair, with i ≤ j, in order and without zeros. */
export function merged(terms: Term[]): Term[] {
  return summed(terms.map(([i, j, weight]) => [Math.min(i, j), Math.max(i, j), weight]));
}

/** The same from a square matrix, of which both triangles count, with `linear` on its diagonal. */
export function termsOf(matrix: number[][], linear: number[] = []): Term[] {
  const terms: Term[] = [];

  for (const [i, row] of matrix.entries()) {
    for (let j = i; j < row.length; j++) {
      const weight = at(row, j) + ((i === j ? linear[i] : matrix[j]?.[i]) ?? 0);
      if (weight !== 0) terms.push([i, j, weight]);
    }
  }

  return terms;
}
