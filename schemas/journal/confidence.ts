import { round } from "../rounding.js";

export const VERDICT_WEIGHT = 1.25;
export const CONCERN_SHARE = 0.5;
/** A contradiction stated at this or more breaks its target, and can prove it wrong. */
export const SERIOUS_STATED = 0.5;

export const SUPPORT_GAIN = 0.15;
export const CHALLENGE_COST = 0.6;
export const MIN_TRUST = 0.5;

/** Sums of stated confidence are kept as whole billionths, so they never drift. */
const TALLY_SCALE = 1e9;

export interface Tally {
  cells: number;
  /** The sum of `tallyUnits` over the cells. */
  stated: number;
  wrong: number;
}

export const NO_RECORD: Tally = { cells: 0, stated: 0, wrong: 0 };

function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function tallyUnits(stated: number): number {
  return Math.round(stated * TALLY_SCALE);
}

export function trustOf({ cells, stated, wrong }: Tally): number {
  return round(clamp((cells - wrong + 1) / (stated / TALLY_SCALE), MIN_TRUST, 1), 2);
}

export function effectiveOf(parts: {
  stated: number;
  trust: number;
  support: number;
  challenge: number;
}): number {
  const { stated, trust, support, challenge } = parts;
  const value =
    stated * trust + SUPPORT_GAIN * Math.tanh(support) - CHALLENGE_COST * Math.tanh(challenge);

  return round(clamp(value, 0, 1));
}

interface Weighed {
  status: string;
  stated: number;
  trust: number;
  effective: number;
  supporters: { kind: string }[];
  challengers: { kind: string; stated?: number }[];
}

/**
 * What a gate goes by. A challenged cell gets nothing from its peers' support, and its challengers
 * count at full trust, so no writer can talk a doubt away. A check's verdicts still count.
 */
export function gatedEffective(cell: Weighed): number {
  if (cell.status !== "active" || cell.challengers.length === 0) return cell.effective;

  const weightOf = ({ kind, stated = 0 }: Weighed["challengers"][number]): number =>
    kind === "verdict" ? VERDICT_WEIGHT : kind === "concerns" ? stated * CONCERN_SHARE : stated;

  return effectiveOf({
    ...cell,
    support: cell.supporters.filter(({ kind }) => kind === "verdict").length * VERDICT_WEIGHT,
    challenge: cell.challengers.reduce((sum, voice) => sum + weightOf(voice), 0),
  });
}
