import type { Contract, SolverCheck } from "../../plugins/sdk/index.js";
import { largest } from "./vectors.js";

export const verified = (detail: string): SolverCheck => ({ verdict: "verified", detail });

export const refuted = (detail: string): SolverCheck => ({ verdict: "refuted", detail });

/** False if either is NaN, so that a check fails closed. */
export function within(a: number, b: number, tolerance: number): boolean {
  return Math.abs(a - b) <= tolerance;
}

/** A number for a sentence. */
export function brief(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

export const partial = (detail: string): SolverCheck => ({ verdict: "partial", detail });

export const unverifiable = (detail: string): SolverCheck => ({ verdict: "unverifiable", detail });

/** An error as a share of its scale. Below the smallest normal number, no digit is reliable. */
export function relative(error: number, scale: number): number {
  return Number.isFinite(scale) ? Math.abs(error) / Math.max(scale, 1e-290) : Number.NaN;
}

/** The verdict on the worst of a result's errors, each in the contract's measure. */
export function judgeErrors(errors: Iterable<number>, contract: Contract, by: string): SolverCheck {
  if (contract.kind !== "tolerance") return unverifiable("the contract names no bound");

  const worst = largest(errors);
  if (Number.isNaN(worst)) return unverifiable("the numbers are too large to check");

  const finding = `by ${by}, the ${contract.measure} is ${Number(worst.toPrecision(2))}`;

  return worst <= contract.bound ? verified(finding) : refuted(finding);
}

export const WRONG_SIZE = refuted("the result is not of the problem's size");
