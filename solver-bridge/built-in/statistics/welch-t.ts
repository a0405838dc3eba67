import { defineSolver } from "../../../plugins/sdk/index.js";
import { invalid } from "../fields.js";
import { specialFunctions } from "../special-functions.js";
import { at } from "../vectors.js";
import { studentTail } from "./tails.js";
import {
  judgeOutcome,
  outcomeSchema,
  type Samples,
  samplesSchema,
  symmetricP,
  TEST_OF_SAMPLES,
} from "./two-samples.js";

interface Moments {
  /** Less the origin, which keeps the digits in which two large means differ. */
  mean: number;
  /** The sum of squared deviations. */
  squares: number;
}

function twoPasses(values: number[], origin: number): Moments {
  const mean = values.reduce((total, value) => total + (value - origin), 0) / values.length;
  const squares = values.reduce((total, value) => total + (value - origin - mean) ** 2, 0);

  return { mean, squares };
}

/** Welford's updates. */
function onePass(values: number[], origin: number): Moments {
  let [mean, squares] = [0, 0];

  for (let i = 0; i < values.length; i++) {
    const step = (values[i] ?? 0) - origin - mean;

    mean += step * (1 / (i + 1));
    squares += step * ((values[i] ?? 0) - origin - mean);
  }

  return { mean, squares };
}

function statisticOf({ a, b }: Samples, momentsOf: typeof onePass) {
  const [first, second] = [momentsOf(a, at(a, 0)), momentsOf(b, at(a, 0))];
  const spreadA = first.squares / (a.length - 1) / a.length;
  const spread = spreadA + second.squares / (b.length - 1) / b.length;
  const share = spreadA / spread;

  return {
    statistic: spread < Infinity ? (first.mean - second.mean) / Math.sqrt(spread) : Number.NaN,
    freedom: 1 / (share ** 2 / (a.length - 1) + (1 - share) ** 2 / (b.length - 1)),
  };
}

export const welchT = defineSolver({
  ...TEST_OF_SAMPLES,
  name: "welch-t",
  summary: "Test whether two samples' means differ, with unequal variances",
  verifiedBy: "running moments, and the area under Student's curve",
  example: { a: [19.8, 20.4, 19.6, 17.8, 18.5], b: [28.2, 26.6, 20.1, 23.3] },
  input: () =>
    samplesSchema("how a's mean lies to b's").transform((problem) => {
      for (const field of ["a", "b"] as const) {
        if (problem[field].length < 2) invalid(field, "needs at least 2 values");
      }

      if ([problem.a, problem.b].every((values) => values.every((each) => each === values[0]))) {
        invalid("a", "and input.b are both constant, so there is no variance to test by");
      }

      return problem;
    }),
  output: () => outcomeSchema("t, which is positive if a's mean is the greater"),

  solve(problem) {
    const { incbet } = specialFunctions();
    const { statistic, freedom } = statisticOf(problem, twoPasses);
    const square = statistic ** 2;
    if (!Number.isFinite(square + freedom)) {
      return { status: "not_converged", detail: "the variances are past what a number can hold" };
    }

    // Each form keeps its digits where the other loses them.
    const bothTails =
      square < 1
        ? 1 - incbet(0.5, freedom / 2, square / (freedom + square))
        : incbet(freedom / 2, 0.5, freedom / (freedom + square));
    const pValue = symmetricP(problem.alternative, statistic, bothTails / 2);

    return { status: "solved", result: { statistic, pValue } };
  },

  verify(problem, result, contract) {
    const { statistic, freedom } = statisticOf(problem, onePass);
    const pValue = symmetricP(problem.alternative, statistic, studentTail(statistic, freedom));

    return judgeOutcome(result, { statistic, pValue, unit: 1 }, contract, "integration");
  },
});
