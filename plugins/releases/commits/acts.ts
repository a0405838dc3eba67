// Acts as they are shown: those that stand, and those that were taken back.
import {
  actKey,
  actOf,
  type Graph,
  isAbout,
  RELEASE,
  type StoredRecord,
  toIso,
} from "../../sdk/index.js";
import { recordsOn, undoingReason } from "../gates.js";
import type { ShownAct } from "./schemas.js";

/** A job that retries a closed gate records a refusal each time. */
const MAX_REFUSALS = 5;
const SEARCHED = 50;
const MAX_ENDED = 5;

type ActRecord = Parameters<typeof actOf>[0] & Pick<StoredRecord, "journalId">;

export function shown(record: ActRecord): ShownAct {
  const { id, act, actor, at, reason, until, overridden, rollback } = actOf(record);
  const times = { at: toIso(at), until: until === undefined ? undefined : toIso(until) };

  return { id, journalId: record.journalId, act, actor, reason, overridden, rollback, ...times };
}

export function actsOn(graph: Graph, gate: string, commit: string): ShownAct[] {
  const acts = recordsOn(graph, gate, commit)
    .filter((record) => isAbout(actOf(record), commit))
    .map(shown);
  const refusals = acts.filter(({ act }) => act === "refusal").slice(0, MAX_REFUSALS);

  return acts.filter((each) => each.act !== "refusal" || refusals.includes(each));
}

/** The latest acts on a commit that were rolled back or, with none, freezes that were lifted or ran out. */
export function endedActs(graph: Graph, gate: string, commit?: string): ShownAct[] {
  const ids = graph.records.everLinkedTo(RELEASE, actKey(gate, commit), SEARCHED);

  return ids
    .flatMap((id): ShownAct[] => {
      const standing = graph.records.get(RELEASE, id);
      const hasRunOut = standing && (actOf(standing).until ?? Infinity) <= graph.now;
      if (standing) return commit === undefined && hasRunOut ? [shown(standing)] : [];

      const entries = graph.entriesAbout(id);
      const [made, last] = [entries.findLast(({ action }) => action === "record"), entries.at(-1)];
      if (made?.action !== "record" || !last) return [];

      const { actor, at, data, content } = made;
      const record = {
        id,
        actor,
        facts: data.facts,
        value: content?.value ?? null,
        updatedAt: toIso(at),
        journalId: made.id,
      };
      const ended = { actor: last.actor, at: toIso(last.at), reason: undoingReason(last) };

      return commit === undefined || isAbout(actOf(record), commit)
        ? [{ ...shown(record), ended }]
        : [];
    })
    .slice(0, MAX_ENDED);
}
