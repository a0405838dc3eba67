import * as z from "zod";
import {
  actorNameSchema,
  closedObject,
  defineOperation,
  type Entry,
  fail,
  failIfAny,
  firstOf,
  type Graph,
  issueBlocks,
  issueSchema,
  limitSchema,
  parseTimes,
  plural,
  refSchema,
  refusalsIn,
  toned,
} from "../../sdk/index.js";
import { DESTRUCTIVE, READ, reasonField } from "../declarations.js";
import { entryRowSchema, entryTable, KINDS, kindSchema, toEntryRow } from "./entry-rows.js";

const entryRef = () => refSchema.describe("The journal entry's id or id prefix");
const by = () => actorNameSchema.optional().describe("Only this actor's entries");
const since = () => z.string().optional().describe("Only entries from this time on");

/** A cell's id is a natural slip here, so it stands for the entry that admitted the cell. */
function findEntry(graph: Graph, ref: string): Entry {
  try {
    return graph.resolveEntry(ref, "id");
  } catch (error) {
    try {
      return graph.resolveEntry(graph.cell(graph.resolve(ref)).journalId);
    } catch {
      throw error;
    }
  }
}

/**
 * The entries to cancel so that nothing the actor wrote in the period stands. Their rollback of
 * one of their own entries is kept, since cancelling it would only bring that entry back.
 */
function entriesBy(graph: Graph, actor: string, from: number, caller: string): Entry[] {
  const written = [...graph.journal.newestFirst({ actor, since: from })].reverse();
  const ids = new Set(written.map((entry) => entry.id));

  return written.filter(
    (entry) =>
      entry.action !== "purge" &&
      !(entry.action === "rollback" && ids.has(entry.targetId)) &&
      !graph.rolledBackBy(entry.id, caller),
  );
}

const list = defineOperation({
  name: "rollback.list",
  summary: "List journal entries, newest first",
  ...READ,
  input: () =>
    closedObject({
      by: by(),
      kind: kindSchema().optional().describe("Only entries of this kind"),
      since: since(),
      until: z.string().optional().describe("Only entries up to this time"),
      oldestFirst: z.boolean().default(false).describe("Start from the oldest"),
      after: entryRef().optional().describe("Go on from this entry, the last of a page"),
      limit: limitSchema(50),
    }),
  output: () => z.object({ rollback: z.array(entryRowSchema()) }),
  async run(input, context) {
    const times = await parseTimes(input, context.now());

    return context.read((graph) => {
      const entries = graph.journal[input.oldestFirst ? "oldestFirst" : "newestFirst"]({
        ...{ actor: input.by, since: times.since, until: times.until },
        ...(input.kind && KINDS[input.kind]),
        after: input.after === undefined ? undefined : graph.resolveEntry(input.after, "after"),
      });

      return { rollback: firstOf(entries, input.limit).map((entry) => toEntryRow(graph, entry)) };
    });
  },
  cli: {
    examples: [
      "rollback list",
      "rollback list --by ci-bot --since 2h",
      "rollback list --kind release --oldest-first",
    ],
  },
  view: ({ rollback }) => [entryTable(rollback, "No entries.")],
});

const show = defineOperation({
  name: "rollback.show",
  summary: "Show one journal entry",
  ...READ,
  input: () => closedObject({ id: entryRef() }),
  output: () => entryRowSchema().extend({ data: z.unknown(), content: z.unknown() }),
  run: ({ id }, context) =>
    context.read((graph) => {
      const entry = findEntry(graph, id);

      return { ...toEntryRow(graph, entry), data: entry.data, content: entry.content };
    }),
  cli: { arguments: ["id"], examples: ["rollback show 41c9d07a"] },
  view: ({ data, content, ...row }) => [
    { fields: Object.entries(row) },
    { text: JSON.stringify({ data, content }, null, 2) },
  ],
});

const apply = defineOperation({
  name: "rollback.apply",
  summary: "Cancel one entry, or everything that one actor wrote since a time",
  description: "A rollback is a new entry. It deletes nothing, and can itself be rolled back.",
  ...DESTRUCTIVE,
  input: () =>
    closedObject({
      id: entryRef().optional(),
      by: by(),
      since: since(),
      reason: reasonField(),
    }),
  output: () =>
    z.object({
      /** The entry of the (last) rollback. */
      journalId: z.string().nullable(),
      rolledBack: z.array(entryRowSchema()),
      held: z.literal(true).optional(),
      reviewIds: z.array(z.string()),
      warnings: z.array(issueSchema()),
    }),
  async run({ id, by: actor, reason, ...times }, context) {
    const { since: from } = await parseTimes(times, context.now());

    const entries = context.read((graph) => {
      if (id !== undefined && actor === undefined && from === undefined)
        return [findEntry(graph, id)];
      if (id === undefined && actor !== undefined && from !== undefined) {
        return entriesBy(graph, actor, from, context.caller.actor);
      }

      return fail("usage", "Give either an entry's id, or both --by and --since.");
    });

    const outcomes = await context.admit(
      entries.map((entry) => ({ type: "rollback", entry: entry.id, reason })),
    );
    failIfAny(refusalsIn(outcomes));

    const cancelled = entries.filter((_, index) => outcomes[index]?.accepted);
    const reviewIds = outcomes.flatMap((outcome) => outcome.reviewId ?? []);

    return {
      journalId: outcomes.at(-1)?.journalId ?? null,
      rolledBack: context.read((graph) => cancelled.map((entry) => toEntryRow(graph, entry))),
      held: reviewIds.length > 0 ? (true as const) : undefined,
      reviewIds,
      warnings: outcomes.flatMap((outcome) => outcome.warnings),
    };
  },
  cli: {
    arguments: ["id"],
    examples: ["rollback apply 41c9d07a", "rollback apply --by ci-bot --since 2h"],
  },
  view: ({ rolledBack, reviewIds, warnings }) => [
    entryTable(rolledBack, "Nothing was rolled back."),
    ...(reviewIds.length > 0
      ? [{ line: [toned("warn", `${plural(reviewIds.length, "rollback")} held for review.`)] }]
      : []),
    ...issueBlocks("warning", warnings),
  ],
});

export const rollbackOperations = [list, show, apply] as const;
