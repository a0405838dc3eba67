import { type Hook, isIndexActor } from "../../sdk/index.js";
import { findLookalikes } from "./lookalikes.js";

/** Warns of near-duplicates and likely conflicts. */
export const likeness: Hook = {
  name: "likeness",
  phase: "validate",
  types: ["cell"],
  imports: false,
  onFailure: "open",
  run: (write, context) =>
    write.type === "cell" && !context.actor.startsWith("program:") && !isIndexActor(context.actor)
      ? findLookalikes(write.proposal, context)
      : undefined,
};
