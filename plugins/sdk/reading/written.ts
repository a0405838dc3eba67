import type { Graph } from "../../../kernel/index.js";
import type { EntryOf } from "../../../schemas/index.js";

type Content = NonNullable<EntryOf<"cell">["content"]>;

export interface Written extends Pick<Content, "title" | "body" | "summary" | "slot"> {
  actor: string;
  createdAt: number;
}

/** A cell's text, for a fraction of what weighing its evidence costs. It is veiled as the cell is. */
export function written(graph: Graph, id: string): Written {
  const row = graph.sql.get<{ seq: number }>("SELECT seq FROM cells_v1 WHERE id = ?", id);
  const entry = row && graph.sees(id) ? graph.journal.at(row.seq, "cell") : undefined;

  if (!entry?.content) {
    const cell = graph.cell(id);

    return { ...cell, createdAt: Date.parse(cell.createdAt) };
  }

  const { title, body, summary, slot } = entry.content;

  return {
    title,
    body,
    summary,
    slot,
    actor: entry.actor,
    createdAt: entry.data.createdAt ?? entry.at,
  };
}
