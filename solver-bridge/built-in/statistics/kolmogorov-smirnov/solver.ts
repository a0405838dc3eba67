import { defineSolver } from "../../../../plugins/sdk/index.js";
import { specialFunctions } from "../../special-functions.js";
import { ascending, range, sum } from "../../vectors.js";
import {
  judgeOutcome,
  outcomeSchema,
  type Samples,
  samplesSchema,
  TEST_OF_SAMPLES,
} from "../two-samples.js";
import { type Band, massLost, shareOfPaths } from "./lattice.js";

/** Up to this product of the sizes, the p-value is exact for samples without ties. */
const MOST_FOR_EXACT = 1e8;
const TERMS = range(8).map((k) => k + 1);

/** How far the first sample's distribution function rises above the second's, times both sizes. */
type Lead = (first: Float64Array, second: Float64Array) => number;

const leadAtEveryValue: Lead = (first, second) => {
  let [most, i, j] = [0, 0, 0];

  while (i < first.length && j < second.length) {
    const value = Math.min(first[i] ?? 0, second[j] ?? 0);

    while (first[i] === value) i++;
    while (second[j] === value) j++;
    most = Math.max(most, i * second.length - j * first.length);
  }

  return most;
};

/** The lead is greatest just before one of the second sample's values. */
const leadBeforeSteps: Lead = (first, second) => {
  let [most, i] = [0, 0];

  for (let j = 0; j < second.length; j++) {
    while (i < first.length && (first[i] ?? 0) < (second[j] ?? 0)) i++;
    most = Math.max(most, i * second.length - j * first.length);
  }

  return most;
};

/** The tail of Kolmogorov's distribution, from whichever of its two series is short. */
function thetaSeries(x: number): number {
  if (x > 1) return 2 * sum(TERMS.map((k) => (-1) ** (k - 1) * Math.exp(-2 * (k * x) ** 2)));

  const terms = TERMS.map((k) => Math.exp(-(((2 * k - 1) * Math.PI) ** 2) / (8 * x * x)));

  return 1 - (Math.sqrt(2 * Math.PI) / x) * sum(terms);
}

function test(
  { a, b, alternative }: Samples,
  by: { lead: Lead; leaving(band: Band): number; limit(x: number): number },
) {
  const [first, second] = [ascending(a), ascending(b)];
  const [n, m] = [a.length, b.length];
  const gap = Math.max(
    alternative === "less" ? 0 : by.lead(first, second),
    alternative === "greater" ? 0 : by.lead(second, first),
  );
  const statistic = gap / (n * m);
  const size = (n * m) / (n + m);

  function chance(): number {
    if (gap === 0) return 1;

    if (n * m <= MOST_FOR_EXACT) {
      return by.leaving({ n, m, above: gap, below: alternative === "two-sided" ? gap : Infinity });
    }

    if (alternative === "two-sided") {
      // Kolmogorov's limit, with Vrbik's correction for the size.
      const whole = Math.round(size);
      const x = statistic * Math.sqrt(whole);

      return by.limit(Math.max(0.1, x + 1 / (6 * Math.sqrt(whole)) + (x - 1) / (4 * whole)));
    }

    // Hodges's approximation.
    const x = statistic * Math.sqrt(size);

    return Math.exp(
      -2 * x * x - (2 * x * (n + m + Math.min(n, m))) / Math.sqrt(n * m * (n + m)) / 3,
    );
  }

  return { statistic, pValue: Math.min(1, chance()) };
}

export const kolmogorovSmirnov = defineSolver({
  ...TEST_OF_SAMPLES,
  name: "kolmogorov-smirnov",
  summary: "Test whether two samples come from one distribution",
  verifiedBy: "the gap at one sample's steps, and a random walk or a series for the tail",
  example: { a: [0.6, 1.1, 1.4, 2.3, 3.9], b: [1.8, 2.9, 4.4, 5.2] },
  input: () =>
    samplesSchema("how a's distribution function lies to b's, so `less` is for greater values"),
  output: () => outcomeSchema("D: the greatest gap between the distribution functions"),

  solve(problem) {
    const { kolmogorov } = specialFunctions();

    return {
      status: "solved",
      result: test(problem, { lead: leadAtEveryValue, leaving: shareOfPaths, limit: kolmogorov }),
    };
  },

  verify(problem, result, contract) {
    const found = test(problem, { lead: leadBeforeSteps, leaving: massLost, limit: thetaSeries });

    return judgeOutcome(result, { ...found, unit: 0 }, contract, "the gap at each step");
  },
});
