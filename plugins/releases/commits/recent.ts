// A gate's latest commits. The work depends on how many are asked for, and not on how many there are.
import {
  actOf,
  type Context,
  commitKey,
  declaredAnswerSchema,
  type Graph,
  isBefore,
  PROGRAMS,
  type Program,
  provider,
  RELEASE,
  type Report,
  releaseOf,
  sameCommit,
} from "../../sdk/index.js";
import { listReleases } from "../decisions/history.js";
import { checksUnder, reportsOn } from "../gates.js";
import { endedActs } from "./acts.js";
import { describeCommit, describeGate, rulingOn } from "./ruling.js";
import type { GateCommits } from "./schemas.js";

/** So many acts are looked through, and where they are all that there is, more for each commit. */
const LATEST_ACTS = 50;
const ACTS_PER_COMMIT = 4;

interface Request {
  gate: string;
  allBranches: boolean;
  limit: number;
  offset: number;
}

/** A commit with a report on it, or else with the time of an act. */
type Found = { commit: string; time: number; report?: Report };

/** Holds each commit once, under the longest form of its id. */
class Commits {
  readonly #byKey = new Map<string, Found[]>();

  /** False if it was there already. */
  add(found: Found): boolean {
    const key = commitKey(found.commit);
    const alike = this.#byKey.get(key) ?? [];
    const known = alike.find(({ commit }) => sameCommit(commit, found.commit));

    if (!known) this.#byKey.set(key, [...alike, found]);
    else if (found.commit.length > known.commit.length) known.commit = found.commit;

    return !known;
  }

  latestFirst(): Found[] {
    const isEarlier = (a: Found, b: Found): boolean =>
      a.report && b.report ? isBefore(a.report, b.report) : a.time < b.time;

    return [...this.#byKey.values()].flat().sort((a, b) => (isEarlier(a, b) ? 1 : -1));
  }
}

function latestCommits(graph: Graph, gate: Program, tracked: boolean, count: number): Found[] {
  const all = new Commits();
  const checks = checksUnder(graph, gate);

  for (const reports of checks) {
    const own = new Set<string>();

    for (const report of reports.commits({ tracked })) {
      const { commit = "", code, ordinal } = report;

      all.add({ commit, time: ordinal, report });
      if (own.add(code).size === count) break;
    }
  }

  // A commit can be approved before any check reports on it, and a gate may ask for nothing else.
  const limit = checks.length > 0 ? LATEST_ACTS : LATEST_ACTS + ACTS_PER_COMMIT * count;
  const acts = graph.records.list(RELEASE, { linkedTo: gate.id, limit });
  const times = new Map(acts.map(actOf).map(({ commit, at }) => [commit, at]));

  for (const [commit, time] of times) {
    if (commit && reportsOn(graph, gate, commit).length === 0) all.add({ commit, time });
  }

  return all.latestFirst().slice(0, count);
}

/** The doubts are what would now keep the gate from going back to that commit. */
async function releasedBy(context: Context, gate: Program): Promise<GateCommits["released"]> {
  const [latest] = await listReleases(context, { gate: gate.id, limit: 1 });
  if (!latest || !gate.enabled || !releaseOf(gate.spec)) return latest && { ...latest, doubts: [] };

  const programs = await provider(context, PROGRAMS);
  const question = { program: gate.id, commit: latest.commit, rollback: true };
  const { answer } = await programs.judge(question);
  const rows = declaredAnswerSchema().safeParse(answer).data?.requirements;
  const unmet = rows?.filter(({ status }) => status !== "pass").map(({ detail }) => detail);

  return { ...latest, doubts: unmet ?? answer.reasons };
}

export async function recentCommits(context: Context, request: Request): Promise<GateCommits> {
  const { allBranches, limit, offset } = request;
  const program = (await provider(context, PROGRAMS)).find(request.gate);

  const { page, ...about } = context.read((graph) => {
    const found = latestCommits(graph, program, !allBranches, offset + limit + 1).slice(offset);

    return {
      gate: describeGate(graph, context, program),
      pastFreezes: endedActs(graph, program.id),
      page: found
        .slice(0, limit)
        .map(({ commit, report }) => describeCommit(graph, commit, report)),
      more: found.length > limit,
    };
  });

  // Together, so that they share one trip to the sandbox.
  const [released, ...commits] = await Promise.all([
    releasedBy(context, program),
    ...page.map(async (each) => ({ ...each, ...(await rulingOn(context, program, each.commit)) })),
  ]);

  return { ...about, released, commits };
}
