import * as z from "zod";
import { closedObject, defineOperation, fail, limitSchema } from "../../sdk/index.js";
import { READ } from "../declarations.js";
import { entryRowSchema, entryTable, toEntryRow } from "./entry-rows.js";

/** One call looks at no more entries, however few of them the caller can see. */
const MAX_SCANNED = 5000;

const changeSchema = () => entryRowSchema().extend({ position: z.int() });

export const changes = defineOperation({
  name: "changes",
  summary: "List the journal entries after a position, oldest first",
  description: "Without a position, it gives the present one.",
  ...READ,
  input: () =>
    closedObject({
      after: z.int().min(0).optional().describe("The `position` of an earlier call, or 0"),
      limit: limitSchema(200),
    }),
  output: () =>
    z.object({ changes: z.array(changeSchema()), position: z.int(), more: z.boolean() }),
  run: (input, context) =>
    context.read((graph) => {
      const head = graph.journal.head().seq;
      const { after = head, limit } = input;
      const found: z.infer<ReturnType<typeof changeSchema>>[] = [];
      let position = after;

      if (after > head) {
        fail("conflict", `The journal ends at ${head}: this is another store, or a restored one.`, {
          field: "after",
          remedy: "Start again from 0.",
        });
      }

      for (const entry of after < head ? graph.whole().journal.after(after) : []) {
        position = entry.seq;
        if (graph.sees(entry.id)) found.push({ ...toEntryRow(graph, entry), position });
        if (found.length === limit || position - after === MAX_SCANNED) break;
      }

      return { changes: found, position, more: position < head };
    }),
  cli: { examples: ["changes --after 0"] },
  view: (output) => [
    entryTable(output.changes, "No entries."),
    { fields: [["position", output.position]] },
  ],
});
