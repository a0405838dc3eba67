// A gate, a commit, and what the one says of the other.
import * as z from "zod";
import {
  actOf,
  type CheckState,
  type Context,
  checkStates,
  declaredAnswerSchema,
  EDGE,
  type Graph,
  isAbout,
  lazy,
  PROGRAMS,
  type Program,
  provider,
  type Report,
  releaseOf,
  type StoredRecord,
  shortId,
  toIso,
} from "../../sdk/index.js";
import { openActs } from "../acts/rights.js";
import { liveFreezes, recordsOn } from "../gates.js";
import type { Commit, Ruling, ShownAct, ShownGate } from "./schemas.js";

/** A job that retries a closed gate records a refusal each time. */
const MAX_REFUSALS = 5;

const placeSchema = lazy(() =>
  z.object({
    metadata: z.object({
      branch: z.string().optional().catch(undefined),
      committedAt: z.iso.datetime({ offset: true }).optional().catch(undefined),
    }),
  }),
);

function shown(record: StoredRecord): ShownAct {
  const { id, act, actor, at, reason, until, overridden, rollback } = actOf(record);
  const times = { at: toIso(at), until: until === undefined ? undefined : toIso(until) };

  return { id, journalId: record.journalId, act, actor, reason, overridden, rollback, ...times };
}

export function describeGate(graph: Graph, { caller }: Context, gate: Program): ShownGate {
  const { id, name = shortId(id), enabled } = gate;
  const release = releaseOf(gate.spec);
  const freezes = liveFreezes(graph, id);

  return {
    ...{ id, name, enabled, project: release?.project },
    longestOverride: release?.override.maxFor,
    freezes: freezes.map(shown),
    may: release && enabled ? openActs(caller, release, freezes) : [],
  };
}

/** With what one of its reports says of where it lies. */
export function describeCommit(graph: Graph, commit: string, report?: Report): Commit {
  const edge = report && graph.records.get(EDGE, report.id);

  return { commit, ...placeSchema().safeParse(edge?.value).data?.metadata };
}

function checkRow(state: CheckState): Ruling["requirements"][number] {
  const { check, verdict, id, reason, runUrl } = state;
  const said = verdict ? `is ${verdict}${reason ? `: ${reason}` : ""}` : "has not checked it";

  return {
    ...{ kind: "check", name: check, evidence: id ? [id] : [], runUrl },
    status: verdict === "verified" ? "pass" : verdict === "refuted" ? "fail" : "inconclusive",
    detail: `the check "${check}" ${said}`,
  };
}

function actsOn(graph: Graph, gate: Program, commit: string): ShownAct[] {
  const acts = recordsOn(graph, gate.id, commit)
    .filter((record) => isAbout(actOf(record), commit))
    .map(shown);
  const refusals = acts.filter(({ act }) => act === "refusal").slice(0, MAX_REFUSALS);

  return acts.filter((each) => each.act !== "refusal" || refusals.includes(each));
}

/** The answer is that of `recall gate`, by the same path. */
export async function rulingOn(context: Context, gate: Program, commit: string): Promise<Ruling> {
  const acts = context.read((graph) => actsOn(graph, gate, commit));
  if (!gate.enabled) return { status: "fail", reasons: ["it is disabled"], requirements: [], acts };

  const programs = await provider(context, PROGRAMS);
  const { answer, bundle } = await programs.judge({ program: gate.id, commit });
  const declared = releaseOf(gate.spec) && declaredAnswerSchema().safeParse(answer).data;
  const required = z.array(z.string()).catch([]).parse(gate.spec.params.require);

  return {
    status: answer.status,
    reasons: answer.reasons,
    ...(declared ?? { requirements: checkStates(bundle, required).map(checkRow) }),
    acts,
  };
}
