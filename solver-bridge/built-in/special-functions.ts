import { createRequire } from "node:module";
import { lazy } from "../../plugins/sdk/index.js";

/** The package does not export its own types. */
interface Cephes {
  /** The standard normal distribution function, and its inverse. */
  ndtr(z: number): number;
  ndtri(probability: number): number;
  /** The regularised incomplete beta function, and the complement of the gamma's. */
  incbet(a: number, b: number, x: number): number;
  igamc(a: number, x: number): number;
  /** The tail of Kolmogorov's distribution. */
  kolmogorov(x: number): number;
}

/** Cephes, which SciPy's distributions also stand on. */
export const specialFunctions = lazy((): Cephes => createRequire(import.meta.url)("cephes"));
