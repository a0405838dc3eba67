import * as z from "zod";
import { closedObject } from "../../../../plugins/sdk/index.js";
import { invalid, vector } from "../../fields.js";
import { at, mean } from "../../vectors.js";

const MAX_LENGTH = 100_000;
const MAX_HORIZON = 10_000;

const weight = (of: string) =>
  z.number().min(0).max(1).optional().describe(`How fast the ${of} adapts. Default: fitted`);

export const problemSchema = () =>
  closedObject({
    series: vector(MAX_LENGTH),
    period: z.int().min(2).optional().describe("The values in a season. Without it there is none"),
    seasonal: z
      .enum(["additive", "multiplicative"])
      .optional()
      .describe("additive (default) or multiplicative"),
    trend: z.boolean().default(true),
    alpha: weight("level"),
    beta: weight("trend"),
    gamma: weight("season"),
    horizon: z.int().min(0).max(MAX_HORIZON).default(1).describe("The steps to forecast"),
  }).transform(({ period = 1, seasonal, ...problem }) => {
    const { series, trend, beta, gamma } = problem;

    if (period === 1 && (seasonal ?? gamma) !== undefined)
      invalid("period", "is needed for a season");
    if (!trend && beta !== undefined) invalid("beta", "needs a trend");
    if (series.length < 2 * period) invalid("series", `needs at least ${2 * period} values`);
    if (seasonal === "multiplicative" && series.some((value) => value <= 0)) {
      invalid("series", "must be positive for a multiplicative season");
    }

    return {
      ...problem,
      period,
      seasonal: seasonal ?? "additive",
      beta: trend ? beta : 0,
      gamma: period > 1 ? gamma : 0,
    };
  });

export type Problem = z.output<ReturnType<typeof problemSchema>>;

export const WEIGHTS = ["alpha", "beta", "gamma"] as const;

export type Weights = Record<(typeof WEIGHTS)[number], number>;

/** Before the first value: the first season's mean and shape, and the slope from it to the second. */
export function initialState({ series, period, trend, seasonal }: Problem) {
  const level = mean(series.slice(0, period));
  const slope = trend ? (mean(series.slice(period, 2 * period)) - level) / period : 0;
  const seasons = Float64Array.from({ length: period }, (_, i) =>
    seasonal === "additive" ? at(series, i) - level : at(series, i) / level,
  );

  return { level, slope, seasons };
}
