import {
  findByPrefix,
  type Graph,
  parseDuration,
  type ReadSql,
  type Run,
  type Sql,
  toIso,
} from "../../plugins/sdk/index.js";
import type { Point } from "../board/schema.js";
import { settingsOf } from "../tables.js";
import { currentOf, gateStatusOf } from "./state.js";
import { covers, withoutText } from "./veil.js";

interface RunRow {
  id: string;
  program_id: string;
  version: number;
  at: number;
  actor: string;
  derive: number;
  commit_id: string | null;
  trigger: Run["trigger"];
  output: string | null;
  error: string | null;
  /** The projects whose text it saw, as JSON. */
  projects: string;
}

/** What a run needs to be repeated. */
export interface Recording {
  /** The journal entry that holds the spec. */
  specEntry: string;
  /** The last journal entry when it took its snapshot. */
  headEntry: string;
  /** The JSON that the function was given. Null after a purge. */
  input: string | null;
}

/** Runs are made under `recall.trust.v2`, and keep that number for their replay and their audit. */
const RULES = 2;

const RUN_COLUMNS =
  "id, program_id, version, at, actor, derive, commit_id, trigger, output, error, projects";

function toRun(row: RunRow): Run {
  return {
    id: row.id,
    programId: row.program_id,
    programVersion: row.version,
    output: JSON.parse(row.output ?? "null"),
    error: row.error ?? undefined,
    derive: row.derive === 1,
    commit: row.commit_id ?? undefined,
    trigger: row.trigger,
    actor: row.actor,
    createdAt: toIso(row.at),
  };
}

function sawOnlyWhatIsSeen(graph: Graph, row: RunRow): boolean {
  return covers(graph, JSON.parse(row.projects));
}

/** Drops a program's runs beyond the retention setting, and returns how many. */
function pruneRuns(sql: Sql, programId: string, now: number): number {
  const { keep_runs: keep, keep_ms: keepMs } = settingsOf(sql);

  const surplus = sql.run(
    `DELETE FROM program_runs WHERE seq IN
       (SELECT seq FROM program_runs WHERE program_id = :programId
        ORDER BY at DESC, seq DESC LIMIT -1 OFFSET :keep)`,
    { programId, keep },
  );
  if (keepMs === null) return surplus;

  return (
    surplus +
    sql.run("DELETE FROM program_runs WHERE program_id = ? AND at < ?", programId, now - keepMs)
  );
}

export function setRetention(
  sql: Sql,
  { runs, maxAge }: { runs?: number; maxAge?: string },
  now: number,
): { runs: number; maxAgeMs: number | null; removed: number } {
  const before = settingsOf(sql);
  const maxAgeMs =
    maxAge === undefined ? before.keep_ms : Math.round(parseDuration(maxAge) ?? 0) || null;
  sql.run(
    "UPDATE program_settings SET keep_runs = ?, keep_ms = ?",
    runs ?? before.keep_runs,
    maxAgeMs,
  );

  const removed = sql
    .all<{ id: string }>("SELECT DISTINCT program_id AS id FROM program_runs")
    .reduce((sum, { id }) => sum + pruneRuns(sql, id, now), 0);

  return { runs: runs ?? before.keep_runs, maxAgeMs, removed };
}

export function saveRun(
  sql: Sql,
  run: Run,
  { specEntry, headEntry, input }: Recording,
  projects: string[],
): void {
  const at = Date.parse(run.createdAt);

  sql.run(
    `INSERT INTO program_runs (${RUN_COLUMNS}, spec_entry, head_entry, input, rules)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[run.id, run.programId, run.programVersion, at, run.actor, Number(run.derive)],
    ...[run.commit ?? null, run.trigger, run.output && JSON.stringify(run.output)],
    ...[run.error ?? null, JSON.stringify(projects), specEntry, headEntry, input, RULES],
  );
  sql.run(
    "INSERT INTO program_totals VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET runs = runs + 1",
    run.programId,
    run.output ? "ok" : "error",
  );

  pruneRuns(sql, run.programId, at);
}

/** Newest first. */
export function listRuns(graph: Graph, programId: string | undefined, limit: number): Run[] {
  const runs: Run[] = [];
  const rows = graph.sql.iterate<RunRow>(
    `SELECT ${RUN_COLUMNS} FROM program_runs
     ${programId === undefined ? "" : "WHERE program_id = :programId"}
     ORDER BY at DESC, seq DESC`,
    { programId: programId ?? null },
  );

  for (const row of rows) {
    if (!graph.sees(row.program_id)) continue;

    const run = sawOnlyWhatIsSeen(graph, row) ? toRun(row) : withoutText(toRun(row), "hidden");
    if (runs.push(run) === limit) break;
  }

  return runs;
}

/** The latest runs as numbers, oldest first. A look at one commit is no part of the history. */
export function seriesOf(sql: ReadSql, programId: string, limit: number): Point[] {
  const rows = sql.all<Pick<RunRow, "at" | "derive"> & { fields: string | null }>(
    `SELECT at, derive, json_extract(output, '$.current', '$.passed', '$.status', '$.tripped') AS fields
     FROM program_runs WHERE program_id = ? AND commit_id IS NULL
     ORDER BY at DESC, seq DESC LIMIT ?`,
    programId,
    limit,
  );

  return rows.toReversed().map(({ at, derive, fields }) => {
    const [current, passed, status, tripped] = JSON.parse(fields ?? "[]");

    return {
      at: toIso(at),
      value: currentOf({ current }),
      status: fields === null ? "error" : gateStatusOf({ passed, status }),
      // Any other run leaves the alarm unused, and so the next would show the same trip again.
      tripped: derive === 1 && tripped === true,
    };
  });
}

export function findRun(graph: Graph, ref: string): Recording & { run: Run; rules: number } {
  type Row = RunRow & {
    spec_entry: string;
    head_entry: string;
    input: string | null;
    rules: number;
  };

  const from = {
    noun: "run",
    query: "SELECT * FROM program_runs",
    keep: (run: Row) => graph.sees(run.program_id) && sawOnlyWhatIsSeen(graph, run),
    remedy: "It may be past the retention limit. See `recall program runs`.",
  };
  const row = findByPrefix(graph.sql, ref, from, "run");

  return {
    run: toRun(row),
    specEntry: row.spec_entry,
    headEntry: row.head_entry,
    input: row.input,
    rules: row.rules,
  };
}

export function countRuns(sql: ReadSql): number {
  return sql.get<{ runs: number }>("SELECT count(*) AS runs FROM program_runs")?.runs ?? 0;
}

/** The runs that saw a purged cell keep only numbers. */
export function scrubRuns(sql: Sql, cellId: string): void {
  const rows = sql.all<RunRow>(
    `SELECT ${RUN_COLUMNS} FROM program_runs WHERE instr(input, ?)`,
    cellId,
  );

  for (const row of rows) {
    const { id, output, error } = withoutText(toRun(row), "purged");

    sql.run(
      "UPDATE program_runs SET input = NULL, output = ?, error = ? WHERE id = ?",
      output && JSON.stringify(output),
      error ?? null,
      id,
    );
  }
}
