import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, relative, WRONG_SIZE } from "../checks.js";
import { demandAtMost, invalid, vector } from "../fields.js";
import { panel } from "../pictures.js";
import { at, dot, largest, range, toList } from "../vectors.js";
import { sumAt } from "./fourier/phasors.js";
import { realTransformOf } from "./fourier/transform.js";
import { PROBED, probesBelow } from "./probes.js";
import { frequencyLabel } from "./response.js";
import { windowOf, windowSchema } from "./windows.js";

const MAX_WORK = 100_000_000;
/** A plot shows no density below this share of the peak. */
const PLOTTED_RANGE = 1e-14;

const problemSchema = () =>
  closedObject({
    signal: vector(),
    sampleRate: z.number().positive().default(1),
    segmentLength: z.int().min(2).default(256).describe("A shorter signal is one segment"),
    overlap: z.int().min(0).optional().describe("In samples. Default: half a segment"),
    window: windowSchema().default("hann"),
  }).transform((problem) => {
    const { length } = problem.signal;
    const segmentLength = Math.min(problem.segmentLength, length);
    const { overlap = segmentLength >> 1 } = problem;

    if (length < 2) invalid("signal", "needs at least 2 samples");
    if (overlap >= segmentLength)
      invalid("overlap", `must be less than a segment, ${segmentLength}`);

    const segments = Math.floor((length - overlap) / (segmentLength - overlap));
    demandAtMost(segments * segmentLength, MAX_WORK, "Segments × their length");

    return { ...problem, segmentLength, overlap };
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

/** Visits each segment, less its mean and in the window. Gives what turns their total power into a density. */
function eachSegment(problem: Problem, visit: (segment: Float64Array) => void): number {
  const { signal, segmentLength: length, overlap, sampleRate } = problem;
  const window = windowOf(problem.window, length, length);
  const segment = new Float64Array(length);
  let count = 0;

  for (let start = 0; start + length <= signal.length; start += length - overlap, count++) {
    let total = 0;
    for (let n = 0; n < length; n++) total += signal[start + n] ?? 0;
    for (let n = 0; n < length; n++)
      segment[n] = ((signal[start + n] ?? 0) - total / length) * (window[n] ?? 0);

    visit(segment);
  }

  return 1 / (count * sampleRate * dot(window, window));
}

function circularProduct(values: Float64Array, lag: number): number {
  let total = 0;

  for (let n = 0; n < values.length; n++) {
    total += (values[n] ?? 0) * (values[n < lag ? n - lag + values.length : n - lag] ?? 0);
  }

  return total;
}

const frequenciesOf = ({ segmentLength, sampleRate }: Problem): number[] =>
  range((segmentLength >> 1) + 1).map((k) => (k / segmentLength) * sampleRate);

export const welchPsd = defineSolver({
  name: "welch-psd",
  version: "1",
  summary: "A signal's power spectral density, averaged over segments",
  contracts: ["tolerance"],
  limit: "1,000,000 samples; 10⁸ in all segments together",
  verifiedBy: "the segments' power, and their autocorrelation at random lags",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 3, 0, -2, 2, 4, -1, -3, 1, 2], sampleRate: 100, segmentLength: 4 },
  input: problemSchema,
  output: () =>
    z.object({
      frequencies: z.array(z.number()),
      density: z.array(z.number().min(0)).describe("One-sided, with each segment's mean taken out"),
    }),
  contract: () => PROBED,

  solve(problem) {
    const frequencies = frequenciesOf(problem);
    const transform = realTransformOf(problem.segmentLength);
    const power = new Float64Array(frequencies.length);

    const scale = eachSegment(problem, (segment) => {
      const bins = transform(segment);

      for (let k = 0; k < power.length; k++)
        power[k] = (power[k] ?? 0) + (bins[2 * k] ?? 0) ** 2 + (bins[2 * k + 1] ?? 0) ** 2;
    });
    const density = power.map(
      (each, k) => each * scale * (k === 0 || 2 * k === problem.segmentLength ? 1 : 2),
    );

    return { status: "solved", result: { frequencies, density: toList(density) } };
  },

  /** By Wiener and Khinchin, the density is the transform of the autocorrelation. */
  verify(problem, { frequencies, density }, contract) {
    const { segmentLength: length } = problem;
    const wanted = frequenciesOf(problem);
    if (frequencies.length !== wanted.length || density.length !== wanted.length) return WRONG_SIZE;
    if (wanted.some((each, k) => !(Math.abs(each - at(frequencies, k)) <= 1e-14 * each))) {
      return refuted("a frequency is not that of its bin");
    }

    const lags = [0, ...probesBelow(length)].map((lag) => ({ lag, total: 0 }));
    const scale =
      length *
      eachSegment(problem, (segment) => {
        for (const each of lags) each.total += circularProduct(segment, each.lag);
      });
    const power = scale * (lags[0]?.total ?? 0);
    const errors = lags.map(({ lag, total }) =>
      relative(sumAt(density, length, lag)[0] - scale * total, power),
    );

    return judgeErrors(errors, contract, "the autocorrelation");
  },

  describe: (_, { frequencies, density }) =>
    `the density peaks at ${brief(at(frequencies, density.indexOf(largest(density))))}`,

  plot({ sampleRate }, { frequencies, density }) {
    const floor = PLOTTED_RANGE * largest(density);
    const series = {
      name: "density",
      x: frequencies,
      y: density.map((each) => Math.max(floor, each)),
    };
    const y = { label: "Power per unit of frequency", logarithmic: true };

    return {
      title: "Power spectral density",
      panels: [{ ...panel(frequencyLabel(sampleRate), "", series), y }],
    };
  },
});
