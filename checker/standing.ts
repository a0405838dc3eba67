// What the ledger says of one commit, by the same rules as a gate.

import {
  type AppliedPolicy,
  answers,
  beganAfter,
  type Conclusion,
  conclude,
  digestsIn,
  type Graph,
  inLanes,
  isReportedSince,
  isTracked,
  lacksOf,
  type Report,
  type ReportDetail,
  restoresIn,
  restsOn,
  stillEarned,
  worst,
} from "../plugins/sdk/index.js";
import { type Recorded, recorded, recordedOn } from "./ledger.js";
import type { Standing } from "./verdict.js";

const MAX_NAMED = 5;

/** A declared check is its project's own, although a fork has the same commits. */
export interface Rules {
  project: string;
  digest?: string;
}

/** Those of a verdict's named failures that are among the tests that never passed again. */
export function stillFailing(
  { entry, report }: Pick<Recorded, "entry" | "report">,
  failed: string[],
): string[] {
  const digests = digestsIn(report.tests?.failed);

  return entry.failures?.filter((_, at) => failed.includes(digests[at] ?? "")) ?? [];
}

function reasonOf(conclusion: Conclusion, all: Recorded[]): string | undefined {
  const { report, refutations } = conclusion;
  const entryOf = ({ id }: Report) => all.find(({ entry }) => entry.id === id)?.entry;

  const names = refutations.flatMap(({ report: refuting, failed }) => {
    const entry = entryOf(refuting);

    return entry ? stillFailing({ entry, report: refuting }, failed) : [];
  });

  if (names.length > 0) return `failing: ${[...new Set(names)].slice(0, MAX_NAMED).join(", ")}`;

  return (report.verdict === "verified" && lacksOf(conclusion)) || entryOf(report)?.reason;
}

/** A check's verdicts on a commit, and how they add up: as a whole, and then on each of their cells. */
export function conclusionsOn(graph: Graph, check: string, commit: string, applied?: Rules) {
  const own = applied && [applied.project];
  const on = (about: string): Recorded[] =>
    recordedOn(graph, { check, commit: about, projects: own, live: true });
  const reportsIn = (some: Recorded[]): Report[] => inLanes(some.map(({ report }) => report));
  const all = on(commit);
  const projects = [...new Set(all.map(({ project }) => project))];
  const cells = new Set(all.flatMap(({ entry }) => entry.cells.map(({ id }) => id)));

  function* tracked(): Generator<Report> {
    for (const { entry, report } of recorded(graph, { check, projects, live: true })) {
      if (isTracked(entry)) yield report;
    }
  }

  const conclusions = [
    conclude(
      stillEarned(reportsIn(all), (source) => reportsIn(on(source))),
      tracked,
    ),
    ...[...cells].map((id) =>
      graph
        .checks(id)
        .find((reports) => reports.check === check)
        ?.conclusion(commit),
    ),
  ].filter((conclusion) => conclusion !== undefined);

  return { all, conclusions };
}

/** The check as a whole, unless it is worse on some cell that its later reports left out. */
export function standingOf(graph: Graph, check: string, commit: string, applied?: Rules): Standing {
  const { all, conclusions } = conclusionsOn(graph, check, commit, applied);
  const policy = applied?.digest;
  const verdict = worst(conclusions.map((each) => each.verdict));
  const deciding = conclusions.find((each) => each.verdict === verdict);

  const isCurrent = (whole: Conclusion): boolean =>
    restsOn(whole, (report) => report.policy === policy);

  if (policy && verdict === "verified" && deciding && !isCurrent(deciding)) {
    return {
      check,
      verdict: "partial",
      reason: "it has not been judged by its present rules",
      id: deciding.report.id,
    };
  }

  const [restore] = restoresIn(graph);

  if (
    restore &&
    verdict === "verified" &&
    !conclusions.every((each) => isReportedSince(each, restore))
  ) {
    const reason = "the store was restored since, and may have lost a later report";

    return { check, verdict: "partial", reason, id: deciding?.report.id };
  }

  return deciding
    ? { check, verdict, reason: reasonOf(deciding, all), id: deciding.report.id }
    : unchecked(check);
}

export function unchecked(check: string): Standing {
  return { check, verdict: "unverifiable", reason: "it has not checked this commit" };
}

/** The checks that the tracked branch of these projects had before the commit was checked. */
function awaitedChecks(graph: Graph, onCommit: Recorded[]): string[] {
  const projects = [...new Set(onCommit.map(({ project }) => project))];
  const reports = onCommit.map(({ report }) => report);
  const names = graph.sql.all<{ name: string }>(
    `SELECT DISTINCT check_name AS name FROM checker_ledger
     WHERE project IN (SELECT value FROM json_each(?))`,
    JSON.stringify(projects),
  );

  return names
    .map(({ name }) => name)
    .filter((check) => {
      for (const each of recorded(graph, { check, live: true, oldestFirst: true })) {
        const counts = each.entry.tracked && each.entry.commit && projects.includes(each.project);
        if (counts) return !beganAfter(each.report, reports);
      }

      return false;
    });
}

/** Each check with a verdict on the commit and, if asked for, each that should have one by now. */
export function standingsAt(
  graph: Graph,
  commit: string,
  withAwaited: boolean,
  policy?: AppliedPolicy,
): Standing[] {
  const onCommit = recordedOn(graph, { commit, live: true });
  const digests = new Map(
    policy?.checks.map(({ name, digest }) => [name, { digest, project: policy.project }]),
  );
  const reported = new Set([...onCommit.map(({ entry }) => entry.check), ...digests.keys()]);
  const awaited = withAwaited && digests.size === 0 ? awaitedChecks(graph, onCommit) : [];

  return [
    ...[...reported].map((check) => standingOf(graph, check, commit, digests.get(check))),
    ...awaited
      .filter((check) => !reported.has(check))
      .map((check) => ({
        ...unchecked(check),
        reason: "it has not checked this commit. If it is gone, use `recall checker retire`",
      })),
  ];
}

/** The tests that have failed on the commit, in reports that this next one can clear. */
export function clearableFailures(
  graph: Graph,
  next: Pick<ReportDetail, "part" | "shard" | "attempt"> & { check: string; commit: string },
): string[] {
  const { check, commit, part, shard, attempt } = next;
  const all = recordedOn(graph, { check, commit, live: true }).map(({ report }) => report);

  const failures = all
    .filter((report) => {
      const retry = { ...report, part, shard, attempt, arrival: Infinity };

      return answers(retry, report);
    })
    .flatMap(({ tests }) => digestsIn(tests?.failed));

  return [...new Set(failures)];
}
