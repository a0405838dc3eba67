import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, relative, WRONG_SIZE } from "../checks.js";
import { invalid, vector } from "../fields.js";
import { at, sum } from "../vectors.js";

const MAX_FREQUENCIES = 1024;

/** Reinsch's form of the recurrence, which stays accurate near 0 and half the sample rate. */
function transformAt(signal: number[], omega: number): { re: number; im: number } {
  const sign = Math.cos(omega) > 0 ? 1 : -1;
  const lambda = sign > 0 ? -4 * Math.sin(omega / 2) ** 2 : 4 * Math.cos(omega / 2) ** 2;
  let [state, change] = [0, 0];

  // From the last sample to the first, so that the phase is that of the first.
  for (let n = signal.length - 1; n >= 0; n--) {
    state = change + sign * state;
    change = lambda * state + sign * change + at(signal, n);
  }

  return { re: change - (lambda * state) / 2, im: -state * Math.sin(omega) };
}

export const goertzel = defineSolver({
  name: "goertzel",
  version: "1",
  summary: "A signal's Fourier transform at chosen frequencies",
  contracts: ["tolerance"],
  limit: "1,000,000 samples; 1,024 frequencies",
  verifiedBy: "the direct sum",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 0, -1, 0], sampleRate: 8000, frequencies: [1000, 2000] },
  input: () =>
    closedObject({
      signal: vector(),
      sampleRate: z.number().positive(),
      frequencies: vector(MAX_FREQUENCIES).describe("From 0 to the sample rate, in its unit"),
    }).transform((problem) => {
      const outside = problem.frequencies.findIndex((f) => f < 0 || f > problem.sampleRate);
      if (outside >= 0) invalid(`frequencies.${outside}`, "must be from 0 to the sample rate");

      return problem;
    }),
  output: () =>
    z.object({
      bins: z
        .array(
          z.object({
            frequency: z.number(),
            re: z.number(),
            im: z.number(),
            magnitude: z.number(),
          }),
        )
        .describe("Σ x[n]·exp(−2πi·n·frequency/sampleRate), not scaled"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-8, measure: "error relative to full scale" }),

  solve({ signal, sampleRate, frequencies }) {
    const bins = frequencies.map((frequency) => {
      const { re, im } = transformAt(signal, 2 * Math.PI * (frequency / sampleRate));

      return { frequency, re, im, magnitude: Math.hypot(re, im) };
    });

    return { status: "solved", result: { bins } };
  },

  verify({ signal, sampleRate, frequencies }, { bins }, contract) {
    if (bins.length !== frequencies.length) return WRONG_SIZE;
    if (bins.some((bin, index) => bin.frequency !== frequencies[index])) {
      return refuted("a bin is not at the frequency that was asked for");
    }

    const fullScale = sum(signal.map(Math.abs));

    const errors = bins.flatMap((bin) => {
      let [re, im] = [0, 0];

      signal.forEach((sample, n) => {
        const phase = 2 * Math.PI * ((n * (bin.frequency / sampleRate)) % 1);
        re += sample * Math.cos(phase);
        im -= sample * Math.sin(phase);
      });

      return [Math.hypot(bin.re - re, bin.im - im), bin.magnitude - Math.hypot(re, im)];
    });

    return judgeErrors(
      errors.map((error) => relative(error, fullScale)),
      contract,
      "the direct sum",
    );
  },

  describe(_, { bins }) {
    const top = bins.reduce((best, bin) => (bin.magnitude > best.magnitude ? bin : best));

    return `the strongest of ${plural(bins.length, "bin")} is at ${brief(top.frequency)}`;
  },
});
