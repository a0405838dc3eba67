import * as z from "zod";
import { type Block, toned } from "../../sdk/index.js";

export const PLUGIN = "imports";

const ACTIONS = ["added", "updated", "unchanged", "held", "skipped"] as const;

export type Action = (typeof ACTIONS)[number];

export function reportSchema() {
  const remarks = z.array(z.object({ row: z.string(), reason: z.string() }));

  return z.object({
    source: z.string(),
    /** False for a dry run, whose counts say what --apply would do. */
    applied: z.boolean(),
    counts: z.record(z.enum(ACTIONS), z.int()),
    skipped: remarks,
    /** What an imported row lost on the way. */
    warnings: remarks,
  });
}

export type Report = z.infer<ReturnType<typeof reportSchema>>;

export function reportBlocks({ applied, counts, skipped, warnings }: Report): Block[] {
  const found = ACTIONS.filter((action) => counts[action] > 0);

  return [
    ...skipped.map(({ row, reason }) => ({ line: [toned("bad", "skipped"), `${row}:`, reason] })),
    ...warnings.map(({ row, reason }) => ({ line: [toned("warn", "warning"), `${row}:`, reason] })),
    { line: [`${found.map((action) => `${counts[action]} ${action}`).join(", ") || "No rows"}.`] },
    ...(counts.held > 0 ? [{ line: ["Held rows wait in `recall review list`."] }] : []),
    ...(applied ? [] : [{ line: ["This was a dry run. --apply writes the cells."] }]),
  ];
}
