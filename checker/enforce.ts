// What the store makes of a result, whatever its poster says.
import {
  type AppliedCheck,
  type Context,
  GLOBAL_PROJECT,
  type Graph,
  MAX_ANCESTORS,
  MAX_COMMIT_LEAD_MS,
  parseIsoTime,
  type ReportDetail,
  toIso,
} from "../plugins/sdk/index.js";
import { shardOf } from "./fields.js";
import { patternsOf } from "./judge.js";
import { latestOf, recordedOn } from "./ledger.js";
import { baselineFor, judgeMetrics } from "./metrics.js";
import { policyFor } from "./policy.js";
import { refsOf } from "./rules.js";
import type { LedgerEntry, Result } from "./verdict.js";
import { type Ruling, rulingsOf } from "./writes.js";

/** A commit keeps the place that it first got. One dated in the future would mask every other. */
function commitTime(supplied: string | undefined, now: number, earlier?: LedgerEntry) {
  const text = supplied ?? earlier?.committedAt ?? earlier?.createdAt;
  const time = text === undefined ? undefined : parseIsoTime(text);

  return time === undefined ? undefined : toIso(time > now + MAX_COMMIT_LEAD_MS ? now : time);
}

function detailOf(result: Result, policy: string | undefined): ReportDetail {
  const { part, shard, commit, committedAt, surroundings, declared, reused } = result;
  const { ancestors = [], attempt, inRepository, inputs } = surroundings ?? {};

  return {
    part,
    shard: shardOf(shard),
    attempt,
    policy,
    parts: declared?.shards,
    inputs: commit && inputs,
    reused,
    ancestors: commit && ancestors.length > 0 ? ancestors.slice(0, MAX_ANCESTORS) : undefined,
    uncommitted: (!commit && committedAt !== undefined && inRepository) || undefined,
  };
}

/** A result under the applied rules, which neither the poster's flags nor its file can loosen. */
function enforce(sent: Result, applied: AppliedCheck): Result {
  const { cell, trackedBranch, shards, metrics } = applied;
  const patterns = patternsOf(applied);
  const isUnread =
    sent.verdict === "verified" && !sent.reading && !sent.reused && patterns.length > 0;
  const verdict = isUnread ? "partial" : sent.verdict;
  const own = [cell, ...(sent.reading ? applied.cells : refsOf(applied))];

  return {
    ...sent,
    verdict,
    reason: isUnread ? "its check names tests, and no report was read" : sent.reason,
    trackedBranch,
    declared: { shards, metrics, patterns },
    cells: [
      ...own.map((ref) => ({ ref, verdict })),
      ...sent.cells.map((each) => (isUnread ? { ...each, verdict } : each)),
    ],
  };
}

function projectsOf(graph: Graph, rulings: Ruling[], { caller }: Context): string[] {
  const firsts = rulings.flatMap(({ cells }) => cells.slice(0, 1));

  return [caller.project ?? GLOBAL_PROJECT, ...firsts.map((id) => graph.cell(id).scope.project)];
}

/** The result as the rules of its check make it, with its place among the check's other verdicts. */
export function ruled(context: Context, graph: Graph, sent: Result) {
  const { check, commit, surroundings } = sent;
  const isAdrift = !surroundings?.policyDigest && sent.cells.length === 0;
  const { policy, applied } = policyFor(graph, context, { check, commit, isAdrift });
  const vouched = { ...sent, branch: context.caller.branch ?? sent.branch };
  const enforced = applied ? enforce(vouched, applied) : vouched;
  const projects =
    policy && applied ? [policy.project] : projectsOf(graph, rulingsOf(graph, enforced), context);
  const earlier = commit ? latestOf(graph, { check, commit })?.entry : undefined;
  const committedAt = commitTime(sent.committedAt, graph.now, earlier);
  const detail = detailOf(enforced, applied?.digest);
  const ordinal = committedAt ? Date.parse(committedAt) : graph.now;
  const place = { commit, ordinal, code: "", at: graph.now, arrival: graph.now, seq: Infinity };
  const own = { ...detail, ...place, id: "", actor: "", verdict: enforced.verdict };
  const onCommit = commit && applied ? recordedOn(graph, { check, commit, projects }) : [];
  const result = judgeMetrics(enforced, {
    baseline: baselineFor(graph, { check, projects, own }),
    measuredBefore: [...new Set(onCommit.flatMap(({ entry }) => Object.keys(entry.metrics ?? {})))],
  });

  return { result: { ...result, committedAt }, detail, projects, earlier, policy, applied };
}
