// What the tests of two samples have in common.
import * as z from "zod";
import {
  type Contract,
  closedObject,
  type Plot,
  type PlotSeries,
  type SolverCheck,
} from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, relative } from "../checks.js";
import { vector } from "../fields.js";
import { panel } from "../pictures.js";
import { ascending } from "../vectors.js";

/** Below this, no digit of a p-value is promised. */
const SMALLEST_P = 1e-100;

export const alternativeSchema = (meaning: string) =>
  z
    .enum(["two-sided", "less", "greater"])
    .default("two-sided")
    .describe(`two-sided, less or greater: ${meaning}`);

export type Alternative = z.output<ReturnType<typeof alternativeSchema>>;

export const samplesSchema = (meaning: string) =>
  closedObject({ a: vector(), b: vector(), alternative: alternativeSchema(meaning) });

export type Samples = z.output<ReturnType<typeof samplesSchema>>;

export interface Outcome {
  statistic: number;
  pValue: number;
}

export const outcomeSchema = (statistic: string) =>
  z.object({ statistic: z.number().describe(statistic), pValue: z.number().min(0).max(1) });

export const TEST = {
  version: "1",
  contracts: ["tolerance"],
  contract: (): Contract => ({ kind: "tolerance", bound: 1e-6, measure: "relative error" }),
} as const;

export const TEST_OF_SAMPLES = {
  ...TEST,
  csv: { field: "a", last: "b", shape: "samples" },
  limit: "1,000,000 values in each sample",
  describe: (_: Samples, { pValue }: Outcome) => `p = ${brief(pValue)}`,
  plot: ({ a, b }: Samples, { pValue }: Outcome) =>
    samplesPlot(`Two samples: p = ${brief(pValue)}`, { a, b }),
} as const;

/** From the chance of a statistic so high, and of one so low. */
export function pValueOf(alternative: Alternative, high: number, low: number): number {
  const chances = { greater: high, less: low, "two-sided": 2 * Math.min(high, low) };

  return Math.min(1, chances[alternative]);
}

/** For a statistic that is symmetric about 0, from the chance of one beyond it on its own side. */
export function symmetricP(alternative: Alternative, statistic: number, tail: number): number {
  return statistic > 0
    ? pValueOf(alternative, tail, 1 - tail)
    : pValueOf(alternative, 1 - tail, tail);
}

/** A statistic's error counts against its size, or against `unit` where that is more. */
export function judgeOutcome(
  stated: Outcome,
  found: Outcome & { unit: number },
  contract: Contract,
  by: string,
): SolverCheck {
  const errors = [
    relative(stated.statistic - found.statistic, Math.max(found.unit, Math.abs(found.statistic))),
    relative(stated.pValue - found.pValue, Math.max(found.pValue, SMALLEST_P)),
  ];

  return judgeErrors(errors, contract, by);
}

function cumulative([name, values]: [string, number[]]): PlotSeries {
  const sorted = ascending(values);
  const x = Float64Array.from(
    { length: sorted.length + 1 },
    (_, i) => sorted[Math.max(0, i - 1)] ?? 0,
  );

  return {
    name: `${name} (${sorted.length})`,
    style: "steps",
    x,
    y: x.map((_, i) => i / sorted.length),
  };
}

export function samplesPlot(title: string, samples: Record<string, number[]>): Plot {
  const series = Object.entries(samples).map(cumulative);
  const ends = series.flatMap(({ x }) => [x[0] ?? 0, x[x.length - 1] ?? 0]);
  const logarithmic = Math.min(...ends) > 0 && Math.max(...ends) > 100 * Math.min(...ends);

  return {
    title,
    panels: [{ ...panel("", "Share at or below", ...series), x: { label: "Value", logarithmic } }],
  };
}
