// Where an act does less than its name promises, whoever did it is told so.
import { actOf, type Graph, type Issue, isAbout, RELEASE, toIso } from "../../sdk/index.js";
import { type Gate, liveFreezes, recordsOn } from "../gates.js";
import type { Done } from "./done.js";

/** An override lasts hours, so one that holds is among the gate's latest acts. */
const LATEST_ACTS = 200;

export function isShortId(commit: string): boolean {
  return /^[\da-f]{1,39}$/.test(commit);
}

function overrides(graph: Graph, { id, release }: Gate, commit?: string): Issue[] {
  const records =
    commit === undefined
      ? graph.records.list(RELEASE, { linkedTo: id, limit: LATEST_ACTS })
      : recordsOn(graph, id, commit).filter((record) => isAbout(actOf(record), commit));

  return records
    .map(actOf)
    .filter(({ act, until = 0 }) => act === "override" && until > graph.now)
    .filter(({ actor }) => release.override.by?.includes(actor) ?? true)
    .map(({ actor, commit: about = "", until = 0 }) => ({
      code: "still_overridden",
      message: `The override by ${actor} keeps ${release.name} open for ${about.slice(0, 10)} until ${toIso(until)}. Only they or an admin can end it sooner.`,
    }));
}

/** To be read after the act has been written. */
export function limitsOf(graph: Graph, act: Done["act"], gate: Gate, commit?: string): Issue[] {
  if (act === "reject" || act === "freeze") return overrides(graph, gate, commit);

  if (act === "unfreeze") {
    return liveFreezes(graph, gate.id).map(({ actor }) => ({
      code: "still_frozen",
      message: `The freeze by ${actor} still holds.`,
    }));
  }

  const message = `It counts only where the gate is asked about ${commit}, and not for the full id.`;

  return commit && isShortId(commit) ? [{ code: "short_commit", message }] : [];
}
