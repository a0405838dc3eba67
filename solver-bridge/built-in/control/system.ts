// The fields that describe a linear system and its costs.
import { Matrix } from "ml-matrix";
import * as z from "zod";
import { brief } from "../checks.js";
import { demandShape, denseMatrix, invalid, vector } from "../fields.js";
import { largest } from "../vectors.js";
import {
  asymmetryOf,
  type Complex,
  eigenvalues,
  type Rows,
  rowsOf,
  symmetrised,
} from "./matrices.js";

/** How far a weight may be from symmetric, or an eigenvalue of it below 0, beside its size. */
const ROUNDING = 1e-10;
const MAX_COEFFICIENTS = 21;

export const weightField = (max: number) => z.union([z.number(), denseMatrix(max)]);

export const discreteField = () =>
  z.boolean().default(false).describe("x steps to Ax + Bu, in place of changing at that rate");

export const polynomialField = () => vector(MAX_COEFFICIENTS);

export function modeInWords({ re, im }: Complex): string {
  return im === 0 ? brief(re) : `${brief(re)} ± ${brief(Math.abs(im))}i`;
}

export function sizesOf({ A, B }: { A: Rows; B: Rows }): { states: number; inputs: number } {
  return { states: A.length, inputs: B[0]?.length ?? 0 };
}

export function demandSystem(system: { A: Rows; B: Rows }): ReturnType<typeof sizesOf> {
  const { states, inputs } = sizesOf(system);

  demandShape("A", system.A, states, states);
  demandShape("B", system.B, states, inputs);

  return { states, inputs };
}

/** A symmetric matrix, for which a number stands on the diagonal. */
export function symmetricOf(field: string, given: number | Rows, size: number): Rows {
  if (typeof given === "number") return rowsOf(Matrix.eye(size, size, given));

  demandShape(field, given, size, size);
  if (asymmetryOf(new Matrix(given)) > ROUNDING) invalid(field, "is not symmetric");

  return rowsOf(symmetrised(new Matrix(given)));
}

export function weightOf(
  field: string,
  given: number | Rows,
  size: number,
  needed: "definite" | "semidefinite",
): Rows {
  const weight = symmetricOf(field, given, size);
  // With a unit diagonal, the units of the variables do not matter.
  const roots = new Matrix(weight).diag().map((value) => Math.sqrt(Math.abs(value)) || 1);
  const values = eigenvalues(new Matrix(weight).divRowVector(roots).divColumnVector(roots));
  const least = Math.min(...values.map(({ re }) => re));

  if (!(least >= -ROUNDING)) invalid(field, `is not positive ${needed}`);
  if (needed === "definite" && least <= size * Number.EPSILON) invalid(field, "is singular");

  return weight;
}

/** From the highest power, without leading zeros. */
export function polynomialOf(field: string, coefficients: number[]): number[] {
  if (largest(coefficients) === 0) invalid(field, "is all zeros");

  return coefficients.slice(coefficients.findIndex((value) => value !== 0));
}
