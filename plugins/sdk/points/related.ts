import * as z from "zod";
import type { Context, Graph } from "../../../kernel/index.js";
import { type Block, defineExtensionPoint, shortId, toned } from "../../../schemas/index.js";
import type { NewerOf } from "../reading/corrections.js";
import type { AdmitResult } from "../writes/results.js";

export const relatedCellSchema = () =>
  z.object({ id: z.string(), title: z.string(), actor: z.string(), createdAt: z.string() });

export type RelatedCell = z.infer<ReturnType<typeof relatedCellSchema>>;

/** Pairs of notes that seem to be on one subject. No pair claims a conflict, or moves a number. */
export interface Related {
  /** Pairs these cells, just committed, with earlier ones. It may run a model, and never throws. */
  compare(ids: string[]): Promise<void>;
  /** The same for the latest cells that came by other ways, without waiting long or for a writer. */
  compareLatest(): Promise<void>;
  /** The closest cells that this one is paired with and not settled against, three at most. */
  of(graph: Graph, id: string): RelatedCell[];
  newerOf: NewerOf;
  /** The pairs that nobody has settled, latest first. */
  unsettled(graph: Graph): Iterable<{ newer: string; older: string }>;
}

export const RELATED = defineExtensionPoint<Related>("related");

/** The pairs, for a read that shows notes. Call it before the read, since it may run a model. */
export async function relatedForReading(context: Context): Promise<Related | undefined> {
  const [pairs] = await context.extensions(RELATED);
  await pairs?.compareLatest();

  return pairs;
}

export const relatedSchema = () =>
  z.object({
    related: z.array(relatedCellSchema()),
    /** What to do about them, for a model that is shown no text. */
    next: z.string().optional(),
  });

const NEXT =
  "Say how yours stands to each related note, with the settle tool: " +
  "{id, other, as: replaces|contradicts|duplicate|both}.";

/** The reply to the write of one cell, with the cells that its writer may want to settle. */
export async function withRelated<Result extends AdmitResult>(
  result: Result,
  context: Context,
): Promise<Result & { related: RelatedCell[]; next?: string }> {
  const [pairs] = await context.extensions(RELATED);
  const { accepted, node } = result;
  if (!pairs || !accepted || !node) return { ...result, related: [] };

  await pairs.compare([node.id]);

  const view = { project: node.scope.project };
  const related = context.read((graph) => pairs.of(graph, node.id), view);

  return { ...result, related, ...(related.length > 0 && { next: NEXT }) };
}

export function relatedBlocks({
  node,
  related,
}: AdmitResult & { related: RelatedCell[] }): Block[] {
  if (!node || related.length === 0) return [];

  const other = related.length === 1 && related[0] ? shortId(related[0].id) : "OLD";
  const command = `recall settle ${shortId(node.id)} ${other} --as replaces|contradicts|duplicate|both`;

  return [
    ...related.map(({ id, title, actor, createdAt }) => ({
      line: [
        toned("warn", "related:"),
        shortId(id),
        title,
        toned("muted", `(${actor}, ${createdAt.slice(0, 10)})`),
      ],
    })),
    { line: ["Say how yours stands to it, with the settle tool or:", command] },
  ];
}
