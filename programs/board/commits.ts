// Which commits a program's evidence is about, and what fails on them.
import {
  type Bundle,
  type Context,
  declaredAnswerSchema,
  firstOf,
  type Graph,
  isBefore,
  judgedIn,
  type Program,
  releaseOf,
  sameCommit,
} from "../../plugins/sdk/index.js";
import { askGate } from "../ask-gate.js";
import type { Tile } from "./schema.js";

export function commitsOf({ spec }: Program, bundle: Bundle): Pick<Tile, "commits" | "failing"> {
  const latest = bundle.release?.commit;
  const earlierGates = releaseOf(spec)?.after.flatMap(({ cells }) => cells) ?? [];
  const own = judgedIn(bundle).flatMap(({ checks }) => checks);
  const inherited = bundle.members
    .filter(({ nodeId }) => earlierGates.includes(nodeId))
    .flatMap(({ checks }) => checks.filter(({ commit }) => sameCommit(commit, latest ?? "")));

  const failing = [...own, ...inherited]
    .filter(({ verdict }) => verdict === "refuted")
    .map(({ check, commit }) => [check, { check, commit }] as const);
  const commits = bundle.release ? [latest] : own.map(({ commit }) => commit);

  return {
    commits: [...new Set(commits)].filter((commit) => commit !== undefined),
    failing: [...new Map(failing).values()],
  };
}

export function newerCommit(graph: Graph, { members, release }: Bundle): string | undefined {
  const commit = release?.commit;
  if (commit === undefined) return undefined;

  const checks = members.flatMap(({ nodeId }) => graph.checks(nodeId));
  const [own] = checks.flatMap((reports) => reports.conclusion(commit)?.report ?? []);
  const [newest] = checks
    .flatMap((reports) => firstOf(reports.commits({ tracked: true }), 1))
    .filter((report) => own && !sameCommit(report.commit, commit) && isBefore(own, report))
    .sort((a, b) => (isBefore(a, b) ? 1 : -1));

  return newest?.commit;
}

/** An override counts only where its commit is asked about, so the gate is asked again. */
export async function overrideOf(
  context: Context,
  { id }: Program,
  { release }: Bundle,
): Promise<Tile["override"]> {
  if (!release?.acts.some(({ act, program }) => act === "override" && program === id))
    return undefined;

  const { answer } = await askGate(context, { program: id, commit: release.commit });

  return declaredAnswerSchema().safeParse(answer).data?.override;
}
