import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { list, vector } from "../fields.js";
import { ascending, at, between, countWhile, largest, quantileOf } from "../vectors.js";

const MAX_PROBABILITIES = 1001;

/**
 * Deals the values into bins: one for each mark, and one for each gap between marks. That tells the
 * value of a rank at a mark or next to one, and no other.
 */
function ranksAround(values: number[], marks: Float64Array): (rank: number) => number | undefined {
  const bins = Array.from({ length: 2 * marks.length + 1 }, () => ({
    count: 0,
    least: Infinity,
    most: -Infinity,
  }));

  for (const value of values) {
    const below = countWhile(marks.length, (index) => (marks[index] ?? 0) < value);
    const bin = bins[2 * below + Number(below < marks.length && marks[below] === value)];
    if (!bin) continue;

    bin.count++;
    bin.least = Math.min(bin.least, value);
    bin.most = Math.max(bin.most, value);
  }

  return (rank) => {
    let first = 0;

    for (const { count, least, most } of bins) {
      if (rank === first + count - 1) return most;
      if (rank < first + count) return rank === first || least === most ? least : undefined;
      first += count;
    }

    return undefined;
  };
}

export const quantiles = defineSolver({
  name: "quantiles",
  version: "1",
  summary: "A sample's quantiles, such as its median and 99th percentile",
  contracts: ["tolerance"],
  limit: "1,000,000 values; 1,001 probabilities",
  verifiedBy: "counting the values below each quantile",
  csv: { field: "values", shape: "vector" },
  example: { values: [12, 15, 11, 90, 14, 13], probabilities: [0.5, 0.9] },
  input: () =>
    closedObject({
      values: vector(),
      probabilities: list(z.number().min(0).max(1), MAX_PROBABILITIES).default([
        0.5, 0.9, 0.95, 0.99,
      ]),
    }),
  output: () =>
    z.object({ quantiles: z.array(z.number()).describe("Interpolated linearly, as NumPy does") }),
  contract: () => ({ kind: "tolerance", bound: 1e-14, measure: "relative error" }),

  solve({ values, probabilities }) {
    const sorted = ascending(values);

    return {
      status: "solved",
      result: { quantiles: probabilities.map((each) => quantileOf(sorted, each)) },
    };
  },

  verify({ values, probabilities }, { quantiles: stated }, contract) {
    if (stated.length !== probabilities.length) return WRONG_SIZE;

    const valueAt = ranksAround(values, ascending(stated));

    const errors = probabilities.map((probability, index) => {
      const place = probability * (values.length - 1);
      const [low, high] = [Math.floor(place), Math.ceil(place)].map(valueAt);
      if (low === undefined || high === undefined) return 1;

      return relative(at(stated, index) - between(low, high, place % 1), largest([low, high]));
    });

    return judgeErrors(errors, contract, "counting");
  },

  describe: ({ values }, result) =>
    `${plural(result.quantiles.length, "quantile")} of ${plural(values.length, "value")}`,
});
