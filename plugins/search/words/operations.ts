import * as z from "zod";
import {
  actorNameSchema,
  asOfSchema,
  type Cell,
  type Context,
  closedObject,
  defineOperation,
  type Facet,
  fail,
  firstOf,
  GLOBAL_PROJECT,
  type Graph,
  hit,
  hitSchema,
  hitTable,
  limitSchema,
  literalQuery,
  parseTimes,
  projectSchema,
  type Ranked,
  READ,
  readsInCheckout,
  searchOutput,
  showKey,
  withCorrections,
  wordSchema,
} from "../../sdk/index.js";
import { cellQuery, findCells } from "./find.js";
import { cellsWithFacets, isKnownFamily } from "./lists.js";
import { namedBy } from "./named.js";

const MAX_FACETS = 32;
const DEEPER = 4;

const kindSchema = () => wordSchema.optional().describe("Only cells of this kind");

export function searchInput() {
  return closedObject({
    query: z.string().describe("Words or a question; or a cell's handle or id, or a commit"),
    limit: limitSchema(10),
    offset: z.int().min(0).max(10_000).default(0).describe("How many to pass over first"),
    kind: kindSchema(),
    by: actorNameSchema.optional().describe("Only this actor's cells, with their corrections"),
    project: projectSchema.optional().describe("Only this project and global cells"),
    since: z.string().optional().describe("Only cells created from this time on"),
    until: z.string().optional().describe("Only cells created up to this time"),
    asOf: asOfSchema(),
    superseded: z.boolean().default(false).describe("Also list the replaced cells that match"),
  });
}

type SearchInput = z.output<ReturnType<typeof searchInput>>;

/** A named cell is shown even if it has ended, so the index, which filters the rest, cannot be asked. */
function fits(
  cell: Cell,
  { kind, by, project }: SearchInput,
  period: { since?: number; until?: number },
) {
  const { since = -Infinity, until = Infinity } = period;
  const written = Date.parse(cell.createdAt);

  return (
    cell.kind === (kind ?? cell.kind) &&
    cell.actor === (by ?? cell.actor) &&
    (project === undefined || [project, GLOBAL_PROJECT].includes(cell.scope.project)) &&
    since <= written &&
    written <= until
  );
}

export async function searchCells(
  input: SearchInput,
  context: Context,
  readQuery = cellQuery,
): Promise<z.output<ReturnType<typeof searchOutput>>> {
  const { query, by, offset, limit } = input;
  const times = await parseTimes(input, context.now());
  const named = await namedBy(query, context, times.asOf);
  const request = {
    ...input,
    also: by === undefined ? undefined : { condition: "cells.actor = :by", params: { by } },
  };

  const listed = new Map<string, Ranked>();

  /** Adds what is not listed yet. Undefined if a deeper search has more for this page. */
  function show(graph: Graph, ranked: Ranked[], capped: boolean) {
    const exact = new Set(named?.cells.filter((id) => fits(graph.cell(id), input, times)));
    const score = ranked[0]?.score ?? 1;
    const first = withCorrections(
      graph,
      Array.from(exact, (id) => ({ id, score })),
    );
    const rows = [...first, ...ranked]
      .filter(({ id }) => input.superseded || exact.has(id) || graph.status(id) === "active")
      .filter(({ id, corrects }) => !by || corrects.length > 0 || graph.cell(id).actor === by);

    for (const row of rows) if (!listed.has(row.id)) listed.set(row.id, row);
    if (capped && offset > 0 && listed.size < offset + limit) return undefined;

    return [...listed.values()]
      .slice(offset, offset + limit)
      .map(({ id, ...rank }) => ({ ...hit(graph, id), ...rank }));
  }

  // An id means nothing to a model, whose nearest cells would be any.
  const asked = named ? literalQuery(named.spellings) : await readQuery(query, context, times.asOf);

  // A deeper search may rank differently. So every page goes through the same depths, and each
  // depth only adds to the end of the list.
  for (let depth = limit; ; depth *= DEEPER) {
    const results = await findCells({ ...request, limit: depth }, context, show, async () => asked);
    if (results) return { query, results };
  }
}

const search = defineOperation({
  name: "search",
  summary: "Find cells by their words and meaning, with corrections first",
  description: "The query is taken literally: it has no operators.",
  ...READ,
  tool: { set: "graph" },
  input: searchInput,
  output: searchOutput,
  run: searchCells,
  cli: {
    arguments: ["query"],
    examples: ['search "cache ttl"', "search deploy --kind decision --since 2w", "search 9fceb02"],
  },
  view: ({ results }) => [hitTable(results, "No cell matches.")],
});

const subgraph = defineOperation({
  name: "subgraph",
  summary: "List the active cells that have certain tags",
  description:
    "Any tag family is a flag. A cell needs one of the values of each family that is given.",
  ...READ,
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
        const ids = firstOf(cellsWithFacets(graph, facets, { kind: onlyKind }), limit);

        for (const [family] of facets) {
          if (isKnownFamily(graph, family)) continue;
          context.notice(`No cell has a tag in the family \`${showKey(family)}\`.`);
        }

        return { query: Object.fromEntries(facets), results: ids.map((id) => hit(graph, id)) };
      },
      input.project ? { asOf, projects: undefined } : { asOf },
    );
  },
  cli: { examples: ["subgraph --topics cache redis --entities checkout"] },
  view: ({ results }) => [hitTable(results, "No active cell has those tags.")],
});

export const operations = [readsInCheckout(search), subgraph] as const;
