// A gate, a commit, and what the one says of the other.
import * as z from "zod";
import {
  type CheckState,
  type Context,
  checkStates,
  declaredAnswerSchema,
  EDGE,
  type Graph,
  lazy,
  PROGRAMS,
  type Program,
  provider,
  type Report,
  releaseOf,
  shortId,
} from "../../sdk/index.js";
import { openActs } from "../acts/rights.js";
import { liveFreezes } from "../gates.js";
import { actsOn, shown } from "./acts.js";
import type { Commit, Ruling, ShownGate } from "./schemas.js";

const placeSchema = lazy(() =>
  z.object({
    metadata: z.object({
      branch: z.string().optional().catch(undefined),
      committedAt: z.iso.datetime({ offset: true }).optional().catch(undefined),
    }),
  }),
);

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

/** The answer is that of `recall gate`, by the same path. */
export async function rulingOn(context: Context, gate: Program, commit: string): Promise<Ruling> {
  const acts = context.read((graph) => actsOn(graph, gate.id, commit));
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
