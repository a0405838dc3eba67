// A cell is pinned by its own policy, until somebody pins or unpins it. The cell stays as it is, so
// it keeps its author, its evidence and its place in every bundle.
import type { Graph } from "../../../kernel/index.js";
import type { Cell } from "../../../schemas/index.js";

/** The family of those later words. Each links to its cell, and has `pinned` among its facts. */
export const PIN = "recall-pin";

export function isPinned(graph: Graph, { id, policy }: Pick<Cell, "id" | "policy">): boolean {
  const [latest] = graph.records.list(PIN, { linkedTo: id, limit: 1 });

  return latest ? latest.facts?.pinned === true : policy.pinned;
}

function among(ids: string[]) {
  return {
    condition: "cells.id IN (SELECT value FROM json_each(:ids))",
    params: { ids: JSON.stringify(ids) },
  };
}

/** The active pinned cells, or those among `ids`. Any that were pinned afterwards come first. */
export function* pinnedCells(graph: Graph, ids?: string[]): Generator<string> {
  const said = new Map(
    graph.records
      .list(PIN)
      .reverse()
      .map(({ links, facts }) => [links[0]?.target ?? "", facts?.pinned === true]),
  );
  const later = (ids ?? [...said.keys()]).filter((id) => said.get(id));

  if (later.length > 0) yield* graph.activeCells({ also: among(later) });

  for (const id of graph.activeCells({ pinned: true, also: ids && among(ids) })) {
    if (!said.has(id)) yield id;
  }
}
