import * as z from "zod";
import {
  type Block,
  cellStatusSchema,
  claimText,
  clip,
  type Graph,
  hit,
  inert,
  lazy,
  type Span,
  toned,
} from "../../sdk/index.js";
import { typeOf } from "./note-type.js";
import { usesOf } from "./uses.js";

const CONTENT_LENGTH = 2000;
const ROW_LENGTH = 320;

/** A cell as a list shows it: small enough to hand a model a page of them. */
export const memorySchema = lazy(() =>
  z.object({
    id: z.string(),
    handle: z.string(),
    type: z.string(),
    /** Its title and body, cut short if need be. */
    content: z.string(),
    tags: z.array(z.string()),
    project: z.string(),
    importance: z.number(),
    status: cellStatusSchema,
    supersededBy: z.string().optional(),
    effectiveConfidence: z.number(),
    challengedBy: z.array(z.string()),
    stale: z.string().optional(),
    pinned: z.literal(true).optional(),
    actor: z.string(),
    createdAt: z.string(),
    uses: z.int(),
  }),
);

export type Memory = z.infer<ReturnType<typeof memorySchema>>;

export function toMemory(graph: Graph, id: string): Memory {
  const cell = hit(graph, id);

  return memorySchema().parse({
    ...cell,
    type: typeOf(cell.kind, cell.tags),
    content: clip(claimText(cell), CONTENT_LENGTH),
    tags: cell.tags.topics ?? [],
    project: cell.scope.project,
    uses: usesOf(graph.sql, id),
  });
}

function stateOf({ status, challengedBy, stale }: Memory): Span {
  if (status !== "active") return toned("muted", status.replace("_", " "));

  if (challengedBy.length > 0) return toned("warn", "challenged");

  return stale ? toned("warn", `stale: ${stale}`) : status;
}

export function memoryTable(memories: Memory[], empty: string): Block {
  return {
    columns: ["cell", "type", "eff", "state", "by", "content"],
    rows: memories.map((memory) => [
      memory.handle,
      inert(memory.type, 24),
      memory.effectiveConfidence.toFixed(2),
      stateOf(memory),
      memory.actor,
      inert(memory.content, ROW_LENGTH),
    ]),
    empty,
  };
}
