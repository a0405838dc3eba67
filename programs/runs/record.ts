import {
  type AlertSink,
  type Context,
  type Graph,
  type Outcome,
  type Prepared,
  type Run,
  refusalsIn,
  type Transaction,
  toIso,
} from "../../plugins/sdk/index.js";
import { FAMILY } from "../program.js";
import { markRead, progressOf, settle } from "../schedule/agenda.js";
import { alertOf, errorAlert, evidenceAlert, fingerprintOf } from "./alerting.js";
import type { Evaluation } from "./evaluate.js";
import { saveRun } from "./history.js";
import type { Start } from "./start.js";
import { revisionOf, saveStandpoint } from "./state.js";
import { withoutText } from "./veil.js";

/** A run that has been through the sandbox and the hooks, and awaits its transaction. */
export interface Computed {
  start: Start;
  evaluation: Evaluation;
  prepared?: Prepared;
}

/** Whether another run, or a change to the program, has committed since the start. */
export function hasMoved(graph: Graph, { program, previous, agenda }: Start): boolean {
  return (
    graph.records.get(FAMILY, program.id)?.journalId !== program.journalId ||
    revisionOf(graph.sql, program) !== previous.revision ||
    progressOf(graph.sql, program.id)?.settled !== agenda?.settled
  );
}

/** A snapshot from before a purge could put the erased text back. */
export function wasPurgedSince(graph: Graph, seq: number): boolean {
  for (const entry of graph.journal.after(seq)) if (entry.action === "purge") return true;

  return false;
}

function refusalIn(outcomes: Outcome[]): { error: string } | undefined {
  const [refusal] = refusalsIn(outcomes);

  return refusal && { error: `A derived write was refused: ${refusal.message}` };
}

/** What only a deriving run does: it moves the state and the agenda on, and raises the alerts. */
function advance(
  context: Context,
  { sql, graph }: Transaction,
  start: Start,
  run: Run,
  result: Evaluation,
  sinks: AlertSink[],
): void {
  const { program, previous, agenda, input } = start;
  const bodies = [errorAlert(program, run, agenda?.errors ?? 0)];

  if ("output" in result) {
    bodies.push(evidenceAlert(graph().whole(), program, input.bundle, result, previous));
    saveStandpoint(sql, program, { ...input, ...start.reads }, result, fingerprintOf(result));
  }

  markRead(sql, program.id, start.reads);
  if (agenda) settle(sql, program, agenda, run, context.now());

  for (const body of bodies.filter((candidate) => candidate !== undefined)) {
    const alert = alertOf(context.newId(), program, run, body);
    for (const sink of sinks) sink.enqueue(sql, alert, program.spec.alerts);
  }
}

/** Writes a run with its cells, state and alerts. It is returned as the caller may see it. */
export function record(
  context: Context,
  transaction: Transaction,
  { start, evaluation, prepared }: Computed,
  sinks: AlertSink[],
): { run: Run; outcomes: Outcome[] } {
  const { program, input, derive, commit, trigger } = start;
  const outcomes = prepared ? transaction.commit(prepared) : [];
  const result = refusalIn(outcomes) ?? evaluation;

  const run: Run = {
    id: context.newId(),
    programId: program.id,
    programVersion: program.version,
    ...("output" in result ? { output: result.output } : { output: null, error: result.error }),
    derive,
    commit,
    trigger,
    actor: context.caller.actor,
    createdAt: toIso(input.now),
  };

  saveRun(
    transaction.sql,
    run,
    { specEntry: program.journalId, headEntry: start.headEntry, input: JSON.stringify(input) },
    start.reads.projects,
  );
  if (derive) advance(context, transaction, start, run, result, sinks);

  return start.veiled ? { run: withoutText(run, "hidden"), outcomes: [] } : { run, outcomes };
}
