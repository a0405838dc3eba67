import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { brief } from "../checks.js";
import { demandLength, invalid } from "../fields.js";
import { specialFunctions } from "../special-functions.js";
import { normalTail } from "./tails.js";
import { alternativeSchema, judgeOutcome, outcomeSchema, symmetricP, TEST } from "./two-samples.js";

const MAX_TRIALS = 1e12;

const counts = (least: number) => z.array(z.int().min(least).max(MAX_TRIALS));

const problemSchema = () =>
  closedObject({
    successes: counts(0).describe("In the first group, and in the second"),
    trials: counts(1),
    alternative: alternativeSchema("how the first proportion lies to the second"),
  }).transform(({ successes, trials, alternative }) => {
    demandLength("successes", successes, 2);
    demandLength("trials", trials, 2);

    const [[x = 0, y = 0], [n = 0, m = 0]] = [successes, trials];
    if (x > n || y > m) invalid("successes", "must not be more than the trials");
    if (x + y === 0 || x + y === n + m) {
      invalid("successes", "are none or all of both groups, so there is no variance to test by");
    }

    return { successes, trials, alternative };
  });

export const twoProportions = defineSolver({
  ...TEST,
  name: "two-proportions",
  summary: "Test whether two proportions differ, by the pooled z-test",
  limit: "10¹² trials in each group",
  verifiedBy: "the chi-square of the 2 × 2 table",
  csv: { field: "successes", last: "trials", shape: "vector" },
  example: { successes: [12, 30], trials: [1000, 1100] },
  input: problemSchema,
  output: () => outcomeSchema("z, which is positive if the first proportion is the greater"),

  solve({ successes: [x = 0, y = 0], trials: [n = 0, m = 0], alternative }) {
    const { ndtr } = specialFunctions();
    const variance = ((x + y) / (n + m)) * ((n + m - x - y) / (n + m)) * (1 / n + 1 / m);
    // Of a proportion and its complement, the smaller has more digits.
    const difference = x + y < (n + m) / 2 ? x / n - y / m : (m - y) / m - (n - x) / n;
    const statistic = difference / Math.sqrt(variance);
    const pValue = symmetricP(alternative, statistic, ndtr(-Math.abs(statistic)));

    return { status: "solved", result: { statistic, pValue } };
  },

  verify({ successes: [x = 0, y = 0], trials: [n = 0, m = 0], alternative }, result, contract) {
    const determinant = x * (m - y) - y * (n - x);
    const statistic = determinant * Math.sqrt((n + m) / (n * m * (x + y) * (n + m - x - y)));
    const pValue = symmetricP(alternative, statistic, normalTail(Math.abs(statistic)));

    return judgeOutcome(result, { statistic, pValue, unit: 1 }, contract, "the table's chi-square");
  },

  describe: (_, { pValue }) => `p = ${brief(pValue)}`,
});
