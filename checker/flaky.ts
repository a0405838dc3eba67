import { digestsIn, type Graph, laneOf } from "../plugins/sdk/index.js";
import { type Recorded, recorded, recordedOn } from "./ledger.js";

export interface FlakyTest {
  test: string;
  check: string;
  project: string;
  /** On how many commits it both failed and passed. */
  commits: number;
  lastCommit: string;
  lastAt: string;
}

/** A verdict names no test that passed. But a green run of as many tests, by the same job, had them all. */
function passedBeside({ report }: Recorded, others: Recorded[]): boolean {
  return others.some(
    ({ report: other }) =>
      other.verdict === "verified" &&
      laneOf(other) === laneOf(report) &&
      other.attempt?.job === report.attempt?.job &&
      other.seq < report.seq &&
      (other.attempt?.number !== report.attempt?.number ||
        other.attempt?.run !== report.attempt?.run ||
        !other.attempt) &&
      (other.tests?.ran ?? 0) >= (report.tests?.ran ?? Infinity),
  );
}

function flakyIn(each: Recorded, onCommit: Recorded[]): string[] {
  const { flaky = [], failures = [], metrics } = each.entry;
  const failedLater =
    !metrics && digestsIn(each.report.tests?.failed).length > 0 && passedBeside(each, onCommit);

  return [...flaky, ...(failedLater ? failures : [])];
}

/** The tests that both failed and passed on one commit, the most frequent first. */
export function flakyTests(
  graph: Graph,
  { since, ...query }: { check?: string; projects?: string[]; since: number },
): FlakyTest[] {
  const seen = new Set<string>();
  const found = new Map<string, FlakyTest>();

  for (const { entry, report, project } of recorded(graph, {
    ...query,
    live: true,
    namingTests: true,
  })) {
    if (report.at < since) break;

    const { check: name, commit, createdAt } = entry;
    const place = JSON.stringify([project, name, report.code]);
    if (!commit || seen.has(place)) continue;

    seen.add(place);
    const onCommit = recordedOn(graph, { check: name, commit, projects: [project], live: true });

    for (const test of new Set(onCommit.flatMap((each) => flakyIn(each, onCommit)))) {
      const key = JSON.stringify([project, name, test]);
      const known = found.get(key) ?? {
        test,
        check: name,
        project,
        commits: 0,
        lastCommit: commit,
        lastAt: createdAt,
      };

      found.set(key, { ...known, commits: known.commits + 1 });
    }
  }

  return [...found.values()].sort((a, b) => b.commits - a.commits);
}
