// A filter's response, as a picture.
import type { PlotPanel } from "../../../plugins/sdk/index.js";
import { indexed, panel } from "../pictures.js";
import { range } from "../vectors.js";
import { sumAt } from "./fourier/phasors.js";

const POINTS = 1024;
const FLOOR_DB = -120;

/** A numerator and a denominator, in powers of the delay. */
export type Stage = [b: number[], a: number[]];

/** The gain of stages in a row, from 0 to half the sample rate. */
export function gainPanel(stages: Stage[], sampleRate = 1, marks: number[] = []): PlotPanel {
  const decibels = (values: number[], k: number) =>
    20 * Math.log10(Math.hypot(...sumAt(values, 2 * POINTS, k)));
  const gains = range(POINTS + 1).map((k) =>
    Math.max(
      FLOOR_DB,
      stages.reduce((total, [b, a]) => total + decibels(b, k) - decibels(a, k), 0),
    ),
  );
  const series = indexed("gain", gains, { step: sampleRate / (2 * POINTS) });

  return {
    ...panel(frequencyLabel(sampleRate), "Gain (dB)", series),
    rules: marks.map((x) => ({ x })),
  };
}

export const frequencyLabel = (sampleRate: number): string =>
  sampleRate === 1
    ? "Frequency (cycles a sample)"
    : `Frequency (at a sample rate of ${sampleRate})`;

export const signalsPanel = (signal: number[], output: number[]): PlotPanel =>
  panel("Sample", "Value", indexed("signal", signal), indexed("output", output));
