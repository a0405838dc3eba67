import {
  type AdmitResult,
  ALERT_SINKS,
  admitResult,
  type Context,
  fail,
  type Run,
} from "../../plugins/sdk/index.js";
import { findProgram } from "../program.js";
import { prepareDerived } from "./derive.js";
import { evaluate } from "./evaluate.js";
import { missedTurn } from "./missed-turns.js";
import { hasMoved, record, wasPurgedSince } from "./record.js";
import { type RunRequest, type Start, startOf } from "./start.js";

const MAX_ATTEMPTS = 20;

export interface RunResult {
  run: Run;
  derived: AdmitResult[];
}

/** Undefined if another run, or a change to the program, committed while the sandbox was running. */
async function attempt(context: Context, start: Start): Promise<RunResult | undefined> {
  const { program, input, derive } = start;
  const evaluation = await evaluate(context, program.spec, input);
  const sinks = derive ? await context.extensions(ALERT_SINKS) : [];

  const proposals = derive && "output" in evaluation ? evaluation.proposals : undefined;
  const prepared = await prepareDerived(context, start, proposals);

  return context.transaction((transaction) => {
    const graph = transaction.graph();
    if ((derive && hasMoved(graph, start)) || wasPurgedSince(graph.whole(), start.head))
      return undefined;

    const { run, outcomes } = record(context, transaction, { start, evaluation, prepared }, sinks);

    return { run, derived: outcomes.map((outcome) => admitResult(transaction.graph(), outcome)) };
  });
}

/** Gives each turn that a run of the present would miss a run of its own. True if there was one. */
export async function catchUp(context: Context, ref: string): Promise<boolean> {
  for (let caught = false; ; caught = true) {
    const program = context.read((graph) => findProgram(graph, ref));
    const turn = program.enabled ? await missedTurn(context, program) : undefined;
    if (!turn) return caught;

    const request = { program: program.id, derive: true };
    const start = context.read((graph) => startOf(graph, request, "change", turn.moment));

    // Another run may have got past that moment meanwhile.
    const isOpen = start.previous.revision === turn.revision;
    if (isOpen && (await attempt(context, start))?.run.error) return true;
  }
}

/** The start is read before the search for missed turns, so that none can slip in between. */
async function caughtUp(context: Context, request: RunRequest): Promise<Start> {
  for (;;) {
    const start = context.read((graph) => startOf(graph, request, "request"));

    if (!start.derive || !(await catchUp(context, request.program))) return start;
  }
}

/** Runs a program and records the run. Its cells, state and alerts commit with it or not at all. */
export async function runProgram(context: Context, asked: RunRequest): Promise<RunResult> {
  const { id } = context.read((graph) => findProgram(graph, asked.program, context.caller.project));
  const request = { ...asked, program: id };

  for (let tries = 0; tries < MAX_ATTEMPTS; tries += 1) {
    const result = await attempt(context, await caughtUp(context, request));
    if (result) return result;
  }

  return fail("store_busy", "Other runs of this program kept committing first.");
}
