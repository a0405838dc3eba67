import * as z from "zod";
import { type Context, fail, RecallError } from "../../plugins/sdk/index.js";
import type { Finding } from "../verdict.js";
import { type Data, measureOf } from "./files.js";
import type { Terms } from "./terms.js";

const ALPHA = 0.05;
const VERDICTS = { worse: "refuted", "not-worse": "verified", undecided: "partial" } as const;

const bound = z.number().nullable();
const effectSchema = z.object({
  baseline: z.number(),
  candidate: z.number(),
  effect: bound,
  lower: bound,
  upper: bound,
});

const answerSchema = z.object({
  verified: z.literal(true),
  contract: z.object({ kind: z.literal("tolerance") }),
  result: z.object({
    decision: z.enum(["worse", "not-worse", "undecided"]),
    effects: z.array(effectSchema).min(1),
  }),
});

const brief = (value: number): number => Number(value.toPrecision(3));

async function test(
  context: Context,
  input: object,
): Promise<z.output<typeof answerSchema>["result"]> {
  // Never from a stored claim, which a hook might have rewritten.
  const answer = await context
    .call("solver.run", { name: "sequential-test", input, fresh: true })
    .catch((error) => {
      if (!(error instanceof RecallError) || !/^(?:not_found|usage)$/.test(error.code)) throw error;

      return fail(
        "not_found",
        "Comparing needs the solver `sequential-test`, which this store does not offer.",
        {
          remedy: "Run `recall plugin enable solver` where the store is.",
        },
      );
    });

  return (
    answerSchema.safeParse(answer).data?.result ??
    fail("result_unverified", "The comparison could not be verified.")
  );
}

export async function judgeComparison(
  context: Context,
  data: { baseline: Data; candidate: Data },
  { margin, relative, percentiles }: Terms,
): Promise<Pick<Finding, "verdict" | "reason" | "metrics">> {
  const quantiles = percentiles.map((percentile) => percentile / 100);
  const { decision, effects } = await test(context, {
    ...data,
    margin,
    relative,
    quantiles,
    alpha: ALPHA,
  });
  const isLatency = measureOf(data.baseline) === "latency";
  const names = isLatency ? percentiles.map((percentile) => `p${percentile}`) : ["errorRate"];

  const change = (value: number | null, missing: string): string =>
    value === null
      ? missing
      : `${value < 0 ? "" : "+"}${relative ? `${brief(100 * value)}%` : brief(value)}`;

  const heading = {
    worse: "worse by more than",
    "not-worse": "not worse by",
    undecided: "inconclusive so far at",
  }[decision];
  const findings = effects.map(({ baseline, candidate, effect, lower, upper }, i) => {
    const interval = `${change(lower, "-∞")} to ${change(upper, "+∞")}`;

    return `${names[i]} ${change(effect, "from 0")} [${interval}], ${brief(baseline)} → ${brief(candidate)}`;
  });
  const [before, after] = [data.baseline, data.candidate].map((each) =>
    Array.isArray(each) ? each.length : each.trials,
  );
  const sizes = `${before} and ${after} ${isLatency ? "samples" : "requests"}`;

  const numbers = effects.flatMap((effect, i) =>
    Object.entries(effect).flatMap(([key, value]) =>
      value === null ? [] : [[`${names[i]}.${key}`, value] as const],
    ),
  );

  return {
    verdict: VERDICTS[decision],
    reason: [`${heading} the margin of ${change(margin, "")}, on ${sizes}`, ...findings].join("; "),
    metrics: Object.fromEntries(numbers),
  };
}
