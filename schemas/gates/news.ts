import type { ProgramResult } from "../program.js";

export type GateStatus = "pass" | "fail" | "inconclusive";

/** How a gate stood when its channels could last have heard of it. */
export interface Told {
  status: GateStatus;
  /** What kept it shut, as ids. */
  causes: string[];
  /** Whether an alert is out that nothing has resolved. */
  firing: boolean;
}

/** A shut gate alerts again for each new cause, and only an alert that went out is resolved. */
export function newsOf(
  before: { status: GateStatus; told?: Told } | null,
  status: GateStatus,
  causes: string[] = [],
): { alert: ProgramResult["alert"]; told: Told } {
  if (!before) return { alert: "none", told: { status, causes, firing: false } };

  // A state that was saved under the first rules has only its status.
  const told = before.told ?? { status: before.status, causes, firing: before.status !== "pass" };

  if (status === "pass") {
    return { alert: told.firing ? "resolved" : "none", told: { status, causes, firing: false } };
  }

  const known = new Set(told.causes);
  const isNews = status !== told.status || causes.some((cause) => !known.has(cause));

  return {
    alert: isNews ? "firing" : "none",
    told: { status, causes, firing: told.firing || isNews },
  };
}
