import {
  type Graph,
  type Issue,
  type Metric,
  type Program,
  plural,
  toIso,
} from "../plugins/sdk/index.js";
import { FAMILY, findProgram, labelOf, listPrograms } from "./program.js";
import { countRuns } from "./runs/history.js";
import { standpointOf } from "./runs/state.js";
import type { AgendaRow } from "./schedule/agenda.js";

/** Three missed heartbeats. */
const WORKER_SILENCE_MS = 15_000;
const OVERDUE_MS = 3000;
const MAX_NAMED = 10;

function count({ sql }: Graph, from: string, ...params: number[]): number {
  return sql.get<{ count: number }>(`SELECT count(*) AS count FROM ${from}`, ...params)?.count ?? 0;
}

export function liveWorkers(graph: Graph): number {
  return count(graph, "program_workers WHERE abs(seen_at - ?) < ?", graph.now, WORKER_SILENCE_MS);
}

export function statusCounts(graph: Graph): Record<string, number> {
  return {
    programs: graph.records.count(FAMILY),
    runs: countRuns(graph.sql),
    overduePrograms: count(graph, "program_agenda WHERE due_at < ?", graph.now - OVERDUE_MS),
    workers: liveWorkers(graph),
  };
}

export function statusWarnings(graph: Graph): Issue[] {
  const name = (row: AgendaRow): string => labelOf(findProgram(graph, row.program_id));
  const rows = (condition: string, ...params: number[]): AgendaRow[] =>
    graph.sql.all(
      `SELECT * FROM program_agenda WHERE ${condition} ORDER BY due_at LIMIT ${MAX_NAMED}`,
      ...params,
    );

  const unattended = count(graph, "program_agenda WHERE on_change OR slot_at IS NOT NULL");
  const warnings: Issue[] = [];

  if (unattended > 0 && liveWorkers(graph) === 0) {
    const message = `No worker is running for ${plural(unattended, "program")}, so nothing alerts by itself.`;
    warnings.push({ code: "no_worker", message, remedy: "Start `recall worker`." });
  }

  for (const row of rows("due_at < ?", graph.now - OVERDUE_MS)) {
    const message = `The program ${name(row)} is overdue since ${toIso(row.due_at)}.`;
    warnings.push({ code: "program_overdue", message });
  }

  for (const row of rows("errors > 0")) {
    const message = `The program ${name(row)} has failed ${plural(row.errors, "run")} in a row.`;
    warnings.push({ code: "program_failing", message, remedy: "See `recall program runs`." });
  }

  return warnings;
}

function labelsOf(program: Program): Record<string, string> {
  return { program: labelOf(program), id: program.id, operation: program.spec.operation };
}

/** Values are those of each program's last deriving run. */
export function programMetrics(graph: Graph): Metric[] {
  const { sql, now } = graph;
  const programs = listPrograms(graph).map((program) => ({
    program,
    labels: labelsOf(program),
    ...standpointOf(sql, program),
  }));
  const enabled = programs.filter(({ program }) => program.enabled);
  const oldest =
    sql.get<{ at: number | null }>("SELECT min(due_at) AS at FROM program_agenda")?.at ?? now;

  const gauge = (name: string, help: string, samples: Metric["samples"]): Metric => ({
    name,
    help,
    type: "gauge",
    samples,
  });

  return [
    gauge(
      "recall_program_value",
      "A program's value at its last deriving run",
      enabled.flatMap(({ labels, value }) => (value === undefined ? [] : [{ labels, value }])),
    ),
    gauge(
      "recall_program_status",
      "1 for the status that a gate or quorum had at its last deriving run",
      enabled.flatMap(({ labels, status: actual }) =>
        (actual ? ["pass", "fail", "inconclusive"] : []).map((status) => ({
          labels: { ...labels, status },
          value: Number(status === actual),
        })),
      ),
    ),
    {
      name: "recall_program_runs_total",
      help: "Recorded runs, by result",
      type: "counter",
      samples: programs.flatMap(({ program, labels }) =>
        sql
          .all<{ result: string; runs: number }>(
            "SELECT * FROM program_totals WHERE program_id = ?",
            program.id,
          )
          .map(({ result, runs }) => ({ labels: { ...labels, result }, value: runs })),
      ),
    },
    gauge("recall_programs_due", "Programs that are waiting for a run", [
      { value: count(graph, "program_agenda WHERE due_at <= ?", now) },
    ]),
    gauge("recall_worker_lag_seconds", "How long the oldest of them has waited", [
      { value: Math.max(0, now - oldest) / 1000 },
    ]),
    gauge("recall_workers", "Workers with a recent heartbeat", [{ value: liveWorkers(graph) }]),
  ];
}
