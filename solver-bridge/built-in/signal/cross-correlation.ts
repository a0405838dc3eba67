import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { judgeErrors, refuted, relative, WRONG_SIZE } from "../checks.js";
import { vector } from "../fields.js";
import { indexed, panel } from "../pictures.js";
import { toList } from "../vectors.js";
import { sumAt } from "./fourier/phasors.js";
import { inverseOf, multiply, quickLength, realTransformOf } from "./fourier/transform.js";
import { lengthOf, PROBED, probesBelow } from "./probes.js";

/** Up to this product of the lengths the sums are direct, and so exact for whole numbers. */
const MOST_DIRECT = 1_000_000;
/** The points on the unit circle that a probe is drawn from. */
const POINTS = 2 ** 30;

function convolve(a: number[], b: number[]): Float64Array {
  const length = a.length + b.length - 1;

  if (a.length * b.length > MOST_DIRECT) {
    const padded = quickLength(length);
    const transform = realTransformOf(padded);
    const bins = transform(a);

    return inverseOf(multiply(bins, bins, transform(b)), padded).subarray(0, length);
  }

  const sums = new Float64Array(length);

  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++) sums[i + j] = (sums[i + j] ?? 0) + (a[i] ?? 0) * (b[j] ?? 0);
  }

  return sums;
}

const peakOf = (values: number[]): number =>
  values.reduce((best, value, i) => (value > (values[best] ?? 0) ? i : best), 0);

export const crossCorrelation = defineSolver({
  name: "cross-correlation",
  version: "1",
  summary: "Correlate two signals at every lag, and find the delay between them",
  contracts: ["tolerance"],
  limit: "1,000,000 samples in each signal",
  verifiedBy: "the product of the signals' polynomials at random points",
  csv: { field: "a", last: "b", shape: "samples" },
  example: { a: [0, 0, 1, 3, 2], b: [1, 3, 2] },
  input: () => closedObject({ a: vector(), b: vector() }),
  output: () =>
    z.object({
      peakLag: z.int().describe("The lag of the greatest value: by how much a comes after b"),
      firstLag: z.int().describe("The lag of the first value"),
      correlation: z.array(z.number()).describe("Σ a[n + lag]·b[n], neither centred nor scaled"),
    }),
  contract: () => PROBED,

  solve({ a, b }) {
    const correlation = toList(convolve(a, b.toReversed()));
    const firstLag = 1 - b.length;

    return {
      status: "solved",
      result: { peakLag: firstLag + peakOf(correlation), firstLag, correlation },
    };
  },

  verify({ a, b }, { correlation, firstLag, peakLag }, contract) {
    if (correlation.length !== a.length + b.length - 1 || firstLag !== 1 - b.length)
      return WRONG_SIZE;

    const peak = correlation[peakLag - firstLag];
    if (peak === undefined || correlation.some((value) => value > peak))
      return refuted("the peak is at another lag");

    const reversed = b.toReversed();
    const scale = lengthOf(a) * lengthOf(b) * Math.sqrt(correlation.length);

    const errors = probesBelow(POINTS).map((probe) => {
      const [[aRe, aIm], [bRe, bIm]] = [sumAt(a, POINTS, probe), sumAt(reversed, POINTS, probe)];
      const [re, im] = sumAt(correlation, POINTS, probe);

      return relative(Math.hypot(aRe * bRe - aIm * bIm - re, aRe * bIm + aIm * bRe - im), scale);
    });

    return judgeErrors(errors, contract, "multiplying polynomials");
  },

  describe: (_, { peakLag }) => `the peak is at a lag of ${peakLag}`,

  plot: (_, { correlation, firstLag, peakLag }) => ({
    title: `Cross-correlation: the peak is at a lag of ${peakLag}`,
    panels: [
      {
        ...panel("Lag", "Correlation", indexed("correlation", correlation, { first: firstLag })),
        rules: [{ x: peakLag }],
      },
    ],
  }),
});
