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
import { isShortId } from "../acts/limits.js";
import { checksUnder, recordsOn, reportsOn, tellDriftOf } from "../gates.js";
import { endedActs } from "./acts.js";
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
  const policies = appliedPolicies(graph);
  const checked = policies.filter(({ checks }) =>
    checks.some(({ cell }) => graph.checks(cell).some((reports) => reports.conclusion(commit))),
  );
  const projects = [
    ...knowing.flatMap(({ spec }) => releaseOf(spec)?.project ?? []),
    ...checked.map(({ project }) => project),
  ];
  const usual = ownPolicy(graph, context) ?? (policies.length === 1 ? policies[0] : undefined);

  if (knowing.length + checked.length === 0 && usual) projects.push(usual.project);

  const declared = policies
    .filter(({ project }) => projects.includes(project))
    .flatMap(({ gates }) =>
      gates.flatMap(({ program }) => all.find(({ id }) => id === program) ?? []),
    );

  return [...new Set([...declared, ...knowing])];
}

/** What has been said or done about the commit under these gates, and by their projects' other checks. */
function tracesOf(graph: Graph, gates: Program[], commit: string) {
  const projects = new Set(gates.flatMap(({ spec }) => releaseOf(spec)?.project ?? []));
  const declared = [...projects]
    .flatMap((project) => appliedPolicies(graph, project))
    .flatMap(({ checks }) => checks.flatMap(({ cell }) => graph.checks(cell)));
  const checks = [...declared, ...gates.flatMap((gate) => checksUnder(graph, gate))];

  return {
    reports: checks.flatMap((each) => each.conclusion(commit)?.reports ?? []),
    acts: gates.flatMap(({ id }) => recordsOn(graph, id, commit).map(actOf)),
  };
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
    const { reports, acts } = tracesOf(graph, found, request.commit);
    const commit = completedCommit(request.commit, reports.length > 0 ? reports : acts);
    const isShort = isShortId(commit);

    // A pipeline that posts short ids asks by them too. With no verdict, it is just half an id.
    const isUseless = (act: string): boolean =>
      isShort && reports.length === 0 && (act === "approve" || act === "override");

    return {
      about: { ...describeCommit(graph, commit, reports[0]), isShortId: isShort },
      gates: found.map((program) => {
        const { may, ...gate } = describeGate(graph, context, program);
        const rolledBack = endedActs(graph, program.id, commit);

        return {
          program,
          shown: { ...gate, may: may.filter((act) => !isUseless(act)), rolledBack },
        };
      }),
    };
  });
  if (gates[0]) tellDriftOf(context, gates[0].program, request.policyDigest);

  const ruled = gates.map(async ({ program, shown }) => ({
    ...shown,
    ...(await rulingOn(context, program, about.commit)),
  }));

  return { ...about, gates: await Promise.all(ruled) };
}
