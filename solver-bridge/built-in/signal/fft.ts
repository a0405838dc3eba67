import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { vector } from "../fields.js";
import { indexed, panel } from "../pictures.js";
import { at } from "../vectors.js";
import { phasors, sumAt } from "./fourier/phasors.js";
import { realTransformOf } from "./fourier/transform.js";
import { lengthOf, PROBED, probesBelow } from "./probes.js";
import { frequencyLabel } from "./response.js";

const MAX_LENGTH = 2 ** 20;

/** cot(π(m + ½)/length), for the first half of the m. The second half mirrors it. */
function cotangentsOf(length: number): Float64Array {
  const turns = phasors(length >> 1, 4 * length, 2, 1);
  for (let m = 0; 2 * m < turns.length; m++)
    turns[m] = (turns[2 * m] ?? 0) / (turns[2 * m + 1] ?? 0);

  return turns.subarray(0, length >> 1);
}

/** Σ X[k]·zᵏ, where z is half a bin past `probe`. Each sample adds a geometric series, whose sum is 1 + i·cot. */
function fromSignal(signal: number[], cotangents: Float64Array, probe: number): [number, number] {
  const { length } = signal;
  let [re, im] = [0, 0];

  for (let n = 0; n < length; n++) re += signal[n] ?? 0;

  for (let m = 0; m < cotangents.length; m++) {
    const before = signal[probe - m + (m > probe ? length : 0)] ?? 0;
    const after = signal[probe + m + 1 - (probe + m + 1 >= length ? length : 0)] ?? 0;

    im += (before - after) * (cotangents[m] ?? 0);
  }

  return [re, im];
}

export const fft = defineSolver({
  name: "fft",
  version: "1",
  summary: "A signal's discrete Fourier transform, for any length",
  contracts: ["tolerance"],
  limit: "1,048,576 samples",
  verifiedBy: "a sum over all bins, in closed form, at random points",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 2, 0, -1, 3] },
  input: () =>
    closedObject({
      signal: vector(MAX_LENGTH),
      sampleRate: z.number().positive().default(1).describe("For the plot's axis"),
    }),
  output: () =>
    z.object({
      re: z.array(z.number()).describe("Of Σ x[n]·exp(−2πi·k·n/N) for each k below N, not scaled"),
      im: z.array(z.number()),
    }),
  contract: () => PROBED,

  solve({ signal }) {
    const { length } = signal;
    const bins = realTransformOf(length)(signal);
    const re: number[] = new Array(length);
    const im: number[] = new Array(length);

    for (let k = 0; k < length; k++) {
      const isMirrored = 2 * k > length;
      const bin = 2 * (isMirrored ? length - k : k);

      re[k] = bins[bin] ?? 0;
      im[k] = isMirrored ? 0 - (bins[bin + 1] ?? 0) : (bins[bin + 1] ?? 0);
    }

    return { status: "solved", result: { re, im } };
  },

  verify({ signal }, { re, im }, contract) {
    const { length } = signal;
    if (re.length !== length || im.length !== length) return WRONG_SIZE;

    const cotangents = cotangentsOf(length);
    const scale = Math.sqrt(length) * lengthOf(signal);

    const errors = probesBelow(length).map((probe) => {
      const [a, b] = sumAt(re, 2 * length, 2 * probe + 1);
      const [c, d] = sumAt(im, 2 * length, 2 * probe + 1);
      const [wantedRe, wantedIm] = fromSignal(signal, cotangents, probe);

      return relative(Math.hypot(a - d - wantedRe, b + c - wantedIm), scale);
    });

    return judgeErrors(errors, contract, "summing the bins");
  },

  describe: ({ signal }) => `${plural(signal.length, "sample")} transformed`,

  plot({ signal: { length }, sampleRate }, { re, im }) {
    const amplitudes = re.slice(0, (length >> 1) + 1).map((value, k) => {
      const sides = k === 0 || 2 * k === length ? 1 : 2;

      return (sides * Math.hypot(value, at(im, k))) / length;
    });
    const series = indexed("amplitude", amplitudes, { step: sampleRate / length });

    return {
      title: `Spectrum of ${plural(length, "sample")}`,
      panels: [panel(frequencyLabel(sampleRate), "Amplitude", series)],
    };
  },
});
