import {
  type CellFilter,
  type Context,
  type Graph,
  provider,
  type Ranked,
  SEARCH,
} from "../../sdk/index.js";
import { type Memory, toMemory } from "./memory.js";
import { textDigest } from "./twins.js";

export interface Filter {
  /** A type or a kind. */
  type?: string;
  minImportance?: number;
}

/** As SQL, so that it applies before any limit. */
export function cellFilter({ type, minImportance = 0 }: Filter): Pick<CellFilter, "also"> {
  const condition = `
    cells.importance >= :least AND (:type IS NULL OR cells.kind = :type
      OR (SELECT type FROM memory_notes WHERE memory_notes.seq = cells.seq) = :type)`;

  return { also: { condition, params: { least: minImportance, type: type ?? null } } };
}

/** Of a cell's earlier versions only the best match in other words is kept. */
export function withoutRepeats(graph: Graph, ranked: Ranked[]): Ranked[] {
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

  const results = await search.find(
    { ...cellFilter(request), query, limit, project },
    (graph, ranked) =>
      withoutRepeats(graph, ranked)
        .slice(0, limit)
        .map(({ id }) => toMemory(graph, id)),
  );

  return { query, results };
}
