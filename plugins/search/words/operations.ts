import * as z from "zod";
import {
  asOfSchema,
  cellSchema,
  changes,
  closedObject,
  defineOperation,
  type Facet,
  fail,
  type Hit,
  hit,
  hitSchema,
  hitTable,
  limitSchema,
  parseTimes,
  refSchema,
  searchOutput,
  shortId,
  showKey,
  toned,
} from "../../sdk/index.js";
import { cellsWithFacets, isKnownFamily } from "./facets.js";
import { historyOf } from "./lineage.js";
import { kindSchema, projectFilterSchema, searchCells, searchInput } from "./search.js";

const MAX_FACETS = 32;

const search = defineOperation({
  name: "search",
  summary: "Find cells by their words, with corrections first",
  description: "The query is taken literally: it has no operators.",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: searchInput,
  output: searchOutput,
  run: (input, context) => searchCells(input, context),
  cli: {
    arguments: ["query"],
    examples: ['search "cache ttl"', "search deploy --kind decision --since 2w"],
  },
  view: ({ results }) => [hitTable(results, "No cell matches.")],
});

const subgraph = defineOperation({
  name: "subgraph",
  summary: "List the active cells that have certain tags",
  description:
    "Any tag family is a flag. A cell needs one of the values of each family that is given.",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input() {
    const values = z.array(z.string());
    const family = (name: string) => values.optional().describe(`Values of the ${name} family`);

    return z
      .object({
        topics: family("topics"),
        entities: family("entities"),
        type: family("type"),
        project: family("project"),
        kind: kindSchema(),
        limit: limitSchema(50),
        asOf: asOfSchema(),
      })
      .catchall(values);
  },
  output: () =>
    z.object({ query: z.record(z.string(), z.array(z.string())), results: z.array(hitSchema()) }),
  async run({ limit, kind: onlyKind, ...input }, context) {
    const { asOf } = await parseTimes({ asOf: input.asOf }, context.now());
    const facets = Object.entries(input).filter((entry): entry is Facet => Array.isArray(entry[1]));

    if (facets.length > MAX_FACETS) fail("limit_exceeded", `The limit is ${MAX_FACETS} families.`);

    return context.read(
      (graph) => {
        const results: Hit[] = [];

        for (const id of cellsWithFacets(graph, facets, { kind: onlyKind })) {
          if (results.push(hit(graph, id)) === limit) break;
        }

        for (const [family] of facets) {
          if (isKnownFamily(graph, family)) continue;
          context.notice(`No cell has a tag in the family \`${showKey(family)}\`.`);
        }

        return { query: Object.fromEntries(facets), results };
      },
      input.project ? { asOf, projects: undefined } : { asOf },
    );
  },
  cli: { examples: ["subgraph --topics cache redis --entities checkout"] },
  view: ({ results }) => [hitTable(results, "No active cell has those tags.")],
});

const history = defineOperation({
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

const diff = defineOperation({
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
      project: projectFilterSchema(),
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

export const operations = [search, subgraph, history, diff] as const;
