// All that the checks have said of one commit.
import {
  appliedPolicies,
  type Conclusion,
  completedCommit,
  type Graph,
  isIndexActor,
  lacksOf,
  laneOf,
  worst,
} from "../../plugins/sdk/index.js";
import { type Recorded, recordedOn } from "../ledger.js";
import { conclusionsOn, standingOf, stillFailing } from "../standing.js";
import { metricsOf } from "./metrics.js";
import type { ShownCheck, ShownReport } from "./schemas.js";

const MAX_REPORTS = 100;
const NOTES_SHOWN = 3;

/** A declared check's own cell says nothing that its name does not. */
function notesOf(graph: Graph, { entry }: Recorded): ShownReport["about"] {
  return entry.cells
    .filter(({ id }) => graph.has(id))
    .slice(0, NOTES_SHOWN + 1)
    .map(({ id }) => graph.cell(id))
    .filter(({ actor }) => !isIndexActor(actor))
    .slice(0, NOTES_SHOWN)
    .map(({ id, title }) => ({ id, title }));
}

function shownReport(
  graph: Graph,
  each: Recorded,
  conclusions: Conclusion[],
  passes: boolean,
): ShownReport {
  const { cells: _cells, otherJournalIds: _others, excerpt, ...entry } = each.entry;
  const open = conclusions
    .flatMap(({ refutations }) => refutations)
    .find(({ report }) => report.id === entry.id);

  return {
    ...entry,
    about: notesOf(graph, each),
    excerpt: entry.verdict === "verified" ? undefined : excerpt,
    cleared: entry.verdict === "refuted" ? !open : entry.verdict !== "verified" && passes,
    failing: open ? stillFailing(each, open.failed) : [],
    failingCount: open?.failed.length ?? 0,
  };
}

function shownCheck(graph: Graph, check: string, commit: string, project?: string): ShownCheck {
  const [policy] = project === undefined ? [] : appliedPolicies(graph, project);
  const declared = policy?.checks.find(({ name }) => name === check);
  const rules = policy && { project: policy.project, digest: declared?.digest };
  const { all, conclusions } = conclusionsOn(graph, check, commit, rules);
  const { verdict, reason } = standingOf(graph, check, commit, rules);

  const passes = worst(conclusions.map((each) => each.verdict)) === "verified";
  const isFine = (report: ShownReport): number =>
    Number(report.cleared || report.verdict === "verified");
  const byLane = (a: Recorded, b: Recorded): number =>
    laneOf(a.report).localeCompare(laneOf(b.report), "en", { numeric: true });
  const reports = all
    .toSorted(byLane)
    .map((each) => shownReport(graph, each, conclusions, passes))
    .sort((a, b) => isFine(a) - isFine(b));

  return {
    ...{ check, project, verdict, reason },
    lacks: conclusions.map(lacksOf).find(Boolean),
    reports: reports.slice(0, MAX_REPORTS),
    reportCount: reports.length,
    metrics: metricsOf(graph, all, declared?.metrics),
  };
}

/** A declared check is its project's own, although a fork has the same commits. */
function distinctChecks(graph: Graph, all: Recorded[]): { check: string; project?: string }[] {
  const projects = new Set(all.map(({ project }) => project));
  const declared = new Map(
    Array.from(projects, (project) => [project, appliedPolicies(graph, project)[0]?.checks]),
  );
  const checks = all.map(({ entry: { check }, project }) =>
    declared.get(project)?.some(({ name }) => name === check) ? { check, project } : { check },
  );

  return [...new Map(checks.map((each) => [JSON.stringify(each), each])).values()];
}

function worstFirst(a: ShownCheck, b: ShownCheck): number {
  if (a.verdict === b.verdict) return a.check.localeCompare(b.check, "en");

  return worst([a.verdict, b.verdict]) === a.verdict ? -1 : 1;
}

export function checksOn(graph: Graph, typed: string): { commit: string; checks: ShownCheck[] } {
  const all = recordedOn(graph, { commit: typed, live: true });
  const commit = completedCommit(
    typed,
    all.map(({ entry }) => entry),
  );
  const checks = distinctChecks(graph, all).map(({ check, project }) =>
    shownCheck(graph, check, commit, project),
  );

  return { commit, checks: checks.sort(worstFirst) };
}
