// Where a whole check would cost as much as the solve, a verifier checks an identity that every
// value of the result enters. Its points are drawn afresh, so no solver can aim at them.
import { randomInt } from "node:crypto";
import type { Contract } from "../../../plugins/sdk/index.js";
import { range } from "../vectors.js";

const PROBES = 2;

export const PROBED: Contract = {
  kind: "tolerance",
  bound: 1e-10,
  measure: "relative error at a random probe",
};

/** Whole numbers from 0 up to, and without, `count`. */
export const probesBelow = (count: number): number[] => range(PROBES).map(() => randomInt(count));

/** The Euclidean length. */
export function lengthOf(values: number[]): number {
  let peak = Number.MIN_VALUE;
  let squares = 0;

  for (let i = 0; i < values.length; i++) peak = Math.max(peak, Math.abs(values[i] ?? 0));
  for (let i = 0; i < values.length; i++) squares += ((values[i] ?? 0) / peak) ** 2;

  return peak * Math.sqrt(squares);
}
