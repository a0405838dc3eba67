import * as z from "zod";
import {
  cellSchema,
  changes,
  closedObject,
  defineOperation,
  hitSchema,
  hitTable,
  limitSchema,
  parseTimes,
  projectSchema,
  refSchema,
  shortId,
  toned,
} from "../../sdk/index.js";
import { historyOf } from "./lineage.js";

export const history = defineOperation({
  name: "history",
  summary: "Show a cell's earlier and later versions, oldest first",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: () => closedObject({ ref: refSchema.describe("Any version of the cell") }),
  output: () =>
    z.object({
      id: z.string(),
      current: z.string().nullable(),
      lineage: z.array(hitSchema()),
      events: z.array(
        z.object({
          at: z.string(),
          actor: z.string(),
          action: z.string(),
          cellId: z.string(),
          journalId: z.string(),
          reason: z.string().optional(),
        }),
      ),
    }),
  run: ({ ref }, context) => context.read((graph) => historyOf(graph, graph.resolve(ref, "ref"))),
  cli: { arguments: ["ref"], examples: ["history 6eba1114"] },
  view: ({ lineage, events }) => [
    hitTable(lineage, ""),
    { text: "" },
    {
      columns: ["entry", "when", "actor", "action", "cell", "reason"],
      rows: events.map((e) => [
        shortId(e.journalId),
        e.at,
        e.actor,
        e.action,
        shortId(e.cellId),
        e.reason,
      ]),
    },
  ],
});

const changedSchema = () => cellSchema().extend({ changedBy: z.string(), changedAt: z.string() });

export const diff = defineOperation({
  name: "diff",
  summary: "List what was added, updated and retracted since a time",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: () =>
    closedObject({
      since: z.string().describe("Such as 2026-03-01, 36h or friday"),
      until: z.string().optional().describe("The end of the period (default: now)"),
      project: projectSchema.optional().describe("Only this project and global cells"),
      limit: limitSchema(1000),
    }),
  output() {
    const cells = z.array(changedSchema());

    return z.object({ added: cells, updated: cells, retracted: cells, truncated: z.boolean() });
  },
  async run(input, context) {
    const { since = 0, until } = await parseTimes(input, context.now());
    const none = (): z.infer<ReturnType<typeof changedSchema>>[] => [];
    const result = { added: none(), updated: none(), retracted: none(), truncated: false };

    return context.read(
      (graph) => {
        let count = 0;

        for (const { change, cell, ...who } of changes(graph, { since, until })) {
          count += 1;
          if (count > input.limit) return { ...result, truncated: true };

          result[change].push({ ...cell, ...who });
        }

        return result;
      },
      { project: input.project },
    );
  },
  cli: { examples: ["diff --since friday"] },
  view: ({ truncated, ...groups }) => [
    {
      columns: ["change", "when", "by", "cell", "title"],
      rows: Object.entries(groups).flatMap(([change, cells]) =>
        cells.map((cell) => [change, cell.changedAt, cell.changedBy, cell.handle, cell.title]),
      ),
      empty: "Nothing changed.",
    },
    ...(truncated ? [{ line: [toned("warn", "There is more. Raise --limit to see it.")] }] : []),
  ],
});
