import * as z from "zod";
import {
  type Cell,
  closedObject,
  defineOperation,
  fail,
  type Graph,
  heldBlocks,
  issueBlocks,
  type Prepared,
  refSchema,
  shortId,
  standingOf,
  standingSchema,
  TIES,
  toned,
  WRITE,
  type WriteInput,
} from "../../sdk/index.js";
import { SETTLEMENTS, WAYS, type Way } from "./settlements.js";

/** Takes back a transaction in which one of several writes was held. */
class PartlyHeld extends Error {}

function activeCell(graph: Graph, ref: string, field: string): Cell {
  const cell = graph.cell(graph.resolve(ref, field));

  if (cell.status !== "active") {
    fail("conflict", `${cell.handle} is already ${cell.status.replace("_", " ")}.`, {
      field,
      remedy: "See `recall unsettled` for the pairs that are left.",
    });
  }

  return cell;
}

const OUTCOMES: Record<Way, string> = {
  replaces: "replaces",
  contradicts: "contradicts",
  duplicate: "is withdrawn as a duplicate of",
  both: "holds, and so does",
};

export const settle = defineOperation({
  name: "settle",
  summary: "Say how a new note stands to a related older one",
  description:
    "replaces: the old was right in its time. contradicts: it was wrong. " +
    "duplicate: withdraw the new. both: both hold.",
  ...WRITE,
  tool: { name: "settle", set: "core" },
  input: () =>
    closedObject({
      id: refSchema.describe("The new note"),
      other: refSchema.describe("The old note"),
      as: z.enum(WAYS).describe("How they stand"),
    }),
  output: () =>
    standingSchema(
      z.object({
        id: z.string(),
        other: z.string(),
        as: z.enum(WAYS),
        journalId: z.string(),
        /** The entries of the support or the contradictions that went with it. */
        alsoWritten: z.array(z.string()),
      }),
    ),
  async run(request, context) {
    const ties = (await context.extensions(TIES))[0]?.reader(undefined);

    const plan = (graph: Graph) => {
      const cell = activeCell(graph, request.id, "id");
      const other = activeCell(graph, request.other, "other");
      if (cell.id === other.id)
        fail("invalid_input", "Name two different notes.", { field: "other" });

      return {
        pair: { id: cell.id, other: other.id, as: request.as },
        ...SETTLEMENTS[request.as]({ graph, context, ties, cell, other }),
      };
    };

    const planned = context.read(plan);
    const { pair, writes, support, forReview } = planned;

    async function send(together: WriteInput[], after?: WriteInput) {
      const parts = await Promise.all(together.map((write) => context.prepare([write])));
      const last = after && (await context.prepare([after]));

      return context.transaction(({ graph, commit }) => {
        // Two people who each call the other's note the duplicate must not end both.
        if (JSON.stringify(plan(graph())) !== JSON.stringify(planned)) {
          fail("conflict", "One of the notes was changed meanwhile.");
        }

        const land = (part: Prepared) =>
          standingOf(commit(part), (_, journalId) => ({ journalId }));
        const landed = parts.map(land);
        const held = landed.find((each) => "held" in each);
        if (held && parts.length > 1) throw new PartlyHeld();
        if (held) return held;

        if (last) landed.push(land(last));
        const [journalId = "", ...alsoWritten] = landed.flatMap((each) =>
          "held" in each ? [] : each.journalId,
        );
        const warnings = landed.flatMap((each) => each.warnings ?? []);

        return { ...pair, journalId, alsoWritten, warnings };
      });
    }

    try {
      return await send(writes, support);
    } catch (error) {
      if (error instanceof PartlyHeld && forReview) return send([forReview]);

      throw error;
    }
  },
  cli: { arguments: ["id", "other"], examples: ["settle 4d1c09be 6eba1114 --as replaces"] },
  view: (output) =>
    "held" in output
      ? heldBlocks(output)
      : [
          {
            line: [
              toned("good", "Settled:"),
              shortId(output.id),
              OUTCOMES[output.as],
              shortId(output.other),
            ],
          },
          ...issueBlocks("warning", output.warnings ?? []),
          ...[output.journalId, ...output.alsoWritten].map((id) => ({
            line: [toned("muted", `To undo: recall rollback apply ${shortId(id)}`)],
          })),
        ],
});
