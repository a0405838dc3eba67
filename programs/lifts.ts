// A gate ignores support for a member that somebody doubts. That leaves a writer two ways to lift a
// number over the line: support for a member that is merely low, and its author's trust.

import type { Assessment, Program } from "../plugins/sdk/index.js";
import {
  type AppliedChange,
  type Decision,
  effectiveOf,
  type Graph,
  gatedEffective,
  judgedIn,
  scoreOf,
} from "../plugins/sdk/index.js";
import { findProgram, nameFor, programsOn } from "./program.js";
import { snapshot } from "./runs/bundle.js";
import { limitsOf } from "./spec.js";

const SCORE = "the score";

/** The writer's own challenges are left out, since it can end them whenever it likes. */
function withoutOwnDoubts(cell: Assessment, writer: string): number {
  const challengers = cell.challengers.filter(
    ({ kind, actor }) => kind === "verdict" || actor !== writer,
  );
  const effective = cell.status === "active" ? effectiveOf({ ...cell, challenge: 0 }) : 0;

  return gatedEffective({ ...cell, challengers, effective });
}

/** The members that are below the program's `minEff`, and `SCORE` if that is too low. */
function shortfalls(graph: Graph, program: Program, weigh: (cell: Assessment) => number): string[] {
  const limits = limitsOf(program.spec);
  if (!limits) return [];

  const { bundle } = snapshot(graph, program);
  const judged = judgedIn(bundle).map((member) => ({
    ...member,
    effective: weigh(graph.assess(member.nodeId)),
  }));
  const low = judged.filter((member) => member.effective < limits.minEff);
  const scoreIsLow = scoreOf(judged, bundle.members).score < (limits.threshold ?? 0);

  return [...low.map((member) => member.nodeId), ...(scoreIsLow ? [SCORE] : [])];
}

function hold(change: AppliedChange, program: Program): Decision {
  const message = `It would lift a number that keeps the program ${nameFor(change, program)} shut.`;

  return { decision: "hold", message };
}

function holdSupport(change: AppliedChange, before: Graph): Decision | undefined {
  const { entry, effects, graph } = change;
  const isOwn = ({ kind, actor }: Assessment["supporters"][number]): boolean =>
    kind !== "verdict" && actor === entry.actor;

  // Each member as it would be with no peer behind it, and no check either: that varies by commit.
  const unsupported = (cell: Assessment): number => {
    const challengers = cell.challengers.filter(({ kind }) => kind !== "verdict");

    return withoutOwnDoubts({ ...cell, challengers, supporters: [], support: 0 }, entry.actor);
  };

  for (const id of effects.touched) {
    if (id === entry.targetId && entry.action === "cell") continue;

    const { supporters, challengers } = graph.assess(id);
    const support = supporters.find(isOwn);
    const isDoubted = challengers.some((voice) => voice.kind !== "verdict" && !isOwn(voice));
    const programs = support && !isDoubted ? programsOn(graph, id) : [];

    for (const program of programs) {
      if (!shortfalls(graph, program, unsupported).some((low) => low === id || low === SCORE)) {
        continue;
      }

      const earlier = before.assess(id).supporters.find(isOwn);
      if ((earlier?.weight ?? 0) < (support?.weight ?? 0)) return hold(change, program);
    }
  }

  return undefined;
}

function holdTrust(change: AppliedChange, before: Graph): Decision | undefined {
  const { entry, effects, graph } = change;
  const weigh = (cell: Assessment): number => withoutOwnDoubts(cell, entry.actor);
  const endsAnothers = (): boolean =>
    [...effects.ended].some((id) => graph.cell(id).actor !== entry.actor);

  for (const actor of effects.actors) {
    // Taking back one's own contradiction gives its target's author the trust that it took.
    if (actor !== entry.actor && !endsAnothers()) continue;

    const readers = graph.sql.all<{ id: string }>(
      `SELECT program_id AS id FROM program_actors JOIN program_agenda USING (program_id)
       WHERE actor = ?`,
      actor,
    );

    for (const program of readers.map(({ id }) => findProgram(graph, id))) {
      const [then, now] = [before, graph].map((view) => shortfalls(view, program, weigh));
      if (then?.some((low) => !now?.includes(low))) return hold(change, program);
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
