import type { VNode } from "preact";
import type { OutputOf } from "../../../library/recall.js";
import { type Action, outcomeOf, problemOf } from "../../action.js";
import { isAutomatic } from "../../actor.js";
import { ActionButton } from "../../confirm.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";

export type Note = OutputOf<"history">["lineage"][number];

function withdrawal({ id, title }: Note): Action {
  return {
    verb: "Withdraw",
    question: `Withdraw “${title}”?`,
    consequence:
      "Agents are no longer told it. It stays in the history, and can be restored under Changes.",
    run: async (client, { reason }) =>
      outcomeOf(await client.call("forget", { ref: id, reason }), "Withdrawn."),
  };
}

/** What a program or a plugin wrote is its own to change. */
export function NoteButtons({ note }: { note: Note }): VNode | null {
  const { client, pulse, may, announce } = useSession();
  if (note.status !== "active" || isAutomatic(note.actor) || !may("forget")) return null;

  async function switchPin(): Promise<void> {
    const done = note.pinned ? "Unpinned." : "Pinned: agents are told it first.";
    const pinning = client.call("memory.pin", { id: note.id, off: note.pinned });

    announce(await pinning.then((result) => outcomeOf(result, done), problemOf));
    pulse.beat();
  }

  return (
    <div class="buttons start">
      {may("remember") && (
        <a class="button" href={linkTo(`write/${note.id}`)}>
          Correct
        </a>
      )}
      {may("memory.pin") && (
        <button type="button" onClick={switchPin}>
          {note.pinned ? "Unpin" : "Pin"}
        </button>
      )}
      <ActionButton action={withdrawal(note)} />
    </div>
  );
}
