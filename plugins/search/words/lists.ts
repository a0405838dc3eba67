import {
  type CellFilter,
  type Facet,
  firstOf,
  type Graph,
  NOT_INDEX_CELL,
  type SqlValue,
} from "../../sdk/index.js";
import { passing } from "./passing.js";
import type { Match } from "./relevance.js";
import { foldTag } from "./tables.js";
import { TermIndex } from "./term-index.js";

/** A cell has a project and a type even when it has no such tag. */
const OWN_COLUMNS = new Map([
  ["project", "project"],
  ["type", "kind"],
]);

function* holdersOfAll(index: TermIndex, terms: string[]): Generator<{ seq: number }> {
  if (index.holders(terms).includes(0)) return;

  const [rarest, ...others] = terms
    .map((term) => index.postings(term))
    .sort((a, b) => a.size - b.size);
  if (!rarest) return;

  for (let place = rarest.size - 1; place >= 0; place -= 1) {
    const seq = rarest.seq(place);
    if (others.every((postings) => postings.has(seq))) yield { seq };
  }
}

/** The newest active cells that hold every one of the terms. */
export function cellsWithAll(
  graph: Graph,
  terms: string[],
  limit: number,
): Pick<Match, "id" | "seq">[] {
  const holders = holdersOfAll(new TermIndex(graph.sql), terms);

  return firstOf(passing(graph, { active: true }, holders, limit), limit).map(([, cell]) => cell);
}

/** Every cell that a search could find, with its index terms between spaces. */
export function indexedCells(
  graph: Graph,
  filter: CellFilter,
): Iterable<Omit<Match, "active" | "relevance"> & { terms: string }> {
  const { condition, params } = graph.where(filter);

  return graph.sql.iterate(
    `SELECT cells.id, cells.seq, cells.importance, cells.created_at AS createdAt,
            search_text.title || search_text.body AS terms
     FROM cells_v1 AS cells CROSS JOIN search_text ON search_text.seq = cells.seq WHERE ${condition}`,
    params,
  );
}

/** The ids of active cells that have one of the values of every facet, newest first. */
export function* cellsWithFacets(
  graph: Graph,
  facets: Facet[],
  filter: CellFilter = {},
): Generator<string> {
  const { condition, params } = graph.where(filter);
  const bound: Record<string, SqlValue> = { ...params };

  const clauses = facets.map(([family, values], index) => {
    bound[`family${index}`] = foldTag(family);
    bound[`values${index}`] = JSON.stringify(values.map(foldTag));

    const listed = `IN (SELECT value FROM json_each(:values${index}))`;
    const tagged = `cells.seq IN
      (SELECT seq FROM search_tags WHERE family = :family${index} AND value ${listed})`;

    const column = OWN_COLUMNS.get(family);

    return column ? `(${tagged} OR lower(cells.${column}) ${listed})` : tagged;
  });

  const rows = graph.sql.iterate<{ id: string }>(
    `SELECT id FROM cells_v1 AS cells WHERE ${[condition, NOT_INDEX_CELL, ...clauses].join(" AND ")} ORDER BY seq DESC`,
    bound,
  );

  for (const { id } of rows) if (graph.status(id) === "active") yield id;
}

export function isKnownFamily(graph: Graph, family: string): boolean {
  const used = graph.sql.get("SELECT 1 FROM search_tags WHERE family = ?", foldTag(family));

  return used !== undefined || OWN_COLUMNS.has(family);
}
