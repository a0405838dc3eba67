// One commit, before every gate that it concerns.
import {
  actOf,
  appliedPolicies,
  type Context,
  completedCommit,
  type Graph,
  ownPolicy,
  PROGRAMS,
  type Program,
  provider,
  releaseOf,
} from "../../sdk/index.js";
import { recordsOn, reportsOn, tellDriftOf } from "../gates.js";
import { describeCommit, describeGate, rulingOn } from "./ruling.js";
import type { CommitGates } from "./schemas.js";

/** All the gates of each project that knows the commit, and any other gate that does. */
function gatesFor(graph: Graph, context: Context, all: Program[], commit: string, named?: Program) {
  const knowing = all.filter(
    (gate) =>
      gate.id === named?.id ||
      reportsOn(graph, gate, commit).length > 0 ||
      recordsOn(graph, gate.id, commit).length > 0,
  );
  const projects = knowing.flatMap(({ spec }) => releaseOf(spec)?.project ?? []);
  const policies = appliedPolicies(graph);
  const usual = ownPolicy(graph, context) ?? (policies.length === 1 ? policies[0] : undefined);

  if (knowing.length === 0 && usual) projects.push(usual.project);

  const declared = policies
    .filter(({ project }) => projects.includes(project))
    .flatMap(({ gates }) =>
      gates.flatMap(({ program }) => all.find(({ id }) => id === program) ?? []),
    );

  return [...new Set([...declared, ...knowing])];
}

export async function gatesOnCommit(
  context: Context,
  request: { commit: string; gate?: string; policyDigest?: string },
): Promise<CommitGates> {
  const programs = await provider(context, PROGRAMS);
  const named = request.gate === undefined ? undefined : programs.find(request.gate);
  const others = programs
    .list()
    .filter(({ id, spec, enabled }) => spec.operation === "gate" && enabled && id !== named?.id);

  const { gates, about } = context.read((graph) => {
    const found = gatesFor(
      graph,
      context,
      named ? [named, ...others] : others,
      request.commit,
      named,
    );
    const reports = found.flatMap((gate) => reportsOn(graph, gate, request.commit));
    const acts = found.flatMap(({ id }) => recordsOn(graph, id, request.commit).map(actOf));
    const commit = completedCommit(request.commit, reports.length > 0 ? reports : acts);

    return {
      gates: found.map((program) => ({ program, shown: describeGate(graph, context, program) })),
      about: describeCommit(graph, commit, reports[0]),
    };
  });
  if (gates[0]) tellDriftOf(context, gates[0].program, request.policyDigest);

  const ruled = gates.map(async ({ program, shown }) => ({
    ...shown,
    ...(await rulingOn(context, program, about.commit)),
  }));

  return { ...about, gates: await Promise.all(ruled) };
}
