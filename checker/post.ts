import {
  type Context,
  digestOf,
  EDGE,
  fail,
  failIfAny,
  GLOBAL_PROJECT,
  type Graph,
  type Issue,
  laneOf,
  MAX_ANCESTORS,
  MAX_COMMIT_LEAD_MS,
  oneLine,
  parseIsoTime,
  type ReportDetail,
  refusalsIn,
  toIso,
  VERDICT,
  type WriteInput,
} from "../plugins/sdk/index.js";
import { EXCERPT_LENGTH, loadCleaner } from "./excerpt.js";
import { shardOf } from "./fields.js";
import { type LedgerQuery, type Recorded, recorded, toLedgerEntry } from "./ledger.js";
import { standingOf } from "./standing.js";
import type { StoredVerdict } from "./stored.js";
import { NAMED_FAILURES } from "./tally.js";
import { trackingOf } from "./tracking.js";
import type { LedgerEntry, Posted, Result } from "./verdict.js";
import { type Ruling, rulingsOf, writesOf } from "./writes.js";

const LINE_LENGTH = 500;
const NAME_LENGTH = 200;
/** A verdict that is younger than this has no age to renew. */
const MOMENT_MS = 100;

/** A commit keeps the place that it first got. One dated in the future would mask every other. */
function commitTime(supplied: string | undefined, now: number, earlier?: LedgerEntry) {
  const text = supplied ?? earlier?.committedAt ?? earlier?.createdAt;
  const time = text === undefined ? undefined : parseIsoTime(text);

  return time === undefined ? undefined : toIso(time > now + MAX_COMMIT_LEAD_MS ? now : time);
}

function detailOf({ part, shard, commit, committedAt, surroundings }: Result): ReportDetail {
  const { ancestors = [], attempt, inRepository } = surroundings ?? {};

  return {
    part,
    shard: shardOf(shard),
    attempt,
    ancestors: commit && ancestors.length > 0 ? ancestors.slice(0, MAX_ANCESTORS) : undefined,
    uncommitted: (!commit && committedAt !== undefined && inRepository) || undefined,
  };
}

/** The result with its texts fit to store. */
async function cleaned(result: Result): Promise<Result> {
  const clean = await loadCleaner();
  const line = (text?: string) => (text && clean(oneLine(text), LINE_LENGTH)) || undefined;
  const names = (all: string[]) =>
    all.slice(0, NAMED_FAILURES).map((name) => clean(oneLine(name), NAME_LENGTH));
  const { reading, excerpt } = result;

  return {
    ...result,
    reason: line(result.reason),
    branch: line(result.branch),
    trackedBranch: line(result.trackedBranch),
    runUrl: line(result.runUrl),
    excerpt: (excerpt && clean(excerpt, EXCERPT_LENGTH, "end")) || undefined,
    flaky: result.flaky && names(result.flaky),
    reading: reading && {
      ...reading,
      shares: reading.shares.map((share) => ({ ...share, failures: names(share.failures) })),
    },
  };
}

function fingerprint(entry: StoredVerdict, cells: LedgerEntry["cells"], detail: ReportDetail) {
  const { reportDigest, verdict, reason, exitCode, commit, branch, trackedBranch, runUrl } = entry;
  const judged = cells.map((cell) => `${cell.id} ${cell.verdict}`).sort();
  const origin = [commit, branch, trackedBranch, runUrl, detail.attempt];

  return digestOf([reportDigest, verdict, reason, exitCode, origin, judged]);
}

function latestOf(graph: Graph, query: LedgerQuery, lane?: string): Recorded | undefined {
  for (const each of recorded(graph, { ...query, live: true })) {
    if (lane === undefined || laneOf(each.report) === lane) return each;

    // With no commit to narrow it, the search for a lane could go through the whole ledger.
    if (!query.commit) break;
  }

  return undefined;
}

/** A pass is called `verified` only if the check's other reports leave it so. */
function addedUp(
  graph: Graph,
  entry: LedgerEntry,
): Pick<Posted, "verdict" | "reason" | "reported"> {
  const { check, commit, verdict, cells, shard, part, tracked } = entry;
  if (verdict !== "verified") return entry;

  const onCells = cells
    .filter(() => !commit && tracked && (shard ?? part) !== undefined)
    .flatMap(({ id }) => graph.checks(id).filter((reports) => reports.check === check))
    .map((reports) => ({ verdict: reports.conclusion()?.verdict, reason: "by its other parts" }));
  const sum = commit
    ? standingOf(graph, check, commit)
    : onCells.find((each) => each.verdict !== "verified");

  return sum?.verdict && sum.verdict !== verdict
    ? { verdict: sum.verdict, reason: sum.reason, reported: verdict }
    : entry;
}

function tellLimits({ check, cells, tracked, branch, trackedBranch }: Posted, context: Context) {
  if (cells.length === 0) {
    context.notice(`\`${check}\` bears on no cell, so only the ledger holds its verdict.`);
  } else if (!tracked) {
    context.notice(
      `\`${check}\` tracks ${trackedBranch}, so this verdict from ${branch ?? "no known branch"} ` +
        "counts only where its commit is asked for.",
    );
  }

  context.read((graph) => {
    for (const { id } of cells) {
      const status = graph.status(id);
      if (status !== "active") context.notice(`The cell ${graph.handle(id)} is ${status}.`);
    }
  });
}

/** Commits a verdict's writes, unless `repeatIn` finds it in the ledger already. */
export async function record(
  context: Context,
  { id, check, writes }: { id: string; check: string; writes: WriteInput[] },
  repeatIn: (graph: Graph) => LedgerEntry | undefined = () => undefined,
): Promise<Posted> {
  const prepared = await context.prepare(writes);

  const posted = await context.transaction((transaction): Posted | undefined => {
    const result = (entry: LedgerEntry, warnings: Issue[]): Posted => {
      const { verdict, reason, reported } = addedUp(transaction.graph(), entry);

      return { ...entry, verdict, reason, reported, warnings };
    };

    const repeated = repeatIn(transaction.graph());
    if (repeated) return { ...result(repeated, []), duplicateOf: repeated.id };

    const outcomes = transaction.commit(prepared);
    failIfAny(refusalsIn(outcomes));
    if (outcomes.some((outcome) => outcome.held)) return undefined;

    const graph = transaction.graph();
    const stored = graph.records.get(EDGE, id) ?? graph.records.get(VERDICT, id);
    const entry =
      (stored && toLedgerEntry(graph, stored)) ??
      fail("hook_failed", "A hook changed the verdict into something else.");

    return result(
      entry,
      outcomes.flatMap((outcome) => outcome.warnings),
    );
  });

  return posted ?? fail("verdict_held", `The verdict of \`${check}\` was held for review.`);
}

function projectsOf(graph: Graph, rulings: Ruling[], { caller }: Context): string[] {
  const firsts = rulings.flatMap(({ cells }) => cells.slice(0, 1));

  return [caller.project ?? GLOBAL_PROJECT, ...firsts.map((id) => graph.cell(id).scope.project)];
}

/** Puts a result in the ledger and on its cells, in one transaction. It reads no file. */
export async function post(context: Context, sent: Result): Promise<Posted> {
  const result = await cleaned(sent);
  const { cells: _cells, part: _part, shard: _shard, surroundings: _, reading, ...said } = result;
  const query = { check: result.check, commit: result.commit };

  const { rulings, projects, earlier } = context.read((graph) => {
    const found = rulingsOf(graph, result);
    const before = result.commit ? latestOf(graph, query)?.entry : undefined;

    return { rulings: found, projects: projectsOf(graph, found, context), earlier: before };
  });

  const [id, detail] = [context.newId(), detailOf(result)];
  const stored = {
    ...said,
    ...trackingOf(context, result, { projects, earlier }),
    committedAt: commitTime(result.committedAt, context.now(), earlier),
    project: context.caller.project,
  };
  const cells = rulings.flatMap((each) => each.cells.map((cell) => ({ ...each, id: cell })));
  const writes = writesOf({ id, stored, detail, reading }, rulings, context.newId);

  // Only a part's latest report can be repeated: red, green and the same red again must end red.
  const posted = await record(context, { id, check: result.check, writes }, (graph) => {
    const latest = stored.reportDigest ? latestOf(graph, query, laneOf(detail)) : undefined;
    if (!latest) return undefined;

    // A report that was written anew renews the verdict's age, even with the same bytes.
    // In CI it may be another job's, however soon it comes.
    const { entry, report } = latest;
    const renews =
      entry.writtenAt !== stored.writtenAt &&
      (detail.attempt !== undefined || Math.abs(graph.now - report.at) >= MOMENT_MS);
    const isSame = fingerprint(entry, entry.cells, report) === fingerprint(stored, cells, detail);

    return isSame && !renews ? entry : undefined;
  });
  tellLimits(posted, context);

  return posted;
}
