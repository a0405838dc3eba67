import { expect, test } from "vitest";
import { expectClose, oracleSuite } from "../../../testing/oracles.js";
import { chance, solve, times } from "../../../testing/solver.js";
import { refusalSuite, verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const random = chance(21);
const regression = (rows, columns) => ({
  matrix: random.matrix(rows, columns),
  rhs: random.vector(rows),
});
const powers = (rows, columns) => times(rows, (i) => times(columns, (j) => (i / rows) ** j));
const diagonal = (values) => values.map((value, i) => values.map((_, j) => (i === j ? value : 0)));
const whole = (length, most) => times(length, () => random.int(0, most));
const seasons = (length, period) =>
  times(length, (t) => 50 + t / 3 + 9 * Math.sin((2 * Math.PI * t) / period) + random.normal());

function chances(length) {
  const weights = times(length, (i) => random.int(Number(i === 0), 3));

  return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
}

const tracking = (changes) => ({
  measurements: times(53, (t) => [t + random.normal(), 1 + random.normal()]),
  transition: [
    [1, 1, 0.5],
    [0, 1, 1],
    [0, 0, 1],
  ],
  observation: [
    [1, 0, 0],
    [0.1, 1, 0],
  ],
  processNoise: diagonal([0.01, 0.02, 0.001]),
  measurementNoise: [
    [1, 0.4],
    [0.4, 2],
  ],
  initialState: [0, 1, 0],
  initialCovariance: diagonal([1, 1, 1]),
  ...changes,
});

const MODELS = {
  "correlated noise": tracking(),
  "a vague start": tracking({ initialCovariance: diagonal([1e6, 1e6, 1e6]) }),
  "a precise sensor": tracking({ measurementNoise: diagonal([1e-8, 1]) }),
  "a state that is known": tracking({
    processNoise: diagonal([0.1, 0.1, 0]),
    initialCovariance: diagonal([1, 1, 0]),
  }),
  "one step": tracking({ measurements: [[1, 2]] }),
};

const WEIGHTS = { alpha: 0.4, beta: 0.1, gamma: 0.3 };

oracleSuite(new URL("oracle.py", import.meta.url), {
  "least-squares": {
    problems: {
      tall: regression(1009, 13),
      square: regression(31, 31),
      "one column": regression(7, 1),
      "a zero right side": { matrix: random.matrix(5, 2), rhs: times(5, () => 0) },
      "a condition of 10⁴": { matrix: powers(101, 6), rhs: random.vector(101) },
      "a condition of 10⁸": { matrix: powers(101, 12), rhs: random.vector(101) },
      "unlike units": {
        matrix: random.matrix(29, 3).map(([a, b, c]) => [a * 1e5, b, c * 1e-5]),
        rhs: random.vector(29),
      },
      "huge entries": {
        matrix: random.matrix(11, 2).map((row) => row.map((value) => value * 1e170)),
        rhs: random.vector(11),
      },
      timestamps: {
        matrix: times(61, (t) => [1, 1.7e9 + 3600 * t]),
        rhs: times(61, (t) => t + random.normal()),
      },
    },
    tolerance: 1e-6,
  },
  "recursive-least-squares": {
    problems: {
      plain: regression(53, 3),
      forgetting: { ...regression(101, 4), forgetting: 0.9 },
      "a late column": { matrix: times(23, (t) => [1, t < 9 ? 2 : t]), rhs: random.vector(23) },
      "ill-conditioned": { matrix: powers(29, 4), rhs: random.vector(29), forgetting: 0.99 },
    },
    tolerance: 1e-7,
  },
  "theil-sen": {
    problems: {
      "no x": { y: random.vector(101) },
      outliers: {
        x: random.vector(97),
        y: times(97, (i) => (i % 9 ? random.real() : 1e9)),
        confidence: 0.8,
      },
      ties: { x: whole(60, 7), y: whole(60, 4) },
      "two points": { x: [3, 1], y: [5, 6] },
    },
  },
  "conjugate-gradient": {
    problems: {
      dense: {
        matrix: times(31, (i) => times(31, (j) => 1 / (1 + Math.abs(i - j)))),
        rhs: random.vector(31),
        tolerance: 1e-12,
      },
    },
  },
  kalman: { problems: MODELS, tolerance: 1e-8 },
  "rts-smoother": { problems: MODELS, tolerance: 1e-4 },
  "holt-winters": {
    problems: {
      additive: { series: seasons(53, 7), period: 7, ...WEIGHTS, horizon: 6 },
      multiplicative: {
        series: seasons(61, 12),
        period: 12,
        seasonal: "multiplicative",
        ...WEIGHTS,
        horizon: 11,
      },
      "no season": { series: seasons(23, 5), alpha: 0.8, beta: 0.2, horizon: 5 },
      "no trend": {
        series: seasons(23, 5),
        trend: false,
        period: 5,
        alpha: 0.2,
        gamma: 0.5,
        horizon: 4,
      },
      fitted: { series: seasons(101, 7), period: 7, horizon: 3 },
    },
    compare(result, expected, { alpha }, label) {
      if (alpha === undefined) expect(result.sse).toBeLessThan(1.01 * expected.sse);
      else expectClose(result, expected, 1e-10, label);
    },
  },
  viterbi: {
    problems: Object.fromEntries(
      [1, 2, 7].map((states) => [
        `${states} states, with ties and zeros`,
        {
          observations: whole(101, 2),
          initial: chances(states),
          transition: times(states, () => chances(states)),
          emission: times(states, (i) => (i === 0 ? [0.5, 0.25, 0.25] : chances(3))),
        },
      ]),
    ),
  },
  quantiles: {
    problems: Object.fromEntries(
      Object.entries({ prime: random.vector(1009), ties: whole(100, 5), one: [4] }).map(
        ([label, values]) => [
          label,
          { values, probabilities: [0.99, 0, 0.25, 1 / 3, 0.5, 0.5, 1] },
        ],
      ),
    ),
    tolerance: 1e-13,
  },
  "count-min": {
    problems: { repeats: { items: whole(2003, 300), epsilon: 0.01 } },
    compare({ estimates }, counts, { items, epsilon }) {
      const excesses = estimates.map(({ item, count }) => count - counts[item]);

      expect([Math.min(...excesses) >= 0, Math.max(...excesses) <= epsilon * items.length]).toEqual(
        [true, true],
      );
    },
  },
  hyperloglog: {
    problems: Object.fromEntries(
      [1, 101, 2003, 3001, 20_011, 60_013].map((size) => [size, { items: whole(size, 4 * size) }]),
    ),
    tolerance: 0.025,
  },
});

verifierSuite(solvers, {
  "conjugate-gradient": { unclaimed: ["iterations"] },
  hyperloglog: { wrong: [[{ estimate: 4 }, "by an exact count, the relative error is 0.33"]] },
  viterbi: {
    wrong: [
      [
        { path: [0, 0, 0, 0, 0], logProbability: Math.log(0.9 ** 5 * 0.95 ** 2 * 0.05 ** 3) },
        "by working backwards, the relative gap in log probability is 0.52",
      ],
    ],
  },
});

verifierSuite(
  solvers.filter(({ name }) => name === "rts-smoother"),
  {
    "rts-smoother": {
      input: tracking({
        measurements: [
          [1, 2],
          [3, 1],
          [4, 2],
        ],
      }),
      nudge: 0.01,
    },
  },
);

const exampleOf = (name) => solvers.find((solver) => solver.name === name).example;

refusalSuite([
  [
    "least-squares",
    {
      matrix: [
        [1, 2],
        [2, 4],
        [3, 6],
      ],
      rhs: [1, 2, 3],
    },
    "is singular",
  ],
  [
    "least-squares",
    {
      matrix: [
        [0.1, 0.2, 0.3],
        [0.4, 0.5, 0.6],
        [0.7, 0.8, 0.9],
      ],
      rhs: [1, 2, 4],
    },
    "is singular",
  ],
  ["least-squares", { matrix: [[0], [0]], rhs: [1, 2] }, "is singular"],
  [
    "least-squares",
    { matrix: [[1, 2], [3]], rhs: [1, 2] },
    "input.matrix.1 has 1 entry, and needs 2",
  ],
  ["least-squares", { matrix: [[1, 2]], rhs: [1] }, "fewer rows than columns"],
  [
    "recursive-least-squares",
    {
      matrix: [
        [1, 1],
        [2, 2],
        [3, 3],
      ],
      rhs: [1, 2, 3],
    },
    "is singular",
  ],
  ["theil-sen", { x: [2, 2], y: [1, 3] }, "two values that differ"],
  ["holt-winters", { series: [1, 2, 3], period: 2 }, "at least 4 values"],
  [
    "holt-winters",
    { series: [1, 0, 3, 4], period: 2, seasonal: "multiplicative" },
    "must be positive",
  ],
  ["viterbi", { ...exampleOf("viterbi"), observations: [2] }, "not one of the 2 symbols"],
  ["viterbi", { ...exampleOf("viterbi"), initial: [0.5, 0.1] }, "must add up to 1"],
  ["quantiles", { values: [] }, "must not be empty"],
]);

test("a column that is the sum of others is found out among many rows", async () => {
  const matrix = random.matrix(20_000, 3).map((row) => [...row, row[0] + row[1] / 3]);

  await expect(solve("least-squares", { matrix, rhs: random.vector(20_000) })).rejects.toThrow(
    "is singular",
  );
});

test("observations that no path can give are proven infeasible", async () => {
  const input = {
    ...exampleOf("viterbi"),
    emission: [
      [1, 0],
      [1, 0],
    ],
  };

  expect(await solve("viterbi", input)).toMatchObject({
    status: "infeasible",
    verdict: "verified",
  });
});

test("a forecast a whole season ahead goes by that season's latest value", async () => {
  const input = {
    series: [1, 5, 1, 5, 1, 9],
    period: 2,
    trend: false,
    alpha: 0,
    gamma: 1,
    horizon: 4,
  };

  expect((await solve("holt-winters", input)).result.forecast).toEqual([1, 9, 1, 9]);
});
