import type { CellFilter, Context, Graph } from "../../sdk/index.js";
import { provider, type Ranked, type Scored, SEARCH, withCorrections } from "../../sdk/index.js";
import { type Memory, toMemory } from "./memory.js";
import { textDigest } from "./twins.js";

export interface Filter {
  /** A type or a kind. */
  type?: string;
  minImportance?: number;
}

/** As SQL, so that it applies before any limit. */
export function cellFilter({ type, minImportance = 0 }: Filter): CellFilter {
  const condition = `
    cells.importance >= :least AND (:type IS NULL OR cells.kind = :type
      OR (SELECT type FROM memory_notes WHERE memory_notes.seq = cells.seq) = :type)`;

  return { also: { condition, params: { least: minImportance, type: type ?? null } } };
}

/** Corrections first. Of a cell's earlier versions only the best match in other words is kept. */
export function corrected(graph: Graph, matches: Scored[]): Ranked[] {
  const ranked = withCorrections(graph, matches);
  const isActive = (id: string): boolean => graph.status(id) === "active";
  const textOf = (id: string): string => textDigest(graph.cell(id));

  const earlier = new Set(
    ranked.map(({ id, corrects }) =>
      corrects.find((old) => !isActive(old) && textOf(old) !== textOf(id)),
    ),
  );

  return ranked.filter(({ id }) => isActive(id) || earlier.has(id));
}

export async function searchMemories(
  request: Filter & { query: string; limit: number; project?: string },
  context: Context,
): Promise<{ query: string; results: Memory[] }> {
  const { query, limit, project } = request;
  const search = await provider(context, SEARCH);
  const asked = await search.query(query);

  const results = context.read(
    (graph) =>
      corrected(graph, search.best(graph, asked, cellFilter(request), limit))
        .slice(0, limit)
        .map(({ id }) => toMemory(graph, id)),
    { project },
  );

  return { query, results };
}
