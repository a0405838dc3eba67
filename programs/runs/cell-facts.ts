import { type Cell, type Graph, toIso } from "../../plugins/sdk/index.js";

type Facts = Pick<Cell, "handle" | "title" | "kind" | "actor" | "tags" | "confidence"> & {
  project: string;
  withheld: boolean;
  expiresAt: string | undefined;
};

/** What a snapshot takes from `graph.cell`, without the cost of weighing the cell's evidence. */
export function factsOf(graph: Graph, id: string): Facts {
  const row = graph.sql.get<{ seq: number }>("SELECT seq FROM cells_v1 WHERE id = ?", id);
  const entry = row && graph.sees(id) ? graph.journal.at(row.seq, "cell") : undefined;

  if (entry?.content) {
    const { actor, data } = entry;
    const { title, tags, confidence, policy } = entry.content;

    return {
      handle: graph.handle(id),
      title,
      kind: data.kind,
      actor,
      tags,
      confidence,
      project: data.project,
      withheld: policy.allow_background_use === false,
      expiresAt: data.expiresAt === undefined ? policy.expires_at : toIso(data.expiresAt),
    };
  }

  // The kernel says what is left of one that is purged or out of sight.
  const cell = graph.cell(id);

  return {
    ...cell,
    project: cell.scope.project,
    withheld: cell.policy.allow_background_use === false,
    expiresAt: cell.policy.expires_at,
  };
}
