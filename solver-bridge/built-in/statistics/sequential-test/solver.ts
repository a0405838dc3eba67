import * as z from "zod";
import { closedObject, defineSolver } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, WRONG_SIZE } from "../../checks.js";
import { invalid, list, vector } from "../../fields.js";
import { panel } from "../../pictures.js";
import { samplesPlot } from "../two-samples.js";
import { boundOf, type Comparison, effectOf, isBound } from "./bounds.js";
import { quantileArms, rateArm } from "./evidence.js";

const MAX_TRIALS = 1e10;
const MAX_QUANTILES = 10;
/** A bound that equals the margin but for rounding decides nothing. */
const TIE = 1e-9;

const dataSchema = (description: string) =>
  z
    .union([
      vector(),
      closedObject({ events: z.int().min(0), trials: z.int().min(1).max(MAX_TRIALS) }),
    ])
    .describe(`${description}: values, or {events, trials}`);

const problemSchema = () =>
  closedObject({
    baseline: dataSchema("All that it has given so far"),
    candidate: dataSchema("The same, where more is worse"),
    margin: z.number().min(0).default(0).describe("How much more is still not worse"),
    relative: z
      .boolean()
      .default(false)
      .describe("Effects and the margin are shares of the baseline"),
    quantiles: list(z.number().gt(0).lt(1), MAX_QUANTILES)
      .default([0.5])
      .describe("Those of the values that are compared"),
    alpha: z
      .number()
      .min(1e-9)
      .max(0.5)
      .default(0.05)
      .describe("The chance that either decision is ever made wrongly, over all looks"),
  }).transform((problem) => {
    const { baseline, candidate, relative, quantiles } = problem;

    if (Array.isArray(baseline) !== Array.isArray(candidate)) {
      invalid("candidate", "and input.baseline must both be values, or both be counts");
    }

    for (const [field, data] of Object.entries({ baseline, candidate })) {
      if (!Array.isArray(data) && data.events > data.trials)
        invalid(field, "has more events than trials");
      if (Array.isArray(data) && relative && data.some((value) => value < 0)) {
        invalid(field, "has a negative value, so the margin cannot be relative");
      }
    }

    if (relative && Array.isArray(baseline)) {
      const zeros = baseline.filter((value) => value === 0).length;
      if (zeros >= Math.min(...quantiles) * baseline.length)
        invalid("baseline", "is 0 at a quantile, so the margin cannot be relative");
    }

    return problem;
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

const resultSchema = () =>
  z.object({
    decision: z
      .enum(["worse", "not-worse", "undecided"])
      .describe("worse by more than the margin in any effect, not-worse in all, or undecided"),
    effects: z
      .array(
        z.object({
          baseline: z.number(),
          candidate: z.number(),
          effect: z.number().nullable(),
          lower: z.number().nullable(),
          upper: z.number().nullable(),
        }),
      )
      .describe("For each quantile, or for the rate. A bound is null while there is none"),
  });

type Effect = z.output<ReturnType<typeof resultSchema>>["effects"][number];

function comparisonsOf({ baseline, candidate, quantiles, relative }: Problem): Comparison[] {
  const [before = [], after = []] = [baseline, candidate].map((data) =>
    Array.isArray(data) ? quantileArms(data, quantiles) : [rateArm(data)],
  );

  return before.flatMap((arm, i) =>
    after[i] ? { baseline: arm, candidate: after[i], relative } : [],
  );
}

const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);

function estimatesOf({ baseline, candidate, relative }: Comparison) {
  const effect = finite(effectOf(baseline.estimate, candidate.estimate, relative, 1));

  return { baseline: baseline.estimate, candidate: candidate.estimate, effect };
}

function decide(effects: Effect[], margin: number) {
  if (effects.some(({ lower }) => lower !== null && lower > margin * (1 + TIE))) return "worse";

  return effects.every(({ upper }) => upper !== null && upper < margin * (1 - TIE))
    ? "not-worse"
    : "undecided";
}

export const sequentialTest = defineSolver({
  name: "sequential-test",
  version: "1",
  summary: "Decide whether a candidate is worse by a margin, however often one looks",
  contracts: ["tolerance"],
  limit: "1,000,000 values or 10¹⁰ trials on each side; 10 quantiles",
  verifiedBy: "testing the effects just within and just beyond each bound",
  csv: { field: "baseline", last: "candidate", shape: "samples" },
  example: {
    baseline: { events: 40, trials: 20000 },
    candidate: { events: 45, trials: 20000 },
    margin: 0.005,
  },
  input: problemSchema,
  output: resultSchema,
  contract: () => ({ kind: "tolerance", bound: 1e-7, measure: "relative error of a bound" }),

  // Any one lower bound can decide, so those share `alpha`. The upper bounds decide only together.
  solve(problem) {
    const { alpha, margin } = problem;
    const effects = comparisonsOf(problem).map((comparison, _, all) => ({
      ...estimatesOf(comparison),
      lower: finite(boundOf(comparison, -1, alpha / all.length)),
      upper: finite(boundOf(comparison, 1, alpha)),
    }));

    return { status: "solved", result: { decision: decide(effects, margin), effects } as const };
  },

  verify(problem, { decision, effects }) {
    const { alpha, margin } = problem;
    const comparisons = comparisonsOf(problem);
    if (effects.length !== comparisons.length) return WRONG_SIZE;
    if (decision !== decide(effects, margin))
      return refuted("the bounds do not give that decision");

    for (const [index, comparison] of comparisons.entries()) {
      const { lower, upper, baseline, candidate, effect } = effects[index] ?? {};
      const found = estimatesOf(comparison);

      if (baseline !== found.baseline || candidate !== found.candidate || effect !== found.effect) {
        return refuted(`effect ${index} is not that of the data`);
      }

      const holds =
        isBound(lower ?? -Infinity, comparison, -1, alpha / effects.length) &&
        isBound(upper ?? Infinity, comparison, 1, alpha);
      if (!holds)
        return refuted(`a bound of effect ${index} is not where the test begins to reject`);
    }

    return verified("the test rejects the effects beyond each bound, and not those within");
  },

  describe: ({ margin }, { decision }) => `${decision}, at a margin of ${brief(margin)}`,

  plot({ baseline, candidate, margin, quantiles }, { decision, effects }) {
    const title = `Candidate against baseline: ${decision}`;
    const areValues = Array.isArray(baseline) && Array.isArray(candidate);
    const samples = areValues ? samplesPlot(title, { baseline, candidate }).panels : [];
    const series = effects.map(({ lower, effect, upper }, i) => {
      const x = [lower, effect, upper].filter((value) => value !== null);
      const name = `${areValues ? `quantile ${quantiles[i]}` : "rate"}${upper === null ? ", with no upper bound yet" : ""}`;

      return { name, x, y: x.map(() => (areValues ? (quantiles[i] ?? 0) : 0)) };
    });
    const rules = [{ x: 0 }, { x: margin, label: "margin" }];

    return {
      title,
      panels: [
        ...samples,
        { ...panel("Interval of the effect", areValues ? "Quantile" : "", ...series), rules },
      ],
    };
  },
});
