// Runs that leave no trace: on today's graph, over the past, and of a recorded run.
import { isDeepStrictEqual } from "node:util";
import {
  type Context,
  demand,
  EDGE,
  type Edge,
  type Entry,
  FIRST_GATE,
  fail,
  type Graph,
  type Issue,
  type ProgramInput,
  type ProgramProposal,
  type Run,
  toEdge,
  toIso,
} from "../../plugins/sdk/index.js";
import { warningsFor } from "../install.js";
import { findProgram, storedSpec } from "../program.js";
import { paramsOf, parseSpec } from "../spec.js";
import { statusOf } from "./alerting.js";
import { type Reads, snapshotOf } from "./bundle.js";
import { checkProvided, type Evaluation, evaluate, inputFor, type Runnable } from "./evaluate.js";
import { findRun } from "./history.js";

type Output = Run["output"];

export interface Rehearsal {
  output: Output;
  error?: string;
}

function outcomeOf(result: Evaluation): Rehearsal {
  return "output" in result ? { output: result.output } : { output: null, error: result.error };
}

/** A stored program, or a spec that is not stored, on the bundle that `ref` then names. */
async function runnable(context: Context, ref: string, raw: unknown): Promise<Runnable> {
  const program = context.read((graph): Runnable => {
    if (raw === undefined) return findProgram(graph, ref, context.caller.project);

    const spec = parseSpec(graph, raw);
    if (spec.source !== undefined)
      demand(context.caller, "review", "Running source that is not reviewed");

    return { id: "", hyperedgeId: graph.edge(ref, "ref").id, spec };
  });
  await checkProvided(context, program.spec);

  return program;
}

export async function testProgram(
  context: Context,
  ref: string,
  raw: unknown,
): Promise<Rehearsal & { proposals: ProgramProposal[]; warnings: Issue[] }> {
  const program = await runnable(context, ref, raw);
  const { input } = context.read((graph) => inputFor(graph, program));
  const result = await evaluate(context, program.spec, input);
  const proposals = ("output" in result && result.proposals) || [];

  return { ...outcomeOf(result), proposals, warnings: warningsFor(program, input) };
}

export async function replayRun(
  context: Context,
  ref: string,
): Promise<Rehearsal & { run: Run; matches: boolean }> {
  const { run, spec, input, rules } = context.read((graph) => {
    const recording = findRun(graph, ref);

    return { ...recording, spec: storedSpec(graph, recording.specEntry) };
  });
  if (input === null)
    fail("not_found", "What this run saw was erased by a purge.", { field: "run" });

  const operation = rules === 1 && spec.operation === "gate" ? FIRST_GATE : spec.operation;
  const outcome = outcomeOf(await evaluate(context, { ...spec, operation }, JSON.parse(input)));

  return { run, ...outcome, matches: isDeepStrictEqual(outcome.output, run.output) };
}

/** A new cell with no edges matters only as a member, or to an author's damaged trust. */
function mayMatter(entry: Entry, members: Set<string>, reads: Reads): boolean {
  if (entry.action !== "cell" || entry.data.relations.length > 0 || entry.data.slot) return true;

  return members.has(entry.targetId) || reads.distrusted.includes(entry.actor);
}

/** The next moment at which the bundle could look different. */
function nextMoment(graph: Graph, after: number, members: Set<string>, reads: Reads): number {
  const expiry = reads.nextExpiry ?? Infinity;

  for (const entry of graph.journal.oldestFirst({ since: after + 1 })) {
    if (entry.at >= expiry) break;
    if (mayMatter(entry, members, reads)) return entry.at;
  }

  return expiry;
}

export interface Backtest {
  since: string;
  until: string;
  /** How many different states of the bundle were judged. */
  runs: number;
  first: Output;
  last: Output;
  trips: (Rehearsal & { at: string; alert?: string })[];
}

/** Today's members, judged at every past moment at which the evidence on them changed. */
export async function backtest(
  context: Context,
  request: { ref: string; spec?: unknown; since: number; until?: number },
): Promise<Backtest> {
  const program = await runnable(context, request.ref, request.spec);
  const until = Math.min(request.until ?? Infinity, context.now());
  const record = context.read((graph) => graph.records.get(EDGE, program.hyperedgeId));
  const edge: Edge = record ? toEdge(record) : fail("not_found", "The program's bundle is gone.");
  const members = new Set(edge.members.map((member) => member.nodeId));

  const report: Backtest = {
    since: toIso(request.since),
    until: toIso(until),
    runs: 0,
    first: null,
    last: null,
    trips: [],
  };
  let [state, judged]: [unknown, string] = [null, ""];
  let agedAt: number | undefined;

  for (let now = request.since; now <= until; ) {
    const { bundle, reads } = context.read((graph) => snapshotOf(graph, edge, program), {
      asOf: now,
    });
    const seen = JSON.stringify(bundle);

    if (bundle.members.length > 0 && (seen !== judged || now === agedAt)) {
      const input: ProgramInput = { bundle, params: paramsOf(program.spec), state, now };
      const result = await evaluate(context, program.spec, input);
      const outcome = outcomeOf(result);
      const alert = "output" in result ? statusOf(result) : undefined;

      if ("output" in result) state = result.state ?? null;
      if (alert || !outcome.output || outcome.output.tripped)
        report.trips.push({ at: toIso(now), alert, ...outcome });

      report.runs += 1;
      report.first ??= outcome.output;
      report.last = outcome.output;
    }

    [judged, agedAt] = [seen, reads.nextExpiry];
    now = context.read((graph) => nextMoment(graph.whole(), now, members, reads));
  }

  return report;
}
