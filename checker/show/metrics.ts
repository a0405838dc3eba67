// A check's numbers on a commit, and on those before it.
import {
  type CheckRules,
  digestsIn,
  type Graph,
  isBefore,
  laneOf,
  type Report,
  sameCommit,
} from "../../plugins/sdk/index.js";
import { type Recorded, recordedOn } from "../ledger.js";
import { digestOfMetric } from "../metrics.js";
import type { Point, ShownMetric } from "./schemas.js";

const EARLIER_COMMITS = 29;

/** Each part's latest value counts, and one that broke its limit is never hidden by another's. */
function pointOf(name: string, onCommit: Recorded[]): Point | undefined {
  const measured = onCommit.filter(({ entry }) => Object.hasOwn(entry.metrics ?? {}, name));
  const latest = new Map(
    measured
      .toReversed()
      .map((each) => [`${laneOf(each.report)} ${each.report.attempt?.job}`, each]),
  );

  const points = Array.from(latest.values(), ({ entry, report }) => ({
    commit: entry.commit ?? "",
    value: entry.metrics?.[name] ?? 0,
    broken: digestsIn(report.tests?.failed).includes(digestOfMetric(name)),
  }));

  return points.find(({ broken }) => broken) ?? points.at(-1);
}

/** The verdicts on each of the tracked branch's commits before this one's, oldest first. */
function earlierCommits(graph: Graph, { entry, report: own, project }: Recorded): Recorded[][] {
  const { check, cells } = entry;
  const reports = cells[0] && graph.checks(cells[0].id).find((each) => each.check === check);
  const earlier = new Map<string, Report>();

  for (const report of reports?.commits({ tracked: true, ordinal: own.ordinal }) ?? []) {
    const counts = !sameCommit(report.commit, own.commit ?? "") && isBefore(report, own);

    if (counts && earlier.set(report.code, report).size === EARLIER_COMMITS) break;
  }

  return [...earlier.values()]
    .sort((a, b) => (isBefore(a, b) ? -1 : 1))
    .map(({ commit = "" }) =>
      recordedOn(graph, { check, commit, projects: [project], live: true }),
    );
}

/** `onCommit` are one check's verdicts, the last first. */
export function metricsOf(
  graph: Graph,
  onCommit: Recorded[],
  limits: CheckRules["metrics"] = {},
): ShownMetric[] {
  const measured = onCommit.flatMap(({ entry }) => Object.keys(entry.metrics ?? {}));
  const names = [...new Set([...Object.keys(limits), ...measured])];
  const earlier = names.length > 0 && onCommit[0] ? earlierCommits(graph, onCommit[0]) : [];

  return names.map((name) => ({
    name,
    limits: Object.hasOwn(limits, name) ? limits[name] : undefined,
    own: pointOf(name, onCommit),
    earlier: earlier.flatMap((verdicts) => pointOf(name, verdicts) ?? []),
  }));
}
