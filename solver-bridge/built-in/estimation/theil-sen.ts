import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, relative } from "../checks.js";
import { demandLength, invalid, vector } from "../fields.js";
import { panel } from "../pictures.js";
import { specialFunctions } from "../special-functions.js";
import { ascending, at, largest, quantileOf, range, sum } from "../vectors.js";

const MAX_POINTS = 5000;

const problemSchema = () =>
  closedObject({
    x: vector(MAX_POINTS).optional().describe("Default: 0, 1, 2 and so on"),
    y: vector(MAX_POINTS),
    confidence: z.number().min(0.5).max(0.999999).default(0.95).describe("Of the slope's interval"),
  }).transform(({ y, x = range(y.length), confidence }) => {
    demandLength("x", x, y.length);
    if (x.every((value) => value === x[0])) invalid("x", "needs two values that differ");

    return { x, y, confidence };
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

const medianOf = (values: number[]): number => quantileOf(ascending(values), 0.5);

function tieSizes(values: number[]): number[] {
  const sizes = new Map<number, number>();
  for (const value of values) sizes.set(value, (sizes.get(value) ?? 0) + 1);

  return [...sizes.values()];
}

/** The number of slopes, and Sen's ranks of the interval's ends among them. */
function ranksOf({ x, y, confidence }: Problem): { count: number; low: number; high: number } {
  const pairs = (size: number): number => (size * (size - 1)) / 2;
  const spread = (size: number): number => (pairs(size) * (2 * size + 5)) / 9;
  const count = pairs(x.length) - sum(tieSizes(x).map(pairs));
  const variance = spread(x.length) - sum([x, y].flatMap(tieSizes).map(spread));
  const reach = specialFunctions().ndtri((1 + confidence) / 2) * Math.sqrt(Math.max(0, variance));

  return {
    count,
    low: Math.max(0, Math.round((count - reach) / 2) - 1),
    high: Math.min(count - 1, Math.round((count + reach) / 2)),
  };
}

function slopesOf({ x, y }: Problem, count: number): Float64Array {
  const [xs, ys, slopes] = [new Float64Array(x), new Float64Array(y), new Float64Array(count)];

  for (let i = 0, next = 0; i < xs.length; i++) {
    for (let j = 0; j < i; j++) {
      const run = (xs[i] ?? 0) - (xs[j] ?? 0);
      if (run !== 0) slopes[next++] = ((ys[i] ?? 0) - (ys[j] ?? 0)) / run;
    }
  }

  return slopes;
}

/** The slope of a rank, if it is the given value or next to it. Otherwise Infinity. */
function slopeNear(slopes: Float64Array, value: number): (rank: number) => number {
  let [below, equal, before, after] = [0, 0, -Infinity, Infinity];

  for (let i = 0; i < slopes.length; i++) {
    const slope = slopes[i] ?? 0;

    if (slope < value) {
      below++;
      if (slope > before) before = slope;
    } else if (slope === value) equal++;
    else if (slope < after) after = slope;
  }

  return (rank) => {
    if (rank === below - 1) return before;
    if (rank === below + equal) return after;

    return rank >= below && rank < below + equal ? value : Infinity;
  };
}

export const theilSen = defineSolver({
  name: "theil-sen",
  version: "1",
  summary: "Fit a line that outliers cannot pull, by the median of the slopes",
  contracts: ["tolerance"],
  limit: "5,000 points",
  verifiedBy: "counting the slopes below each stated one",
  csv: { field: "x", last: "y", shape: "vector" },
  example: { x: [1, 2, 3, 4, 5, 6], y: [2.1, 3.9, 6.2, 30, 9.8, 12.3] },
  input: problemSchema,
  output: () =>
    z.object({
      slope: z.number(),
      intercept: z.number().describe("The median of y, less the slope times that of x"),
      lowSlope: z.number(),
      highSlope: z.number(),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-12, measure: "relative error" }),

  solve(problem) {
    const { count, low, high } = ranksOf(problem);
    const slopes = slopesOf(problem, count).sort();
    const slope = quantileOf(slopes, 0.5);
    const intercept = medianOf(problem.y) - slope * medianOf(problem.x);

    return {
      status: "solved",
      result: { slope, intercept, lowSlope: at(slopes, low), highSlope: at(slopes, high) },
    };
  },

  verify(problem, { slope, intercept, lowSlope, highSlope }, contract) {
    const { count, low, high } = ranksOf(problem);
    const slopes = slopesOf(problem, count);
    const [level, rise] = [medianOf(problem.y), slope * medianOf(problem.x)];

    function errorOf(stated: number, ranks: number[]): number {
      const found = ranks.map(slopeNear(slopes, stated));

      return found.includes(Infinity)
        ? 1
        : relative(stated - sum(found) / found.length, largest(found));
    }

    const errors = [
      errorOf(slope, [Math.floor((count - 1) / 2), Math.floor(count / 2)]),
      errorOf(lowSlope, [low]),
      errorOf(highSlope, [high]),
      relative(intercept + rise - level, largest([level, rise])),
    ];

    return judgeErrors(errors, contract, "counting slopes");
  },

  describe: (_, { slope }) => `a slope of ${brief(slope)}`,

  plot({ x, y }, { slope, intercept }) {
    const ends = [Math.min(...x), Math.max(...x)];
    const line = { name: "fitted", x: ends, y: ends.map((end) => intercept + slope * end) };

    return {
      title: `Theil–Sen fit: slope ${brief(slope)}, intercept ${brief(intercept)}`,
      panels: [panel("x", "y", { name: "observed", style: "points", x, y }, line)],
    };
  },
});
