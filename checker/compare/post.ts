import * as z from "zod";
import { type Context, RecallError, type Verdict } from "../../plugins/sdk/index.js";
import { declaredAndFound } from "../collect.js";
import { patternsOf } from "../judge.js";
import { postFromHere } from "../step-summary.js";
import { digestOfName } from "../tally.js";
import { type Finding, ledgerEntrySchema, type Posted } from "../verdict.js";
import { measureOf, readBoth } from "./files.js";
import { type CompareInput, MEASURES, type Measure } from "./input.js";
import { judgeComparison } from "./judge.js";
import { termsOf } from "./terms.js";

type Said = Pick<Finding, "verdict" | "reason" | "metrics">;

/** Each measure is a part, so that a good error rate cannot answer for a bad latency. */
const partFor = ({ part }: CompareInput, measure: Measure): string =>
  part ? `${part} ${measure}` : measure;

/** The measures that the commit has a verdict on. */
async function measuresOn(
  context: Context,
  input: CompareInput,
  commit?: string,
): Promise<Measure[]> {
  const answer = await context.call("checker.ledger", { check: input.check, commit, limit: 200 });
  const { ledger } = z.object({ ledger: z.array(ledgerEntrySchema()) }).parse(answer);
  const parts = ledger.filter((entry) => commit ?? !entry.commit).map(({ part }) => part);

  return MEASURES.filter(
    (each) => each === (input.measure ?? each) && parts.includes(partFor(input, each)),
  );
}

/**
 * A refutation is a failed test that no comparison passes, so it stands for its commit: trying
 * again with other samples or a wider margin would otherwise get any canary through in the end.
 */
export async function postComparison(input: CompareInput, context: Context): Promise<Posted> {
  const { check, origin } = await declaredAndFound(context, input);
  const { shard, durationMs } = input;

  function post(measure: Measure, said: Said): Promise<Posted> {
    // A comparison stands in for none of the tests that its check requires.
    const lacks = said.verdict === "verified" ? patternsOf(check).map(digestOfName) : [];
    const verdict: Verdict = lacks.length > 0 ? "partial" : said.verdict;
    const failures = verdict === "refuted" ? [`${measure} ${said.reason}`] : [];
    const failed = failures.map(() => digestOfName(`the comparison of ${measure}`));
    const reading = {
      ran: 1,
      passed: [],
      covers: [],
      brokeOff: false,
      shares: [{ failed, failures, lacks }],
    };
    const cells = check.cells.map((ref) => ({ ref, verdict }));
    const part = partFor(input, measure);

    return postFromHere(
      { check: input.check, part, shard, durationMs, ...origin, ...said, verdict, cells, reading },
      context,
    );
  }

  async function look(): Promise<[Measure, Said]> {
    const data = await readBoth(input, context.notice);
    const measure = measureOf(data.baseline);

    return [measure, await judgeComparison(context, data, termsOf(input, measure))];
  }

  // A canary that has died leaves an empty file, and the pass of the look before must not outlive it.
  const [measure, said] = await look().catch(async (error) => {
    const reason = RecallError.from(error).message;

    for (const each of await measuresOn(context, input, origin.commit))
      await post(each, { verdict: "error", reason });

    throw error;
  });
  const posted = await post(measure, said);

  if (posted.verdict === "refuted" && posted.reported) {
    context.notice(
      "An earlier refutation of this commit stands. If it was a mistake, undo its entry in `recall checker ledger` with `recall rollback apply`.",
    );
  }

  return posted;
}
