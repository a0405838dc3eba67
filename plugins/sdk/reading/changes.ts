import type { Graph } from "../../../kernel/index.js";
import { type Cell, type Entry, toIso } from "../../../schemas/index.js";
import { isIndexActor } from "../writes/index-actor.js";

export interface Change {
  change: "added" | "updated" | "retracted";
  cell: Cell;
  changedBy: string;
  changedAt: string;
}

const RETRACTED = ["withdrawn", "rolled_back", "purged"];

function cellOf(graph: Graph, entry: Entry): string | undefined {
  const id = graph.journal.subjectOf(entry)?.targetId;

  return id !== undefined && graph.has(id) ? id : undefined;
}

/** Each cell that an entry of the period touched, once, most recent first. */
export function* changes(
  graph: Graph,
  period: { since: number; until?: number },
): Generator<Change> {
  const until = Math.min(period.until ?? Infinity, graph.view.asOf ?? Infinity);
  const atEnd = Number.isFinite(until) && until < graph.now ? graph.from({ asOf: until }) : graph;
  const seen = new Set<string>();

  for (const entry of graph.journal.newestFirst({
    since: period.since,
    until: Number.isFinite(until) ? until : undefined,
  })) {
    const id = cellOf(graph, entry);
    if (id === undefined || seen.has(id) || isIndexActor(entry.actor)) continue;

    seen.add(id);

    const cell = graph.cell(id);
    if (graph.view.projects?.includes(cell.scope.project) === false) continue;

    const written = cell.evidence.supersedes.length > 0 ? "updated" : "added";
    const change = RETRACTED.includes(atEnd.status(id)) ? "retracted" : written;

    yield { change, cell, changedBy: entry.actor, changedAt: toIso(entry.at) };
  }
}
