import { defineSolver } from "../../../plugins/sdk/index.js";
import { refuted } from "../checks.js";
import { specialFunctions } from "../special-functions.js";
import { ascending, sum } from "../vectors.js";
import { normalTail } from "./tails.js";
import {
  type Alternative,
  judgeOutcome,
  outcomeSchema,
  pValueOf,
  type Samples,
  samplesSchema,
  TEST_OF_SAMPLES,
} from "./two-samples.js";

/** With a sample this small and no ties, the p-value is exact, as in SciPy. */
const MOST_FOR_EXACT = 8;

interface Ranking {
  u: number;
  /** The sum of t³ − t over the groups of t equal values. */
  ties: number;
}

interface Distribution {
  /** The number of ways to interleave the samples with a U of at most `u`. */
  ways(u: number, small: number, large: number): number;
  normalTail(z: number): number;
}

function byRanks({ a, b }: Samples): Ranking {
  const [pooled, own] = [ascending(a.concat(b)), ascending(a)];
  let [ranks, ties, next] = [0, 0, 0];

  for (let start = 0, end = 0; start < pooled.length; start = end) {
    while (end < pooled.length && pooled[end] === pooled[start]) end++;
    for (; next < own.length && own[next] === pooled[start]; next++) ranks += (start + end + 1) / 2;
    ties += (end - start) ** 3 - (end - start);
  }

  return { u: ranks - (a.length * (a.length + 1)) / 2, ties };
}

function byPairs({ a, b }: Samples): Ranking {
  const [first, second] = [ascending(a), ascending(b)];
  let [u, ties, i, j] = [0, 0, 0, 0];

  while (i < first.length || j < second.length) {
    const value = Math.min(first[i] ?? Infinity, second[j] ?? Infinity);
    const [fromI, fromJ] = [i, j];

    while (first[i] === value) i++;
    while (second[j] === value) j++;

    const equal = i - fromI + j - fromJ;
    u += ((i - fromI) * (fromJ + j)) / 2;
    ties += (equal - 1) * equal * (equal + 1);
  }

  return { u, ties };
}

/** Divides a power series by 1 − xᵏ. */
function accumulate(series: Float64Array, k: number): void {
  for (let i = k; i < series.length; i++) series[i] = (series[i] ?? 0) + (series[i - k] ?? 0);
}

/** Multiplies out the Gaussian binomial coefficient, a factor at a time. */
function waysByProduct(u: number, small: number, large: number): number {
  const series = new Float64Array(u + 1).fill(1, 0, 1);

  for (let k = 1; k <= small; k++) {
    accumulate(series, k);
    for (let i = u; i >= large + k; i--)
      series[i] = (series[i] ?? 0) - (series[i - large - k] ?? 0);
  }

  return sum(series);
}

/** Counts the partitions into so many parts, less those with a part that is too large. */
function waysByExclusion(u: number, small: number, large: number): number {
  const partitions = new Float64Array(u + 1).fill(1);
  for (let k = 1; k <= small; k++) accumulate(partitions, k);

  function within(total: number, k: number): number {
    if (total < 0) return 0;

    return k === 0
      ? (partitions[total] ?? 0)
      : within(total, k - 1) - within(total - large - k, k - 1);
  }

  return within(u, small);
}

function exactP(
  u: number,
  [n, m]: [number, number],
  alternative: Alternative,
  { ways }: Distribution,
) {
  const [small, large] = [Math.min(n, m), Math.max(n, m)];
  const limit = { less: u, greater: n * m - u, "two-sided": Math.min(u, n * m - u) }[alternative];
  let all = 1;
  for (let k = 1; k <= small; k++) all *= (large + k) / k;

  // U is symmetric, so only its lower half is ever counted.
  const rest = n * m - limit - 1;
  const chance =
    limit <= rest
      ? ways(limit, small, large) / all
      : 1 - (rest < 0 ? 0 : ways(rest, small, large) / all);

  return pValueOf(alternative, chance, chance);
}

function pValueFor({ a, b, alternative }: Samples, { u, ties }: Ranking, by: Distribution) {
  const [n, m] = [a.length, b.length];
  if (ties === 0 && Math.min(n, m) <= MOST_FOR_EXACT) return exactP(u, [n, m], alternative, by);

  const total = n + m;
  const variance = ((n * m) / 12) * (total + 1 - ties / (total * (total - 1)));
  if (!(variance > 0)) return 1;

  // With the correction for continuity.
  const tail = (excess: number) => by.normalTail((excess - 0.5) / Math.sqrt(variance));

  return pValueOf(alternative, tail(u - (n * m) / 2), tail((n * m) / 2 - u));
}

export const mannWhitney = defineSolver({
  ...TEST_OF_SAMPLES,
  name: "mann-whitney",
  summary: "Test whether one sample's values tend to be greater than another's",
  verifiedBy: "counting pairs, and other formulas for the tail",
  example: { a: [19, 22, 16, 29, 24], b: [20, 11, 17, 12] },
  input: () => samplesSchema("how a's values tend to lie to b's"),
  output: () =>
    outcomeSchema("U: the pairs in which a's value is the greater, with half of the ties"),

  solve(problem) {
    const { ndtr } = specialFunctions();
    const ranking = byRanks(problem);
    const pValue = pValueFor(problem, ranking, {
      ways: waysByProduct,
      normalTail: (z) => ndtr(-z),
    });

    return { status: "solved", result: { statistic: ranking.u, pValue } };
  },

  verify(problem, result, contract) {
    const ranking = byPairs(problem);
    if (result.statistic !== ranking.u) return refuted(`by counting pairs, U is ${ranking.u}`);

    const pValue = pValueFor(problem, ranking, { ways: waysByExclusion, normalTail });

    return judgeOutcome(
      result,
      { statistic: ranking.u, pValue, unit: 1 },
      contract,
      "counting pairs",
    );
  },
});
