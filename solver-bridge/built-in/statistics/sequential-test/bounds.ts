// The effects that two samples' evidence, added up, does not rule out.
import { range } from "../../vectors.js";
import { type Arm, LEAST_EVIDENCE, type Side } from "./evidence.js";

/** The ways in which the two may share the evidence. Each is rounded outwards, which widens a bound a little. */
const SPLITS = 128;
const ROUNDING = 1e-7;

export interface Comparison {
  baseline: Arm;
  candidate: Arm;
  relative: boolean;
}

/** With `relative`, neither can be below 0, and 0 against 0 is as far to that side as can be. */
export function effectOf(
  baseline: number,
  candidate: number,
  relative: boolean,
  side: Side,
): number {
  if (!relative) return candidate - baseline;

  const ratio = Math.max(0, candidate) / Math.max(0, baseline);

  return (Number.isNaN(ratio) ? (side > 0 ? Infinity : 0) : ratio) - 1;
}

/** For each split, the baseline's farthest value to the other side, and the evidence left for the candidate. */
function splitsOf({ baseline }: Comparison, side: Side, alpha: number) {
  const total = -Math.log(alpha);
  const step = (total - 2 * LEAST_EVIDENCE) / SPLITS;

  return range(SPLITS).flatMap((split) => {
    const spent = LEAST_EVIDENCE + split * step;
    const from = baseline.reach(total - spent, side > 0 ? -1 : 1);

    return from === undefined ? [] : [{ from, left: spent + step }];
  });
}

/** The truth is ever beyond this with a probability of at most `alpha`. */
export function boundOf(comparison: Comparison, side: Side, alpha: number): number {
  const effects = splitsOf(comparison, side, alpha).flatMap(({ from, left }) => {
    const to = comparison.candidate.reach(left, side);

    return to === undefined ? [] : side * effectOf(from, to, comparison.relative, side);
  });

  return side * Math.max(...effects);
}

/** Whether the test rules out the effects just beyond a bound, and not those just within it. */
export function isBound(bound: number, comparison: Comparison, side: Side, alpha: number): boolean {
  const { candidate, relative } = comparison;
  const splits = splitsOf(comparison, side, alpha).filter(
    ({ left }) => candidate.evidence(-side * Infinity, side) < left,
  );
  const widest = relative && side < 0 ? -1 : side * Infinity;

  const allowsAny = splits.some(({ from, left }) => {
    const isOpen = relative ? from === Infinity || (side > 0 && from <= 0) : !Number.isFinite(from);
    const end = relative && side < 0 ? 0 : side * Infinity;

    return isOpen || candidate.evidence(end, side) < left;
  });
  if (allowsAny || bound === widest) return allowsAny && bound === widest;

  const allows = (nudge: number): boolean =>
    splits.some(({ from, left }) => {
      const value = relative ? Math.max(0, from) * (1 + bound) : from + bound;
      const slack =
        (relative ? Math.abs(value) + 1e-8 * from : Math.abs(bound) + 1e-4 * Math.abs(from)) *
          ROUNDING || Number.MIN_VALUE;

      return candidate.evidence(value + side * nudge * slack, side) < left;
    });

  return allows(-1) && !allows(1);
}
