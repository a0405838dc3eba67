import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { judgeErrors, refuted, relative, WRONG_SIZE } from "../../checks.js";
import { invalid, vector } from "../../fields.js";
import { indexed, panel } from "../../pictures.js";
import { ascending, at, largest, mean, quantileOf, sum } from "../../vectors.js";
import { bestEnds, leastTotal, prefixSums } from "./partition.js";

const MAX_LENGTH = 50_000;
/** The median size of the difference of two standard normals. */
const MEDIAN_STEP = 0.9539;

/** The noise is told from the steps between neighbours, of which a change of level spoils only one. */
function usualPenalty(series: number[]): number {
  const steps = series.slice(1).map((value, i) => Math.abs(value - at(series, i)));
  const variance =
    (quantileOf(ascending(steps), 0.5) / MEDIAN_STEP) ** 2 ||
    mean(steps.map((step) => step ** 2)) / 2;

  return 3 * variance * Math.log(series.length) || 1;
}

const segmentsOf = (series: number[], ends: number[]): number[][] =>
  ends.map((end, i) => series.slice(ends[i - 1] ?? 0, end));

function totalOf(segments: number[][], means: number[], penalty: number): number {
  const costs = segments.map((values, i) =>
    sum(values.map((value) => (value - at(means, i)) ** 2)),
  );

  return sum(costs) + penalty * (segments.length - 1);
}

export const changePoints = defineSolver({
  name: "change-points",
  version: "1",
  summary: "Find where the level of a series changes",
  contracts: ["tolerance"],
  limit: "50,000 values",
  verifiedBy: "the segments' costs, and the least cost by functional pruning",
  csv: { field: "series", shape: "vector" },
  example: { series: [10, 11, 10, 9, 10, 20, 21, 19, 20, 21] },
  input: () =>
    closedObject({
      series: vector(MAX_LENGTH),
      penalty: z
        .number()
        .positive()
        .optional()
        .describe(
          "The cost of a change, in squared units. Default: 3 × the noise's variance × ln n",
        ),
      minSize: z.int().min(1).default(2).describe("The fewest values in a segment"),
    }).transform(({ series, minSize, penalty = usualPenalty(series) }) => {
      if (series.length < minSize)
        invalid("series", `has fewer values than \`minSize\`, ${minSize}`);
      if (!Number.isFinite(penalty + (series.length * largest(series)) ** 2))
        invalid("series", "has values too large to square");

      return { series, penalty, minSize };
    }),
  output: () =>
    z.object({
      breakpoints: z
        .array(z.int())
        .describe("The index after each segment. The last is the length"),
      means: z.array(z.number()),
      penalty: z.number(),
      objective: z.number().describe("The squared deviations from the means, and the penalties"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "gap as a share of the uncut cost" }),

  solve(problem, { progress }) {
    const { series, penalty } = problem;
    const breakpoints = bestEnds(problem, progress);
    const segments = segmentsOf(series, breakpoints);
    const means = segments.map(
      (values) => at(values, 0) + mean(values.map((each) => each - at(values, 0))),
    );

    return {
      status: "solved",
      result: { breakpoints, means, penalty, objective: totalOf(segments, means, penalty) },
    };
  },

  verify(problem, { breakpoints, means, penalty, objective }, contract) {
    const { series, minSize } = problem;
    if (breakpoints.at(-1) !== series.length || means.length !== breakpoints.length)
      return WRONG_SIZE;
    if (penalty !== problem.penalty) return refuted("the penalty is not the problem's");
    if (breakpoints.some((end, i) => end - (breakpoints[i - 1] ?? 0) < minSize)) {
      return refuted("a segment is shorter than `minSize`");
    }

    const segments = segmentsOf(series, breakpoints);
    const total = totalOf(segments, means, penalty);
    const gaps = [total - objective, total - leastTotal(problem)];
    const [scale, fullScale] = [prefixSums(series).squares || penalty, largest(series)];
    const errors = [
      ...gaps.map((gap) => relative(gap, scale)),
      ...segments.map((values, i) => relative(mean(values) - at(means, i), fullScale)),
    ];

    return judgeErrors(errors, contract, "functional pruning");
  },

  describe: ({ series }, { breakpoints }) =>
    `${plural(breakpoints.length - 1, "change")} in ${plural(series.length, "value")}`,

  plot({ series }, { breakpoints, means }) {
    const changes = breakpoints.slice(0, -1);
    const levels = {
      name: "level",
      style: "steps",
      x: [0, ...changes, series.length - 1],
      y: [...means, means.at(-1) ?? 0],
    } as const;

    return {
      title: plural(changes.length, "change point"),
      panels: [
        {
          ...panel("Index", "Value", indexed("series", series), levels),
          rules: changes.map((x) => ({ x })),
        },
      ],
    };
  },
});
