import * as z from "zod";
import { closedObject, defineOperation, toned } from "../../sdk/index.js";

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

export const importAutoMemory = defineOperation({
  name: "import.auto-memory",
  summary: "Import Claude Code's own memory files",
  description:
    "It is a dry run without --apply. A file that has changed supersedes its earlier cell.",
  access: "write",
  storeAccess: ({ apply }) => (apply ? "write" : "read"),
  // The cells are written under Claude Code's name, not the caller's.
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      apply: z.boolean().default(false).describe("Write the cells"),
      root: z
        .string()
        .min(1)
        .optional()
        .describe(
          "Only this projects folder (default: ~/.claude/projects and autoMemoryDirectory)",
        ),
    }),
  output: importReportSchema,
  run: async (input, context) => (await import("./import.js")).importAutoMemory(input, context),
  failure: ({ counts }) => (counts.refused > 0 ? { code: "invalid_input" } : undefined),
  cli: { examples: ["import auto-memory", "import auto-memory --apply"] },
  view: (report) => [
    ...report.files.flatMap(({ action, path, reason, redacted }) => [
      { line: [toned(action === "refused" ? "bad" : "strong", `${action}:`), path] },
      {
        fields: [
          ["why", reason],
          ["redacted", redacted?.join(", ")],
        ] satisfies [string, string | undefined][],
      },
    ]),
    { line: [`Claude Code's memory: ${countsLine(report)}.`] },
    ...(report.applied ? [] : [{ line: ["This was a dry run. --apply writes the cells."] }]),
  ],
});
