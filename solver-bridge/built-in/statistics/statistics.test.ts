import { expect, test } from "vitest";
import { expectClose, oracleSuite } from "../../../testing/oracles.js";
import { chance, solve, times } from "../../../testing/solver.js";
import { refusalSuite, verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const random = chance(20);
const sample = (size, shift = 0, scale = 1) => times(size, () => shift + scale * random.normal());
const tied = (size, shift) => sample(size, shift, 2).map(Math.round);
const latencies = (size, factor = 1) =>
  sample(size).map((z) => Math.round(factor * 80 * Math.exp(z / 2)));
const levels = (sizes, noise) => sizes.flatMap((size, i) => sample(size, 3 * (i % 3), noise));

const eachWay = (problems) =>
  Object.fromEntries(
    Object.entries(problems).flatMap(([label, problem]) =>
      ["two-sided", "less", "greater"].map((alternative) => [
        `${label}, ${alternative}`,
        { ...problem, alternative },
      ]),
    ),
  );

const SAMPLES = eachWay({
  "two of each": { a: sample(2), b: sample(2) },
  small: { a: sample(7, 1), b: sample(5) },
  "one small": { a: sample(211), b: sample(8, 0.4) },
  "small, with ties": { a: tied(7, 1), b: tied(11) },
  "prime sizes": { a: sample(101, 0.3, 3), b: sample(211) },
  ties: { a: tied(307), b: tied(401, 0.4) },
  "far apart": { a: sample(60), b: sample(70, 3) },
  disjoint: { a: [1, 2, 3], b: [4, 5, 6, 7] },
  "the same": { a: [1, 2, 3, 4], b: [4, 3, 2, 1] },
  "a large offset": { a: sample(53, 1e6), b: sample(47, 1e6 + 0.5) },
  "one constant": { a: [5, 5, 5], b: sample(13, 4) },
});
const LARGE = eachWay({ large: { a: sample(10_007), b: sample(12_007, 0.03) } });

oracleSuite(new URL("oracle.py", import.meta.url), {
  "mann-whitney": {
    problems: { ...SAMPLES, ...LARGE, ...eachWay({ one: { a: [3], b: sample(9) } }) },
  },
  "welch-t": { problems: { ...SAMPLES, ...LARGE }, tolerance: 1e-7 },
  "kolmogorov-smirnov": {
    problems: { ...SAMPLES, ...LARGE },
    // Past 10⁸ pairs, SciPy's approximation is not ours.
    compare: (result, expected, { a }, label) =>
      expectClose(result, expected, a.length > 1e4 ? 2e-3 : 1e-9, label),
  },
  "two-proportions": {
    problems: eachWay({
      rare: { successes: [3, 19], trials: [100_003, 99_991] },
      "none in one": { successes: [0, 7], trials: [31, 29] },
      equal: { successes: [5, 10], trials: [50, 100] },
      "nearly all": { successes: [9990, 9900], trials: [10_000, 10_007] },
    }),
  },
  "change-points": {
    problems: {
      levels: { series: levels([31, 7, 53, 22], 1), penalty: 10 },
      "no change": { series: sample(61), penalty: 30 },
      "many changes": { series: sample(97), penalty: 0.5, minSize: 1 },
      "long segments": { series: levels([20, 3, 30, 9, 17], 1), penalty: 2, minSize: 7 },
      "a large offset": { series: levels([40, 27], 1).map((value) => value + 1e6), penalty: 9 },
      ties: { series: [0, 0, 0, 5, 5, 5, 5, 1, 1, 2, 1], penalty: 1.3 },
    },
    tolerance: 1e-8,
  },
  "sequential-test": {
    problems: {
      "with ties": {
        baseline: latencies(503),
        candidate: latencies(307, 1.2),
        quantiles: [0.5, 0.95],
        relative: true,
      },
      absolute: { baseline: sample(401), candidate: sample(601, -1), quantiles: [0.1, 0.5] },
      few: { baseline: sample(3), candidate: sample(2) },
      "few for the tail": {
        baseline: latencies(40),
        candidate: latencies(37),
        quantiles: [0.99],
        relative: true,
      },
      rates: {
        baseline: { events: 40, trials: 20_011 },
        candidate: { events: 90, trials: 19_997 },
      },
      ratio: {
        baseline: { events: 400, trials: 9000 },
        candidate: { events: 90, trials: 1000 },
        relative: true,
      },
      "no events": { baseline: { events: 0, trials: 5000 }, candidate: { events: 0, trials: 700 } },
    },
    compare({ effects }, { exact, loose }, _, label) {
      const widths = ([lower, upper]) => [-(lower ?? -Infinity), upper ?? Infinity];

      for (const [i, { lower, upper }] of effects.entries()) {
        for (const [side, width] of widths([lower, upper]).entries()) {
          expect(width, label).toBeGreaterThanOrEqual(widths(exact[i])[side]);
          expect(width, label).toBeLessThanOrEqual(widths(loose[i])[side] + 1e-5);
        }
      }
    },
  },
});

verifierSuite(solvers, {
  "change-points": {
    input: { series: [10, 11, 10, 9, 10, 20, 21, 19, 20, 21], penalty: 7 },
    wrong: [
      [
        {
          breakpoints: [10],
          means: [15.1],
          penalty: 7,
          objective: 264.9,
        },
        "by functional pruning, the gap as a share of the uncut cost is 0.96",
      ],
    ],
  },
});

verifierSuite([solvers.find(({ name }) => name === "sequential-test")], {
  "sequential-test": {
    input: { baseline: latencies(300), candidate: latencies(200), relative: true },
  },
});

refusalSuite([
  ["mann-whitney", { a: [], b: [1] }, "must not be empty"],
  ["welch-t", { a: [1, null], b: [1, 2] }, "input.a.1 is NaN"],
  ["welch-t", { a: [1], b: [1, 2] }, "at least 2 values"],
  ["welch-t", { a: [1, 1], b: [2, 2] }, "both constant"],
  ["two-proportions", { successes: [0, 0], trials: [5, 6] }, "no variance"],
  ["two-proportions", { successes: [7, 0], trials: [5, 6] }, "more than the trials"],
  ["sequential-test", { baseline: [1], candidate: { events: 1, trials: 2 } }, "both be counts"],
  [
    "sequential-test",
    { baseline: [0, 0, 1], candidate: [1], relative: true },
    "is 0 at a quantile",
  ],
  ["change-points", { series: [1] }, "fewer values than `minSize`"],
]);

test("the usual penalty finds the changes that are there, and none in noise or a constant", async () => {
  const found = async (series) => (await solve("change-points", { series })).result.breakpoints;

  expect(await found(levels([300, 200, 500], 0.3))).toEqual([300, 500, 1000]);
  expect(await found(sample(1000))).toEqual([1000]);
  expect(await found(times(20, () => 0.1))).toEqual([20]);
});

test("small samples full of ties and zeros are verified, whatever their shape", async () => {
  for (let round = 0; round < 150; round++) {
    const [a, b] = times(2, () =>
      times(random.int(1, 40), () => random.int(0, 1 + (round % 7)) / 10),
    );
    const [baseline, candidate] = times(2, () => ({
      events: random.int(0, 3) * 3,
      trials: 9 * random.int(1, 3) ** 5,
    }));
    const relative = round % 2 === 0;

    for (const [name, input] of [
      ["mann-whitney", { a, b }],
      ["kolmogorov-smirnov", { a, b }],
      ["change-points", { series: [...a, ...b], minSize: 1 + (round % 2) }],
      [
        "sequential-test",
        { baseline: relative ? [...a, ...times(a.length, () => 1), 1] : a, candidate: b, relative },
      ],
      ...(round < 40 ? [["sequential-test", { baseline, candidate, relative }]] : []),
    ]) {
      expect((await solve(name, input)).verdict, JSON.stringify([name, input])).toBe("verified");
    }
  }
});
