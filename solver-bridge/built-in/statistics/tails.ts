// Tail probabilities for the verifiers, by other formulas than the solvers'.
import { specialFunctions } from "../special-functions.js";

/** Beyond this, the normal tail is too small for a number. */
const FARTHEST_Z = 37;
const [STEP, STEPS] = [1 / 16, 64];

/** The chance of a standard normal above z, as a chi-square's. */
export function normalTail(z: number): number {
  const { igamc } = specialFunctions();
  const beyond = Math.abs(z) < FARTHEST_Z ? igamc(0.5, (z * z) / 2) / 2 : 0;

  return z > 0 ? beyond : 1 - beyond;
}

/** The area under Student's curve above t ≥ 0, by the double exponential rule, not yet scaled. */
function areaAbove(t: number, freedom: number): number {
  const width = (freedom + t * t) / ((freedom + 1) * Math.max(t, 1));
  let area = 0;

  for (let step = -STEPS; step <= STEPS; step++) {
    const distance = width * Math.exp((Math.PI / 2) * Math.sinh(step * STEP));
    const logHeight = (-(freedom + 1) / 2) * Math.log1p((t + distance) ** 2 / freedom);

    area += Math.exp(logHeight) * distance * Math.cosh(step * STEP);
  }

  return area;
}

/** The chance of Student's t beyond this one, on its side. */
export function studentTail(t: number, freedom: number): number {
  return areaAbove(Math.abs(t), freedom) / areaAbove(0, freedom) / 2;
}
