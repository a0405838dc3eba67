import * as z from "zod";
import {
  closedObject,
  defineOperation,
  fail,
  heldBlocks,
  isPinned,
  PIN,
  refSchema,
  standingOf,
  standingSchema,
  toned,
  WRITE,
} from "../../sdk/index.js";

export const pin = defineOperation({
  name: "memory.pin",
  summary: "Put a note first in every packet, or stop that",
  description: "The note keeps its id, its author and its evidence.",
  ...WRITE,
  tool: { set: "manage" },
  input: () =>
    closedObject({
      id: refSchema.describe("A memory's id or handle"),
      off: z.boolean().default(false).describe("Unpin it"),
    }),
  output: () =>
    standingSchema(z.object({ id: z.string(), handle: z.string(), pinned: z.boolean() })),
  async run(input, context) {
    const pinned = !input.off;
    const { id, handle, status, scope, was } = context.read((graph) => {
      const cell = graph.cell(graph.resolve(input.id, "id"));

      return { ...cell, was: isPinned(graph, cell) };
    });

    if (status !== "active") {
      fail("conflict", `${handle} is ${status.replace("_", " ")}, and so in no packet.`, {
        field: "id",
        remedy: `See \`recall history ${handle}\` for its current version.`,
      });
    }

    if (was === pinned) return { id, handle, pinned };

    const links = [{ target: id, role: "note" }];
    const outcomes = await context.admit([
      { type: "record", family: PIN, project: scope.project, links, facts: { pinned }, value: {} },
    ]);

    return standingOf(outcomes, () => ({ id, handle, pinned }));
  },
  cli: { arguments: ["id"], examples: ["memory pin 6eba1114", "memory pin 6eba1114 --off"] },
  view: (output) =>
    "held" in output
      ? heldBlocks(output)
      : [{ line: [toned("good", output.pinned ? "Pinned" : "Unpinned"), output.handle] }],
});
