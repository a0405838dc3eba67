// What people do to a gate. The server says which of it the token may do.
import type { VNode } from "preact";
import { type Action, outcomeOf } from "../../action.js";
import { Actor } from "../../actor.js";
import { ActionButton } from "../../confirm.js";
import { Also, Banner, exactly, shortCommit, Text, Time } from "../../parts.js";
import { useSession } from "../../session.js";
import type { Ruling } from "./status.js";

type Gate = Pick<Ruling, "id" | "name" | "may" | "freezes" | "longestOverride">;
type Act = Ruling["acts"][number];

const PAST: Record<Act["act"], string> = {
  approve: "Approved",
  reject: "Rejected",
  override: "Overridden",
  freeze: "Frozen",
  release: "Released",
  refusal: "Refused a release asked for",
};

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
    consequence: "The gate stays closed for this commit until you approve it.",
    reason: "required",
    run: async (client, { reason = "" }) =>
      outcomeOf(await client.call("release.reject", { gate, commit, reason }), "Rejected."),
  };
}

function override({ id: gate, name, longestOverride }: Gate, commit: string): Action {
  return {
    verb: "Override",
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
    consequence: "It is rolled back, and the gate's requirements decide again.",
    run: async (client, { reason }) =>
      outcomeOf(await client.call("rollback.apply", { id, reason }), "The override has ended."),
  };
}

function freeze({ id, name }: Gate): Action {
  return {
    verb: "Freeze",
    question: `Freeze ${name}?`,
    consequence: "The gate closes for every commit.",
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
    consequence: "This lifts every freeze that people have put on it. A weekly one ends by itself.",
    async run(client, { reason }) {
      const { acts } = await client.call("release.unfreeze", { gates: [id], reason });

      return acts[0] ? outcomeOf(acts[0], "Unfrozen.") : "The freeze had been lifted already.";
    },
  };
}

export function FreezeButtons({ gate }: { gate: Gate }): VNode {
  const { actor } = useSession().identity;
  const hasFrozen = gate.freezes.some((each) => each.actor === actor && !each.until);

  return (
    <>
      {gate.may.includes("unfreeze") && <ActionButton action={unfreeze(gate)} label={gate.name} />}
      {gate.may.includes("freeze") && !hasFrozen && (
        <ActionButton action={freeze(gate)} label={gate.name} />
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
  const isShut = !given && requirements.some(({ status }) => status !== "pass");

  return (
    <div class="buttons">
      <FreezeButtons gate={gate} />
      {may.includes("override") && isShut && (
        <ActionButton action={override(gate, commit)} label={name} />
      )}
      {given && (given.actor === actor || role === "admin") && (
        <ActionButton action={endOverride(gate, given, commit)} label={`of ${name}`} />
      )}
      {may.includes("reject") && !said("reject") && (
        <ActionButton action={reject(gate, commit)} label={`for ${name}`} />
      )}
      {may.includes("approve") && takesApprovals && !said("approve") && (
        <ActionButton action={approve(gate, commit)} label={`for ${name}`} primary />
      )}
    </div>
  );
}

export function Acts({ acts }: { acts: Act[] }): VNode | null {
  if (acts.length === 0) return null;

  return (
    <ul class="acts">
      {acts.map(({ id, act, actor, at, reason, until, overridden, rollback }) => (
        <li key={id}>
          {rollback && act === "release" ? "Rolled back to it" : PAST[act]} by{" "}
          <Actor name={actor} />
          {overridden && " under an override"}
          {reason && (
            <>
              : <Text>{reason}</Text>
            </>
          )}
          <span class="quiet">
            <Also>
              <Time at={at} />
            </Also>
            {until && (
              <Also>
                until <Time at={until} exact />
              </Also>
            )}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function OverrideBanner({ override: given }: Pick<Ruling, "override">): VNode | null {
  if (!given) return null;

  return (
    <Banner tone="forced">
      Open only by an override, until <Time at={given.until} exact />. <Actor name={given.by} />:{" "}
      <Text>{given.reason ?? "(no reason is kept)"}</Text>
    </Banner>
  );
}
