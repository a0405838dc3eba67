import * as z from "zod";
import {
  actorNameSchema,
  closedObject,
  defineOperation,
  type Graph,
  limitSchema,
  NOT_INDEX_CELL,
  parseTimes,
  provider,
  READ,
  SEARCH,
} from "../../sdk/index.js";
import { tally } from "../batch.js";
import { PACK_FAMILY } from "../declarations.js";
import { FACT_KIND } from "../facts/fact.js";
import { offsetField, scopeField, typeField } from "./fields.js";
import { cellFilter } from "./find.js";
import { memorySchema, memoryTable, toMemory } from "./memory.js";

const ORDERINGS = {
  recent: "created_at DESC, seq DESC",
  oldest: "created_at, seq",
  accessed: "coalesce(uses, 0) DESC, seq DESC",
  important: "importance DESC, seq DESC",
};

function memoryStats(graph: Graph) {
  const { condition, params } = graph.where({ active: true });

  const countBy = (column: "type" | "kind" | "project" | "actor"): Map<string, number> => {
    const rows = graph.sql.all<{ name: string; count: number }>(
      `SELECT ${column} AS name, count(*) AS count FROM cells_v1 AS cells JOIN memory_notes USING (seq)
       WHERE ${condition} GROUP BY name ORDER BY count DESC, name`,
      params,
    );

    return new Map(rows.map(({ name, count }) => [name, count]));
  };

  const byKind = countBy("kind");

  return {
    total: [...byKind.values()].reduce((sum, count) => sum + count, 0),
    facts: byKind.get(FACT_KIND) ?? 0,
    packs: graph.records.count(PACK_FAMILY),
    byType: Object.fromEntries(countBy("type")),
    byProject: Object.fromEntries(countBy("project")),
    byActor: Object.fromEntries(countBy("actor")),
  };
}

export const listMemories = defineOperation({
  name: "memory.list",
  summary: "List the active memories",
  ...READ,
  tool: { name: "list_memories", set: "manage" },
  input: () =>
    closedObject({
      project: scopeField(),
      tag: z.string().trim().min(1).optional().describe("Only memories with this tag"),
      type: typeField().describe("Only this type or kind"),
      by: actorNameSchema.optional().describe("Only this actor's"),
      since: z.string().optional().describe("Only those written from this time on"),
      limit: limitSchema(20),
      offset: offsetField(),
      order: z
        .enum(["recent", "oldest", "accessed", "important"])
        .default("recent")
        .describe("Order"),
    }),
  output: () => z.object({ memories: z.array(memorySchema()), total: z.int() }),
  async run({ project, tag, type, by, order, limit, offset, ...times }, context) {
    const { since } = await parseTimes(times, context.now());
    const search = await provider(context, SEARCH);

    function list(graph: Graph) {
      const { condition, params } = graph.where({ ...cellFilter({ type }), since, active: true });
      const tagged = tag && JSON.stringify([...search.withFacets(graph, [["topics", [tag]]])]);
      const bound = { ...params, tagged: tagged ?? null, by: by ?? null };

      const matching = `
        FROM cells_v1 AS cells LEFT JOIN memory_uses USING (id)
        WHERE ${condition} AND ${NOT_INDEX_CELL} AND ifnull(actor = :by, 1)
          AND (:tagged IS NULL OR id IN (SELECT value FROM json_each(:tagged)))`;

      const rows = graph.sql.all<{ id: string }>(
        `SELECT id ${matching} ORDER BY ${ORDERINGS[order]} LIMIT :limit OFFSET :offset`,
        { ...bound, limit, offset },
      );
      const count = graph.sql.get<{ total: number }>(`SELECT count(*) AS total ${matching}`, bound);

      return { memories: rows.map(({ id }) => toMemory(graph, id)), total: count?.total ?? 0 };
    }

    return context.read(list, { project });
  },
  cli: { examples: ["memory list --tag cache --order important"] },
  view: ({ memories, total }) => [
    memoryTable(memories, "No memory matches."),
    ...(memories.length < total ? [{ line: [`${memories.length} of ${total} shown.`] }] : []),
  ],
});

export const stats = defineOperation({
  name: "memory.stats",
  summary: "Count the active memories by type, project and actor",
  ...READ,
  tool: { name: "get_stats", set: "manage" },
  input: () => closedObject({ project: scopeField() }),
  output() {
    const counts = z.record(z.string(), z.int());

    return z.object({
      total: z.int(),
      facts: z.int(),
      packs: z.int(),
      byType: counts,
      byProject: counts,
      byActor: counts,
    });
  },
  run: (scope, context) => context.read(memoryStats, scope),
  cli: { examples: ["memory stats"] },
  view: ({ total, facts, packs, byType, byProject, byActor }) => [
    {
      fields: [
        ["memories", total],
        ["facts", facts],
        ["packs", packs],
        ["types", tally(byType) || undefined],
        ["projects", tally(byProject) || undefined],
        ["actors", tally(byActor) || undefined],
      ],
    },
  ],
});
