import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { invalid } from "../fields.js";
import { indexed, panel } from "../pictures.js";
import { largest, toList } from "../vectors.js";
import { anglesOf, type Band, bandFields, demandBand } from "./bands.js";
import { phasors } from "./fourier/phasors.js";
import { gainPanel } from "./response.js";
import { windowOf, windowSchema } from "./windows.js";

const MAX_TAPS = 4096;

/** The bands that pass, each by its edges, and the frequency at which the gain is 1. In radians. */
function passbandsOf(band: Band): { passbands: [number, number][]; unity: number } {
  const [low = 0, high = 0] = anglesOf(band);

  switch (band.type) {
    case "lowpass":
      return { passbands: [[0, low]], unity: 0 };
    case "highpass":
      return { passbands: [[low, Math.PI]], unity: Math.PI };
    case "bandpass":
      return { passbands: [[low, high]], unity: (low + high) / 2 };
    case "bandstop":
      return {
        passbands: [
          [0, low],
          [high, Math.PI],
        ],
        unity: 0,
      };
  }
}

export const firDesign = defineSolver({
  name: "fir-design",
  version: "1",
  summary: "Design a filter's taps by the window method",
  contracts: ["tolerance"],
  limit: "4,096 taps",
  verifiedBy: "symmetry, the gain in the passband, and each tap's share of the ideal response",
  example: { length: 9, cutoff: 130, sampleRate: 1000 },
  input: () =>
    closedObject({
      length: z.int().min(3).max(MAX_TAPS).describe("The number of taps"),
      ...bandFields(),
      window: windowSchema().default("hamming"),
    }).transform((problem) => {
      demandBand(problem);
      if (problem.length % 2 === 0 && /highpass|bandstop/.test(problem.type)) {
        invalid("length", "must be odd, or the gain at half the sample rate is 0");
      }

      return problem;
    }),
  output: () => z.object({ taps: z.array(z.number()).describe("For `fir`") }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "relative error" }),

  solve(problem) {
    const { length } = problem;
    const { passbands, unity } = passbandsOf(problem);
    const middle = (length - 1) / 2;
    const lowpass = (edge: number, time: number): number =>
      time === 0 ? edge : Math.sin(edge * time) / time;

    const shape = windowOf(problem.window, length, length - 1).map((weight, n) =>
      passbands.reduce(
        (total, [low, high]) =>
          total + weight * (lowpass(high, n - middle) - lowpass(low, n - middle)),
        0,
      ),
    );
    const gain = shape.reduce((total, tap, n) => total + tap * Math.cos(unity * (n - middle)), 0);

    return { status: "solved", result: { taps: toList(shape.map((tap) => tap / gain)) } };
  },

  /** On one half of the taps, with each band as a lowpass that is moved to its centre. */
  verify(problem, { taps }, contract) {
    const { length } = problem;
    if (taps.length !== length) return WRONG_SIZE;

    const { passbands, unity } = passbandsOf(problem);
    const [count, middle] = [Math.ceil(length / 2), (length - 1) / 2];
    const turning = (speed: number) => phasors(count, 2 * Math.PI, -speed, speed * middle);
    const ideal = new Float64Array(count);

    for (const [low, high] of passbands) {
      const [carrier, envelope] = [turning((low + high) / 2), turning((high - low) / 2)];

      for (let n = 0; n < count; n++) {
        const height = n === middle ? (high - low) / 2 : (envelope[2 * n + 1] ?? 0) / (middle - n);

        ideal[n] = (ideal[n] ?? 0) + height * (carrier[2 * n] ?? 0);
      }
    }

    const [window, wave] = [windowOf(problem.window, count, length - 1), turning(unity)];
    const shape = ideal.map((value, n) => value * (window[n] ?? 0));
    const gain = shape.reduce(
      (total, tap, n) => total + (n === middle ? 1 : 2) * tap * (wave[2 * n] ?? 0),
      0,
    );
    const worst = taps.reduce(
      (most, tap, n) =>
        Math.max(most, Math.abs(tap * gain - (shape[Math.min(n, length - 1 - n)] ?? 0))),
      0,
    );

    return judgeErrors([relative(worst, largest(shape))], contract, "the modulated lowpass");
  },

  describe: ({ type, length }) => `a ${type} of ${plural(length, "tap")}`,

  plot: ({ type, cutoff, sampleRate }, { taps }) => ({
    title: `A ${type} of ${plural(taps.length, "tap")}`,
    panels: [
      gainPanel([[taps, [1]]], sampleRate, cutoff),
      panel("Tap", "Weight", indexed("taps", taps, { style: "points" })),
    ],
  }),
});
