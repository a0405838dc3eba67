import * as z from "zod";

const ACTIONS = [
  "added",
  "updated",
  "unchanged",
  "held",
  "skipped",
  "elsewhere",
  "refused",
] as const;

export function importReportSchema() {
  return z.object({
    /** False for a dry run, whose actions say what --apply would do. */
    applied: z.boolean(),
    root: z.string(),
    counts: z.record(z.enum(ACTIONS), z.int()),
    files: z.array(
      z.object({
        path: z.string(),
        project: z.string(),
        action: z.enum(ACTIONS),
        cellId: z.string().optional(),
        reason: z.string().optional(),
        /** The rules of the credentials that were taken out. */
        redacted: z.array(z.string()).optional(),
      }),
    ),
  });
}

export type ImportReport = z.infer<ReturnType<typeof importReportSchema>>;
export type ImportedFile = ImportReport["files"][number];

export function countsLine({ counts }: ImportReport): string {
  const found = ACTIONS.filter((action) => counts[action] > 0);

  return found.map((action) => `${counts[action]} ${action}`).join(", ") || "no files";
}
