// Where an act does less than its name promises, whoever did it is told so.
import type { Graph, Issue } from "../../sdk/index.js";
import { type Gate, liveFreezes } from "../gates.js";
import type { Done } from "./done.js";

export function isShortId(commit: string): boolean {
  return /^[\da-f]{1,39}$/.test(commit);
}

/** To be read after the act has been written. */
export function limitsOf(graph: Graph, act: Done["act"], gate: Gate, commit?: string): Issue[] {
  if (act === "unfreeze") {
    return liveFreezes(graph, gate.id).map(({ actor }) => ({
      code: "still_frozen",
      message: `The freeze by ${actor} still holds.`,
    }));
  }

  const message = `It counts only where the gate is asked about ${commit}, and not for the full id.`;

  return act !== "reject" && commit && isShortId(commit) ? [{ code: "short_commit", message }] : [];
}
