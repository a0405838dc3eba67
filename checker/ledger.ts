import {
  commitKey,
  EDGE,
  type Graph,
  isTracked,
  laneOf,
  type Report,
  reportOf,
  type StoredRecord,
  sameCommit,
} from "../plugins/sdk/index.js";
import { storedVerdict } from "./stored.js";
import { type LedgerRow, RETIREMENT } from "./tables.js";
import type { LedgerEntry } from "./verdict.js";

export interface LedgerQuery {
  check?: string;
  commit?: string;
  /** Those of the verdict's first cell, or else of its poster. */
  projects?: string[];
  /** Leaves out retirements, and what they ended. */
  live?: boolean;
  oldestFirst?: boolean;
  /** Only those that name a failed or a flaky test. */
  namingTests?: boolean;
  /** With `commit`, only those that repeat each other in this way. */
  shape?: string;
}

/** A verdict as the ledger shows it, as the rules see it, and as it is indexed. */
export interface Recorded {
  entry: LedgerEntry;
  report: Report;
  project: string;
}

function cellsOf({ verdict: carried }: StoredRecord): LedgerEntry["cells"] {
  return carried?.targets.map((id) => ({ id, verdict: carried.verdict })) ?? [];
}

/** Undefined if it is not a verdict, or belongs to a project outside the graph's view. */
export function toLedgerEntry(graph: Graph, record: StoredRecord): LedgerEntry | undefined {
  const stored = storedVerdict(record);
  if (!stored) return undefined;

  const { project, parts = [], partOf: _, ...details } = stored;
  if (project !== undefined && graph.view.projects?.includes(project) === false) return undefined;

  const others = parts.flatMap((id) => graph.records.get(EDGE, id) ?? []);
  const { part, shard, retires, reused } = record.verdict?.detail ?? {};

  return {
    ...details,
    ...{ part, shard: shard && `${shard.index}/${shard.count}`, retires },
    reusedFrom: reused?.commit,
    tracked: record.verdict?.tracked ?? isTracked(details),
    cells: [record, ...others].flatMap(cellsOf),
    id: record.id,
    actor: record.actor,
    createdAt: record.updatedAt,
    journalId: record.journalId,
    otherJournalIds: others.map((other) => other.journalId),
  };
}

function inForce(graph: Graph, row: LedgerRow): StoredRecord | undefined {
  const record = graph.records.get(row.family, row.id);

  return record?.journalId === row.entry_id ? record : undefined;
}

/** Tells whether a row's check has been retired since, in its project. */
function retirements(graph: Graph): (row: LedgerRow) => boolean {
  const arrivalOf = ({ seq }: LedgerRow): number => {
    const { at, data } = graph.journal.at(seq, "record");

    return at + (data.skew ?? 0);
  };
  const all = graph.sql
    .all<LedgerRow>("SELECT * FROM checker_ledger WHERE commit_prefix = ?", RETIREMENT)
    .filter((row) => inForce(graph.whole(), row));

  return (row) =>
    row.commit_prefix === RETIREMENT ||
    all
      .filter(({ check_name, project }) => check_name === row.check_name && project === row.project)
      .some((end) => (arrivalOf(end) - arrivalOf(row) || end.seq - row.seq) > 0);
}

/** The verdicts that have not been rolled back or withdrawn, the last to arrive first. */
export function* recorded(graph: Graph, query: LedgerQuery): Generator<Recorded> {
  const { check, commit, projects, shape } = query;
  const isRetired = query.live ? retirements(graph) : () => false;
  const rows = graph.sql.iterate<LedgerRow>(
    `SELECT * FROM checker_ledger
       ${shape === undefined ? "WHERE 1" : "INDEXED BY checker_ledger_by_shape WHERE shape = :shape"}
       ${query.namingTests ? "AND names_tests" : ""}
       ${check === undefined ? "" : "AND check_name = :check"}
       ${commit === undefined ? "" : "AND commit_prefix = :prefix"}
       ${projects === undefined ? "" : "AND project IN (SELECT value FROM json_each(:projects))"}
     ORDER BY seq ${query.oldestFirst ? "" : "DESC"}`,
    {
      check: check ?? null,
      prefix: commitKey(commit ?? ""),
      projects: JSON.stringify(projects ?? []),
      shape: shape ?? null,
    },
  );

  // A commit is the same one in every project.
  const view = commit || projects ? graph.from({ projects: undefined }) : graph;

  for (const row of rows) {
    const record = isRetired(row) ? undefined : inForce(view, row);
    const entry = record && toLedgerEntry(view, record);
    if (!entry || (commit && !sameCommit(entry.commit, commit))) continue;

    // A verdict on no cell that format 1 stored has its numbers only in its text.
    const posted = record.verdict ?? { ...entry, committedAt: undefined, targets: [] };
    const report = reportOf(graph.journal.at(row.seq, "record"), posted);

    yield { entry, report, project: row.project };
  }
}

/** A commit's verdicts, the last first. Of those that repeat each other, only the first and the last. */
export function recordedOn(graph: Graph, query: LedgerQuery & { commit: string }): Recorded[] {
  const found = [...recorded(graph, { ...query, shape: "" })];
  const after = (shape: string) =>
    graph.sql.get<{ shape: string; check: string }>(
      `SELECT shape, check_name AS "check" FROM checker_ledger INDEXED BY checker_ledger_by_shape
       WHERE commit_prefix = ? AND shape > ? ORDER BY shape`,
      ...[commitKey(query.commit), shape],
    );

  for (let next = after(""); next; next = after(next.shape)) {
    if (next.check !== (query.check ?? next.check)) continue;

    const [last] = recorded(graph, { ...query, ...next });
    const [first] = recorded(graph, { ...query, ...next, oldestFirst: true });

    if (last) found.push(last);
    if (first && first.report.seq !== last?.report.seq) found.push(first);
  }

  return found.sort((a, b) => b.report.seq - a.report.seq);
}

export function checkedCells(graph: Graph, commit: string): { commits: string[]; cells: string[] } {
  const entries = recordedOn(graph, { commit, live: true }).map(({ entry }) => entry);

  return {
    commits: [...new Set(entries.flatMap((entry) => entry.commit ?? []))],
    cells: [...new Set(entries.flatMap(({ cells }) => cells.map(({ id }) => id)))],
  };
}

/** The first actor to post a check. For some projects, only their verdicts and a commit's count. */
export function ownerOf(
  graph: Graph,
  check: string,
  within: { projects?: string[]; commit?: string },
): string | undefined {
  const isRetired = retirements(graph);
  const rows = graph.sql.iterate<LedgerRow>(
    `SELECT * FROM checker_ledger WHERE check_name = :check AND (:projects IS NULL
       OR project IN (SELECT value FROM json_each(:projects)) OR commit_prefix = :prefix)
     ORDER BY seq`,
    {
      check,
      projects: within.projects ? JSON.stringify(within.projects) : null,
      prefix: within.commit ? commitKey(within.commit) : null,
    },
  );

  for (const row of rows) {
    const owner = isRetired(row) ? undefined : inForce(graph, row)?.actor;
    if (owner !== undefined) return owner;
  }

  return undefined;
}

/** The last to arrive, in any lane or in one. */
export function latestOf(graph: Graph, query: LedgerQuery, lane?: string): Recorded | undefined {
  for (const each of recorded(graph, { ...query, live: true })) {
    if (lane === undefined || laneOf(each.report) === lane) return each;

    // With no commit to narrow it, the search for a lane could go through the whole ledger.
    if (!query.commit) break;
  }

  return undefined;
}
