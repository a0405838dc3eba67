// Who may do what to a gate.
import {
  type Caller,
  demand,
  fail,
  may,
  RecallError,
  type ReleaseParams,
  reaches,
} from "../../sdk/index.js";
import { ACTS, type Done } from "./done.js";

type Freezes = { actor: string }[];

function demandListed(actor: string, allowed: string[], deed: string): void {
  if (!allowed.includes(actor)) {
    fail("forbidden", `Only ${allowed.join(", ")} may ${deed}, and you are ${actor}.`, {
      remedy: "Ask one of them, or have the policy changed.",
    });
  }
}

/** Lifting another's freeze opens a gate, so it takes the right to override that gate. */
export function liftable<Freeze extends { actor: string }>(
  caller: Caller,
  { override: { by } }: ReleaseParams,
  freezes: Freeze[],
): Freeze[] {
  const liftsAll = may(caller, "admin") || by?.includes(caller.actor);

  return freezes.filter(({ actor }) => liftsAll || actor === caller.actor);
}

/** `freezes` are those on the gate. */
export function demandRight(
  caller: Caller,
  act: Done["act"],
  gate: ReleaseParams,
  freezes: Freezes = [],
): void {
  const {
    name,
    approvals,
    override: { by },
  } = gate;
  const { actor, role } = caller;

  if (act === "approve" || act === "reject") {
    if (approvals?.from) demandListed(actor, approvals.from, `${act} for ${name}`);
    else if (role === "checker")
      fail("forbidden", `A checker may ${act} only where \`approvals.from\` names it.`);
  }

  if (act === "override") {
    if (by) demandListed(actor, by, `override ${name}`);
    else demand(caller, "admin", `Overriding ${name}`);
  }

  const [another] = freezes;

  if (act === "unfreeze" && another && liftable(caller, gate, freezes).length === 0) {
    fail(
      "forbidden",
      `${another.actor} froze ${name}. Only they, an admin or whoever may override it can lift that.`,
    );
  }
}

/** What the caller could do to the gate just now. */
export function openActs(caller: Caller, gate: ReleaseParams, freezes: Freezes): Done["act"][] {
  if (!may(caller, "write") || !reaches(caller, gate.project)) return [];

  return ACTS.filter((act) => {
    try {
      demandRight(caller, act, gate, freezes);

      return act !== "unfreeze" || freezes.length > 0;
    } catch (error) {
      if (error instanceof RecallError) return false;
      throw error;
    }
  });
}
