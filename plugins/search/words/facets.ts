import {
  type CellFilter,
  type Facet,
  type Graph,
  NOT_INDEX_CELL,
  type SqlValue,
} from "../../sdk/index.js";
import { foldTag } from "./tables.js";

/** A cell has a project and a type even when it has no such tag. */
const OWN_COLUMNS = new Map([
  ["project", "project"],
  ["type", "kind"],
]);

/** The ids of active cells that have one of the values of every facet, newest first. */
export function* cellsWithFacets(
  graph: Graph,
  facets: Facet[],
  filter: CellFilter,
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
