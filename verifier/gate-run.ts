import { fail } from "../schemas/errors.js";
import { firstGate } from "../schemas/gates/first-gate.js";
import { GATE_DEFAULTS, type GateParams } from "../schemas/gates/gate.js";
import { checksOfMembers } from "../schemas/gates/member-checks.js";
import { QUORUM_DEFAULTS, type QuorumParams, quorum } from "../schemas/gates/quorum.js";
import { anyGate, type ReleaseRuling } from "../schemas/gates/release.js";
import { RELEASE, releaseFacts } from "../schemas/gates/release-facts.js";
import { releaseOf } from "../schemas/gates/release-params.js";
import { doubtedRestores, RESTORES } from "../schemas/gates/restore.js";
import { gatedEffective } from "../schemas/journal/confidence.js";
import { POLICY, REVIEW } from "../schemas/journal/entry.js";
import { recordView } from "../schemas/journal/record-view.js";
import type { BundleMember, Restore } from "../schemas/program.js";
import { normalized } from "../schemas/text.js";
import { parseDuration } from "../schemas/time.js";
import type { CellEntry, History } from "./history.js";
import { checksOn } from "./verdicts.js";
import { labelOf, Weighing } from "./weighing.js";

interface Stored {
  spec: { operation: string; params: Partial<GateParams & QuorumParams> };
}

export interface GateView {
  program: string;
  now: number;
  commit?: string;
  rollback?: boolean;
}

/** A review that was decided has a second version, and one that was purged has no text. */
function heldChallenges(history: History, cellId: string): string[] {
  return history.linkedTo
    .of(cellId)
    .filter(({ data }) => data.family === REVIEW)
    .filter(({ data }) => data.links.some((to) => to.target === cellId && to.role === "challenges"))
    .filter((entry) => history.versions.of(entry.targetId)[0] === entry && history.inForce(entry))
    .filter((entry) => !history.erased.has(entry.id))
    .map((entry) => entry.targetId);
}

/** A verdict's words, where the bundle shows them. They decide nothing. */
function textOf(history: History, id: string): { reason?: string; runUrl?: string } {
  const { metadata = {} } = Object(history.version(id)?.content?.value);
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);

  return { reason: text(metadata.reason), runUrl: text(metadata.runUrl) };
}

function membersOf(
  history: History,
  bundleId: string,
  view: GateView,
  restore?: Restore,
): BundleMember[] {
  const { now, commit } = view;
  const ignoreActor = `program:${view.program}`;
  const judged = new Weighing(history, { now, commit, ignoreActor });
  const tracked = new Weighing(history, { now, ignoreActor });
  const roles = new Map<CellEntry, string[]>();

  for (const { target, role } of history.version(bundleId)?.data.links ?? []) {
    const cell = history.cells.get(target);
    if (cell) roles.set(cell, [...(roles.get(cell) ?? []), role]);
  }

  const reported = Array.from(roles.keys(), (cell) => checksOn(history, cell.targetId));
  const checks = checksOfMembers(reported, { commit, restore }, ({ report }) =>
    textOf(history, report.id),
  );

  return Array.from(roles, ([cell, held], at) => {
    const { targetId: nodeId, actor, data } = cell;
    const { contradictions, challengers, ...weighed } = judged.weigh(cell);
    const answered = [...weighed.supporters, ...challengers].map((voice) => voice.check);

    return {
      ...{ nodeId, actor, kind: data.kind, project: data.project, concern: data.concern },
      ...labelOf(cell),
      ...weighed,
      effective:
        history.rules === 1 ? weighed.effective : gatedEffective({ ...weighed, challengers }),
      checks: checks[at] ?? [],
      roles: held,
      tags: {},
      challengers: [...new Set([...challengers, ...contradictions])],
      unansweredChecks: (commit === undefined || history.rules > 1
        ? []
        : tracked.weigh(cell).challengers
      )
        .flatMap((voice) => voice.check ?? [])
        .filter((check) => !answered.includes(check)),
      heldChallenges: heldChallenges(history, nodeId),
    };
  });
}

/** Builds the program's snapshot from the entries, and gives it to the built-in operation. */
export function rerunGate(
  history: History,
  view: GateView,
): { name?: string } & Pick<
  ReleaseRuling,
  "status" | "current" | "reasons" | "requirements" | "override"
> {
  const entry = history.version(view.program);
  if (!entry?.content) fail("file_broken", "The program's own entry is missing, or has no text.");

  // The chain vouches for the text, and the store admits a program in no other shape.
  const { spec } = entry.content.value as unknown as Stored;
  const { operation, params: typed } = spec;
  const declared = releaseOf(spec);
  const release =
    declared &&
    releaseFacts(declared, {
      ...view,
      checksOn: (cell) => checksOn(history, cell),
      recordsOn: (key) =>
        history.linkedTo
          .of(key)
          .filter((each) => each.data.family === RELEASE && history.inForce(each))
          .map((each) => recordView(each)),
    }).facts;
  const id = entry.data.links[0]?.target ?? "";
  const [restore] = doubtedRestores(
    history.linkedTo.of(RESTORES).filter(({ data }) => data.family === POLICY),
  );
  const members = membersOf(history, id, view, restore);
  const input = {
    bundle: { id, title: "", commit: view.commit, members, release, restore },
    state: null,
    now: view.now,
  };

  const tidy = (name: string): string => normalized(name.trim());
  const params = {
    ...typed,
    rollback: view.rollback,
    require: typed.require?.map(tidy),
    maxAgeMs: typed.maxAge === undefined ? undefined : parseDuration(typed.maxAge),
    role: typed.role && tidy(typed.role).toLowerCase(),
    actors: typed.actors?.map(tidy),
  };

  if (operation !== "gate" && operation !== "quorum") {
    fail("invalid_input", "Only the runs of a gate or a quorum can be audited.", { field: "run" });
  }

  const { output } =
    operation === "gate"
      ? (history.rules === 1 ? firstGate : anyGate)({
          ...input,
          params: { ...GATE_DEFAULTS, ...params },
        })
      : quorum({ ...input, params: { ...QUORUM_DEFAULTS, ...params } });

  return { name: entry.content.name ?? declared?.name, ...output };
}
