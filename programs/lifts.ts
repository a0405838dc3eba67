// A gate ignores support for a member that somebody doubts. That leaves a writer two ways to lift a
// number over the line: support for a member that is merely low, and its author's trust.

import {
  type AppliedChange,
  type Assessment,
  type Decision,
  effectiveOf,
  type Graph,
  gatedEffective,
  judgedIn,
  type Program,
  scoreOf,
  VERDICT_WEIGHT,
  type Voice,
} from "../plugins/sdk/index.js";
import { findProgram, nameFor, programsOn } from "./program.js";
import { snapshot } from "./runs/bundle.js";
import { standpointOf } from "./runs/state.js";
import { isForeign, limitsOf } from "./spec.js";

const SCORE = "the score";
/** Beyond three, another verifying check adds nothing that survives the rounding. */
const CHECK_COUNTS = [0, 1, 2, 3];

/** Who raised a challenge. One that was taken over in a rewording is still its first author's. */
export function raisedBy(graph: Graph, cellId: string): string[] {
  const chain = new Set([cellId]);
  const actors = new Set<string>();

  for (const id of chain) {
    const [entry] = graph.entriesAbout(id);
    if (entry?.action !== "cell") continue;

    actors.add(entry.actor);
    if (!entry.data.relations.some((relation) => relation.inherited)) continue;

    for (const { kind, target } of graph.outgoing(id)) if (kind === "supersedes") chain.add(target);
  }

  return [...actors];
}

type Weigh = (cell: Assessment) => number;

/** A member as it would be on a commit that so many checks have verified and none has refuted. */
function verifiedBy(checks: number, doubts: (voice: Voice) => boolean): Weigh {
  return (cell) => {
    const peers = cell.supporters.filter(({ kind }) => kind !== "verdict");
    const support = peers.reduce((sum, { weight }) => sum + weight, checks * VERDICT_WEIGHT);

    return gatedEffective({
      ...cell,
      effective: cell.status === "active" ? effectiveOf({ ...cell, support, challenge: 0 }) : 0,
      supporters: Array.from({ length: checks }, () => ({ kind: "verdict" })),
      challengers: cell.challengers.filter((voice) => voice.kind !== "verdict" && doubts(voice)),
    });
  };
}

/** For a way to weigh them, the members that are below `minEff`, and `SCORE` if that is too low. */
function shortfalls(graph: Graph, program: Program): (weigh: Weigh) => string[] {
  const limits = limitsOf(program.spec);
  if (!limits) return () => [];

  const { bundle } = snapshot(graph, program);
  const members = judgedIn(bundle).map((member) => ({ member, cell: graph.assess(member.nodeId) }));

  return (weigh) => {
    const judged = members.map(({ member, cell }) => ({ ...member, effective: weigh(cell) }));
    const low = judged.filter((member) => member.effective < limits.minEff);
    const scoreIsLow = scoreOf(judged, bundle.members).score < (limits.threshold ?? 0);

    return [...low.map((member) => member.nodeId), ...(scoreIsLow ? [SCORE] : [])];
  };
}

/** Only its own code knows its limits, so any rise may be the one. One that has run may prove no gate. */
function mayBeCustomGate({ sql }: Graph, program: Program): boolean {
  if (!isForeign(program.spec)) return false;

  const { revision, status } = standpointOf(sql, program);

  return revision === 0 || status !== undefined;
}

function raisesAMember(program: Program, before: Graph, after: Graph): boolean {
  return snapshot(after, program).bundle.members.some(
    ({ nodeId }) =>
      before.has(nodeId) &&
      before.status(nodeId) === "active" &&
      verifiedBy(0, () => false)(after.assess(nodeId)) >
        verifiedBy(0, () => false)(before.assess(nodeId)),
  );
}

function hold(change: AppliedChange, program: Program): Decision {
  const message = `It would lift a number that keeps the program ${nameFor(change, program)} shut.`;

  return { decision: "hold", message };
}

function holdSupport(change: AppliedChange, before: Graph): Decision | undefined {
  const { entry, effects, graph } = change;
  const isOwn = ({ kind, actor }: Assessment["supporters"][number]): boolean =>
    kind !== "verdict" && actor === entry.actor;

  // No check, since that varies by commit, and no doubt, since that may end and leave the support.
  const alone: Weigh = (cell) => verifiedBy(0, () => false)({ ...cell, supporters: [] });

  for (const id of effects.touched) {
    if (id === entry.targetId && entry.action === "cell") continue;

    const support = graph.assess(id).supporters.find(isOwn);
    const programs = support ? programsOn(graph, id) : [];

    for (const program of programs) {
      const isLow = () =>
        shortfalls(graph, program)(alone).some((low) => low === id || low === SCORE);
      if (!mayBeCustomGate(graph, program) && !isLow()) continue;

      const earlier = before.assess(id).supporters.find(isOwn);
      if ((earlier?.weight ?? 0) < (support?.weight ?? 0)) return hold(change, program);
    }
  }

  return undefined;
}

function holdTrust(change: AppliedChange, before: Graph): Decision | undefined {
  const { entry, effects, graph } = change;
  // The gate may be asked about any commit, and after any doubt has ended. The writer's own never count.
  const weighings = CHECK_COUNTS.flatMap((checks) => [
    verifiedBy(checks, () => false),
    verifiedBy(checks, ({ actor }) => actor !== entry.actor),
  ]);
  const endsAnothers = (): boolean =>
    [...effects.ended].some((id) => raisedBy(graph, id).some((actor) => actor !== entry.actor));

  for (const actor of effects.actors) {
    // Taking back one's own contradiction gives its target's author the trust that it took.
    if (actor !== entry.actor && !endsAnothers()) continue;

    const readers = graph.sql.all<{ id: string }>(
      `SELECT program_id AS id FROM program_actors JOIN program_agenda USING (program_id)
       WHERE actor = ?`,
      actor,
    );

    for (const program of readers.map(({ id }) => findProgram(graph, id))) {
      const [then, now] = [shortfalls(before, program), shortfalls(graph, program)];
      const lifts = (weigh: Weigh): boolean => {
        const still = new Set(now(weigh));

        return then(weigh).some((low) => !still.has(low));
      };

      const isLifted = mayBeCustomGate(graph, program)
        ? raisesAMember(program, before, graph)
        : weighings.some(lifts);

      if (isLifted) return hold(change, program);
    }
  }

  return undefined;
}

/** A program's own cells are let through: an admin has approved its code. */
export function holdLifts(change: AppliedChange): Decision | undefined {
  const { entry, effects, graph } = change;
  const reachesOthers = effects.touched.size > 1 || !effects.touched.has(entry.targetId);
  if (entry.actor.startsWith("program:") || !(reachesOthers || effects.actors.size > 0)) {
    return undefined;
  }

  const before = graph.from({ upTo: entry.seq - 1 });

  return holdSupport(change, before) ?? holdTrust(change, before);
}
