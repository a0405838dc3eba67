import {
  type Bundle,
  type Context,
  clip,
  declaredAnswerSchema,
  type Graph,
  type Issue,
  isObject,
  type Program,
  plural,
  RecallError,
  releaseOf,
  STATUS_WARNINGS,
  toIso,
} from "../../plugins/sdk/index.js";
import { labelOf, listPrograms } from "../program.js";
import { type Evaluation, evaluate, inputFor, type Result } from "../runs/evaluate.js";
import { listRuns, seriesOf } from "../runs/history.js";
import { currentOf, gateStatusOf, standpointOf } from "../runs/state.js";
import { covers, veil } from "../runs/veil.js";
import { agendaOf } from "../schedule/agenda.js";
import { isForeign, isWatch, judgesCommits } from "../spec.js";
import { commitsOf, newerCommit, overrideOf } from "./commits.js";
import { BOARD_STATUSES, type Board, type Tile } from "./schema.js";

const MEMBERS_SHOWN = 3;
const MAX_REASONS = 51;
const REASON_LENGTH = 500;

type Judgement = Pick<Tile, "status" | "value" | "reasons" | "requirements">;

function broke(cause: string): Judgement {
  return { status: "error", reasons: [clip(cause, REASON_LENGTH)] };
}

/** Why a program that has no `passed` stands tripped, if it does. */
function alarmOf({ spec }: Program, { output, state }: Result): string | undefined {
  // A watch trips for one run only, but the fall stands until the value has recovered.
  if (isWatch(spec)) {
    const fellFrom = isObject(state) ? state.fellFrom : undefined;

    return fellFrom === undefined
      ? undefined
      : `the value fell from ${fellFrom}, and has not recovered`;
  }

  if (output.tripped !== true) return undefined;

  return spec.operation === "trend" ? `the trend is ${output.direction}` : "it reports a trip";
}

function judgementOf(program: Program, result: Evaluation): Judgement {
  if ("error" in result) return broke(result.error);

  const { output } = result;
  const value = currentOf(output);
  const status = gateStatusOf(output);
  const reasons = (Array.isArray(output.reasons) ? output.reasons : [])
    .filter((reason) => typeof reason === "string")
    .slice(0, MAX_REASONS)
    .map((reason) => clip(reason, REASON_LENGTH));
  const declared = releaseOf(program.spec) && declaredAnswerSchema().safeParse(output).data;
  if (status) return { status, value, reasons, requirements: declared?.requirements };

  const alarm = alarmOf(program, result);

  return alarm
    ? { status: "tripped", value, reasons: reasons.length > 0 ? reasons : [alarm] }
    : { status: "watching", value, reasons };
}

/** What is known without a run. */
function foregone(graph: Graph, program: Program): Judgement | undefined {
  if (!program.enabled)
    return { status: "disabled", reasons: ["it is disabled, and does not run"] };

  // Code that runs into its time limit would hold up the sandbox at each refresh of each screen.
  const errors = isForeign(program.spec) ? (agendaOf(graph.sql, program.id)?.errors ?? 0) : 0;
  if (errors === 0) return undefined;

  const cause = listRuns(graph, program.id, 1)[0]?.error ?? "";

  return broke(`it has failed ${plural(errors, "run")} in a row. ${cause}`.trim());
}

function weakest({ members }: Bundle): Tile["members"] {
  return members
    .toSorted((a, b) => Number(b.broken) - Number(a.broken) || a.effective - b.effective)
    .slice(0, MEMBERS_SHOWN)
    .map(({ nodeId, title, effective, broken }) => ({ id: nodeId, title, effective, broken }));
}

async function tileOf(context: Context, program: Program, runs: number): Promise<Tile> {
  const { id, spec } = program;
  const { input, veiled, known, series, newer } = context.read((graph) => {
    const previous = standpointOf(graph.sql, program);
    const { input } = inputFor(graph, program, previous);

    return {
      input,
      newer: newerCommit(graph, input.bundle),
      veiled: !covers(graph, previous.projects),
      known: foregone(graph, program),
      series: seriesOf(graph.sql, id, runs),
    };
  });

  const judgement =
    known ??
    (await evaluate(context, spec, input).then(
      (evaluation) => judgementOf(program, veiled ? veil(evaluation) : evaluation),
      (error) => broke(RecallError.from(error).message),
    ));
  const isRuling = ["pass", "fail", "inconclusive"].includes(judgement.status);

  return {
    id,
    label: labelOf(program),
    operation: spec.operation,
    description: spec.description ?? input.bundle.title,
    ...judgement,
    judgesCommits: spec.operation === "gate" || (judgesCommits(spec) && isRuling),
    ...commitsOf(program, input.bundle),
    newer,
    project: releaseOf(spec)?.project,
    override: isRuling ? await overrideOf(context, program, input.bundle) : undefined,
    memberCount: input.bundle.members.length,
    members: weakest(input.bundle),
    series,
  };
}

/** They name things from the whole store. One who sees less must still know that alerts have stopped. */
async function warningsFor(context: Context): Promise<Issue[]> {
  // An alert that was lost stays lost, so it would stand on the wall for good.
  const all = (await context.extensions(STATUS_WARNINGS))
    .flat()
    .filter(({ code }) => code !== "deliveries_failed");
  if (!context.caller.projects) return all;

  const message = "An alert channel is off, so some alerts are not sent.";

  return all.some(({ code }) => code === "channel_disabled")
    ? [{ code: "channel_disabled", message, remedy: "Ask an admin to turn it on." }]
    : [];
}

/** Judges each program now, as `gate` does: its last run may be old, or there may be no worker. */
export async function boardOf(context: Context, runs: number): Promise<Board> {
  const rank = (tile: Tile): number => BOARD_STATUSES.indexOf(tile.status);
  const programs: Tile[] = [];

  for (const program of context.read((graph) => listPrograms(graph))) {
    programs.push(await tileOf(context, program, runs));
  }

  return {
    at: toIso(context.now()),
    programs: programs.sort(
      (a, b) => rank(a) - rank(b) || a.label.localeCompare(b.label, "en", { numeric: true }),
    ),
    warnings: await warningsFor(context),
  };
}
