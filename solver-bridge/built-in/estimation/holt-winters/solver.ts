import * as z from "zod";
import { type Contract, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, relative, WRONG_SIZE } from "../../checks.js";
import { indexed, panel } from "../../pictures.js";
import { toList } from "../../vectors.js";
import { initialState, type Problem, problemSchema, WEIGHTS, type Weights } from "./model.js";

const TOLERANCE: Contract = {
  kind: "tolerance",
  bound: 1e-8,
  measure: "error relative to full scale",
};
const GRID = [0.02, 0.2, 0.5, 0.9];
const [FIRST_STEP, LAST_STEP] = [0.1, 1e-4];
const MAX_MOVES = 300;

const freeIn = (problem: Problem) => WEIGHTS.filter((name) => problem[name] === undefined);

/** Fills in each value's prediction and then the forecast, and gives the sum of squared errors. */
function smooth(
  problem: Problem,
  { alpha, beta, gamma }: Weights,
  predictions: Float64Array,
): number {
  const { series, period } = problem;
  const adds = problem.seasonal === "additive";
  let { level, slope, seasons } = initialState(problem);
  let squares = 0;

  for (let t = 0; t < series.length; t++) {
    const value = series[t] ?? 0;
    const season = seasons[t % period] ?? 0;
    const expected = level + slope;
    const prediction = adds ? expected + season : expected * season;
    const next = alpha * (adds ? value - season : value / season) + (1 - alpha) * expected;

    seasons[t % period] =
      gamma * (adds ? value - expected : value / expected) + (1 - gamma) * season;
    slope = beta * (next - level) + (1 - beta) * slope;
    level = next;
    predictions[t] = prediction;
    squares += (value - prediction) ** 2;
  }

  for (let t = series.length; t < predictions.length; t++) {
    const expected = level + (t + 1 - series.length) * slope;

    predictions[t] = adds
      ? expected + (seasons[t % period] ?? 0)
      : expected * (seasons[t % period] ?? 0);
  }

  return squares;
}

/** The best point of a coarse grid, and then a compass search, within statsmodels's usual bounds. */
function fit(problem: Problem, errorOf: (weights: Weights) => number): Weights {
  const free = freeIn(problem);
  const { alpha = 0, beta = 0, gamma = 0 } = problem;
  let best = { weights: { alpha, beta, gamma }, error: Infinity };

  function improves(weights: Weights): boolean {
    const isUsual =
      (!free.includes("beta") || weights.beta <= weights.alpha) &&
      (!free.includes("gamma") || weights.gamma <= 1 - weights.alpha);
    const error = isUsual ? errorOf(weights) : Infinity;
    if (!(error < best.error)) return false;

    best = { weights, error };

    return true;
  }

  if (free.length === 0) return best.weights;

  free
    .reduce(
      (points, name) =>
        points.flatMap((point) => [0, ...GRID].map((value) => ({ ...point, [name]: value }))),
      [best.weights],
    )
    .forEach(improves);

  for (let step = FIRST_STEP, moves = 0; step > LAST_STEP && moves < MAX_MOVES; moves++) {
    const { weights } = best;
    const around = free.flatMap((name) =>
      [step, -step].map((change) => ({
        ...weights,
        [name]: Math.min(1, Math.max(0, weights[name] + change)),
      })),
    );

    if (!around.some(improves)) step /= 2;
  }

  return best.weights;
}

export const holtWinters = defineSolver({
  name: "holt-winters",
  version: "1",
  summary: "Forecast a series with a trend and a season, by exponential smoothing",
  contracts: ["tolerance", "heuristic"],
  limit: "100,000 values; a horizon of 10,000",
  verifiedBy: "the error-correction form. Fitted weights are heuristic",
  csv: { field: "series", shape: "vector" },
  example: {
    series: [10, 14, 8, 12, 17, 10, 15, 19, 13],
    period: 3,
    alpha: 0.5,
    beta: 0.1,
    gamma: 0.2,
    horizon: 3,
  },
  input: problemSchema,
  output: () =>
    z.object({
      forecast: z.array(z.number()),
      alpha: z.number().min(0).max(1),
      beta: z.number().min(0).max(1),
      gamma: z.number().min(0).max(1),
      sse: z.number().describe("The sum of the fitted values' squared errors"),
      fitted: z.array(z.number()).describe("Each value as it was predicted a step before"),
    }),
  contract: (problem) => (freeIn(problem).length > 0 ? { kind: "heuristic" } : TOLERANCE),

  solve(problem) {
    const { length } = problem.series;
    const predictions = new Float64Array(length + problem.horizon);
    const weights = fit(problem, (each) => smooth(problem, each, predictions));
    const sse = smooth(problem, weights, predictions);
    const [fitted, forecast] = [
      toList(predictions.subarray(0, length)),
      toList(predictions.subarray(length)),
    ];

    return { status: "solved", result: { forecast, ...weights, sse, fitted } };
  },

  verify(problem, result) {
    const { series, period, horizon } = problem;
    const { fitted, forecast, alpha, beta, gamma, sse } = result;
    if (fitted.length !== series.length || forecast.length !== horizon) return WRONG_SIZE;
    if (WEIGHTS.some((name) => (problem[name] ?? result[name]) !== result[name])) {
      return refuted("a weight is not the one that was given");
    }

    const adds = problem.seasonal === "additive";
    let { level, slope, seasons } = initialState(problem);
    let [worst, squares, fullScale] = [0, 0, 0];

    // A forecast is a step at which the error is 0.
    for (let t = 0; t < series.length + horizon; t++) {
      const season = seasons[t % period] ?? 0;
      level += slope;

      const prediction = adds ? level + season : level * season;
      const stated = (t < series.length ? fitted[t] : forecast[t - series.length]) ?? 0;
      const error = t < series.length ? (series[t] ?? 0) - prediction : 0;
      const correction = alpha * (adds ? error : error / season);

      seasons[t % period] = season + gamma * (adds ? error : error / level);
      level += correction;
      slope += beta * correction;
      squares += error ** 2;
      worst = Math.max(worst, Math.abs(stated - prediction));
      fullScale = Math.max(fullScale, Math.abs(prediction), Math.abs(error));
    }

    const errors = [
      relative(worst, fullScale),
      relative(Math.sqrt(sse) - Math.sqrt(squares), fullScale * Math.sqrt(series.length)),
    ];

    return judgeErrors(errors, TOLERANCE, "the error-correction form");
  },

  describe: ({ series }, { forecast: [next] }) =>
    next === undefined
      ? `${plural(series.length, "value")} smoothed`
      : `the next value is about ${brief(next)}`,

  plot: ({ series }, { fitted, forecast }) => ({
    title: "Holt–Winters fit and forecast",
    panels: [
      panel(
        "Step",
        "Value",
        indexed("observed", series),
        indexed("fitted", fitted),
        indexed("forecast", forecast, { first: series.length }),
      ),
    ],
  }),
});
