// What people do to a gate. The server says which of it the token may do.
import type { VNode } from "preact";
import { type Action, outcomeOf } from "../../action.js";
import { ActionButton } from "../../confirm.js";
import { exactly, shortCommit } from "../../parts.js";
import { useSession } from "../../session.js";
import type { Act, Ruling } from "./status.js";

type Gate = Pick<Ruling, "id" | "name" | "project" | "may" | "freezes" | "longestOverride">;

function lasting(done: string, until: string | undefined): string {
  return until ? `${done} until ${exactly(until)}.` : `${done}.`;
}

function approve({ id: gate, name }: Gate, commit: string): Action {
  return {
    verb: "Approve",
    question: `Approve ${shortCommit(commit)} for ${name}?`,
    consequence: "It counts for this commit alone, and takes the place of your earlier word on it.",
    run: async (client, { reason }) =>
      outcomeOf(await client.call("release.approve", { gate, commit, reason }), "Approved."),
  };
}

function reject({ id: gate, name }: Gate, commit: string): Action {
  return {
    verb: "Reject",
    question: `Reject ${shortCommit(commit)} for ${name}?`,
    consequence:
      "The gate is closed for this commit until you approve it. That ends an earlier override too.",
    reason: "required",
    run: async (client, { reason = "" }) =>
      outcomeOf(await client.call("release.reject", { gate, commit, reason }), "Rejected."),
  };
}

function override(
  { id: gate, name, longestOverride, override: given }: Ruling,
  commit: string,
): Action {
  return {
    verb: given ? "Override again" : "Override",
    question: `Override ${name} for ${shortCommit(commit)}?`,
    consequence:
      "The gate opens for this commit although its requirements are not met. An alert goes out, and a release says that it was overridden.",
    reason: "required",
    span: {
      label: "For how long (optional)",
      hint: `Such as 30m. The usual is an hour, and the most is ${longestOverride}.`,
    },
    async run(client, { reason = "", span }) {
      const done = await client.call("release.override", { gate, commit, reason, for: span });

      return outcomeOf(done, lasting("Overridden", done.until));
    },
  };
}

function endOverride({ name }: Gate, { journalId: id }: Act, commit: string): Action {
  return {
    verb: "End the override",
    question: `End the override of ${name} for ${shortCommit(commit)}?`,
    consequence:
      "It is rolled back, and the gate's requirements decide again unless another override holds.",
    run: async (client, { reason }) =>
      outcomeOf(await client.call("rollback.apply", { id, reason }), "The override has ended."),
  };
}

function freeze({ id, name }: Gate): Action {
  return {
    verb: "Freeze",
    question: `Freeze ${name}?`,
    consequence: "The gate closes for every commit, also for one that was overridden before.",
    reason: "required",
    span: {
      label: "For how long (optional)",
      hint: "Such as 2h or 3d. Left empty: until it is lifted.",
    },
    async run(client, { reason = "", span }) {
      const { acts } = await client.call("release.freeze", { gates: [id], reason, until: span });

      return outcomeOf(acts[0] ?? {}, lasting("Frozen", acts[0]?.until));
    },
  };
}

function unfreeze({ id, name }: Gate): Action {
  return {
    verb: "Unfreeze",
    question: `Unfreeze ${name}?`,
    consequence:
      "This lifts your own freezes, and other people's if you may override the gate or are an admin. A weekly one ends by itself.",
    async run(client, { reason }) {
      const { acts } = await client.call("release.unfreeze", { gates: [id], reason });

      return acts[0] ? outcomeOf(acts[0], "Unfrozen.") : "The freeze had been lifted already.";
    },
  };
}

function GateButton(props: {
  gate: Gate;
  action: Action;
  label: string;
  primary?: boolean;
}): VNode {
  return <ActionButton {...props} action={{ ...props.action, project: props.gate.project }} />;
}

export function FreezeButtons({ gate }: { gate: Gate }): VNode {
  const { actor } = useSession().identity;
  const hasFrozen = gate.freezes.some((each) => each.actor === actor && !each.until);

  return (
    <>
      {gate.may.includes("unfreeze") && (
        <GateButton gate={gate} action={unfreeze(gate)} label={gate.name} />
      )}
      {gate.may.includes("freeze") && !hasFrozen && (
        <GateButton gate={gate} action={freeze(gate)} label={gate.name} />
      )}
    </>
  );
}

/** Those that would change anything. */
export function CommitButtons({ gate, commit }: { gate: Ruling; commit: string }): VNode | null {
  const { actor, role } = useSession().identity;
  const { may, name, acts, requirements } = gate;
  if (may.length === 0) return null;

  const said = (word: Act["act"]): boolean =>
    acts.some((each) => each.act === word && each.actor === actor);
  const takesApprovals = requirements.some(({ kind }) => kind === "approvals");
  const given = acts.find(({ id }) => id === gate.override?.id);
  const isShut = requirements.some(({ status }) => status !== "pass");

  return (
    <div class="buttons">
      <FreezeButtons gate={gate} />
      {may.includes("override") && isShut && (
        <GateButton gate={gate} action={override(gate, commit)} label={name} />
      )}
      {given && (given.actor === actor || role === "admin") && (
        <GateButton gate={gate} action={endOverride(gate, given, commit)} label={`of ${name}`} />
      )}
      {may.includes("reject") && !said("reject") && (
        <GateButton gate={gate} action={reject(gate, commit)} label={`for ${name}`} />
      )}
      {may.includes("approve") && takesApprovals && !said("approve") && (
        <GateButton gate={gate} action={approve(gate, commit)} label={`for ${name}`} primary />
      )}
    </div>
  );
}
