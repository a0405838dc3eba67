import * as z from "zod";
import type { Graph } from "../../../kernel/index.js";
import { type Block, type Cell, cellSchema, type Span, toned } from "../../../schemas/index.js";
import { bearingOf } from "../points/ties.js";
import { isIndexActor } from "../writes/index-actor.js";
import { newerNote } from "./lines.js";
import { isPinned } from "./pins.js";

/** A cell in a list, with the actors and checks that stand against it. */
export type Hit = Cell & { challengedBy: string[]; stale?: string; pinned?: true };

export function hitSchema() {
  return cellSchema().extend({
    challengedBy: z.array(z.string()),
    /** Why the code that it is about no longer bears it out, in the reader's checkout. */
    stale: z.string().optional(),
    /** At present, where `policy.pinned` is how it was written. */
    pinned: z.literal(true).optional(),
  });
}

export function hit(graph: Graph, id: string): Hit {
  const challengedBy = graph.assess(id).challengers.map((voice) => voice.check ?? voice.actor);
  const { stale } = bearingOf(graph, id);
  const cell = graph.cell(id);
  const pinned = isPinned(graph, cell);

  return { ...cell, challengedBy, ...(stale && { stale }), ...(pinned && { pinned }) };
}

function state(cell: Hit & { newer?: string[] }): Span {
  if (cell.status !== "active") return toned("muted", cell.status.replace("_", " "));

  const states = [
    ...(cell.challengedBy.length > 0 ? ["challenged"] : newerNote(cell.newer ?? [])),
    ...(cell.stale ? [`stale: ${cell.stale}`] : []),
  ];

  return states.length > 0 ? toned("warn", states.join(" ")) : undefined;
}

export function hitTable(cells: Hit[], empty: string): Block {
  return {
    columns: ["cell", "eff", "state", "by", "title"],
    rows: cells.map((cell) => [
      cell.handle,
      cell.effectiveConfidence.toFixed(2),
      state(cell),
      isIndexActor(cell.actor) ? cell.actor.replace(/[/#].*/, "") : cell.actor,
      cell.title,
    ]),
    empty,
  };
}

export function searchOutput() {
  return z.object({
    query: z.string(),
    results: z.array(
      hitSchema().extend({
        score: z.number(),
        corrects: z.array(z.string()),
        newer: z.array(z.string()),
      }),
    ),
  });
}
