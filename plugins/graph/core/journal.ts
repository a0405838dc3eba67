import * as z from "zod";
import {
  type Block,
  clip,
  closedObject,
  defineOperation,
  EDGE,
  type Entry,
  fail,
  type Graph,
  isObject,
  limitSchema,
  POLICY,
  REVIEW,
  shortId,
  toIso,
  toned,
} from "../../sdk/index.js";
import { READ } from "../declarations.js";

const SUMMARY_LENGTH = 120;
/** One call looks at no more entries, however few of them the caller can see. */
const MAX_SCANNED = 5000;

export const entryRowSchema = () =>
  z.object({
    id: z.string(),
    actor: z.string(),
    action: z.string(),
    targetId: z.string(),
    createdAt: z.string(),
    summary: z.string(),
    rolledBackBy: z.string().optional(),
  });

type EntryRow = z.infer<ReturnType<typeof entryRowSchema>>;

/** What a journal entry did, in a few words. */
export function describeEntry(graph: Graph, entry: Entry): string {
  const subject = graph.journal.subjectOf(entry) ?? entry;
  const [first] = graph.entriesAbout(subject.targetId, { rollbacks: false });

  if (first?.action === "cell") return graph.cell(first.targetId).title;
  if (first?.action !== "record") return "";

  // A held write's own text stays out of listings until it is approved.
  if (first.data.family === REVIEW) {
    const review = subject.action === "record" ? subject.content?.value : undefined;
    const status = isObject(review) && review.status !== "pending" ? review.status : "held";

    return `a write was ${status} (review ${shortId(first.targetId)})`;
  }

  const { name, value } = first.content ?? {};

  if (first.data.family === POLICY && isObject(value)) {
    const { change, ...details } = value;
    const stated = Object.entries(details).filter(([, detail]) => detail !== null);

    return [change, ...stated.map(([key, detail]) => `${key}=${detail}`)].join(" ");
  }

  const title = first.data.family === EDGE && isObject(value) ? value.title : undefined;

  return name ?? (typeof title === "string" ? title : first.targetId);
}

export function toEntryRow(graph: Graph, entry: Entry): EntryRow {
  return {
    id: entry.id,
    actor: entry.actor,
    action: entry.action === "record" ? entry.data.family : entry.action,
    targetId: entry.targetId,
    createdAt: toIso(entry.at),
    summary: clip(describeEntry(graph, entry), SUMMARY_LENGTH),
    rolledBackBy: graph.rolledBackBy(entry.id),
  };
}

export function entryTable(rows: EntryRow[], empty: string): Block {
  return {
    columns: ["entry", "when", "actor", "action", "subject"],
    rows: rows.map((row) => [
      shortId(row.id),
      row.createdAt,
      row.actor,
      row.rolledBackBy ? toned("muted", `${row.action} (rolled back)`) : row.action,
      row.summary,
    ]),
    empty,
  };
}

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
