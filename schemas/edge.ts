import * as z from "zod";
import {
  commitSchema,
  isoTimeSchema,
  labelSchema,
  nameSchema,
  refSchema,
  uuidSchema,
} from "./fields.js";
import { lazy } from "./lazy.js";
import { closedObject } from "./parse.js";
import { reportDetailSchema } from "./report.js";

export const VERDICTS = ["verified", "refuted", "unverifiable", "error", "partial"] as const;

export type Verdict = (typeof VERDICTS)[number];

// Case is folded so that `Checker-Supports` cannot pass for an ordinary kind, nor `Risk` for an
// ordinary role.
const kindSchema = labelSchema(128).toLowerCase();

const memberSchema = lazy(() =>
  closedObject({
    nodeId: refSchema,
    role: kindSchema.default("member"),
    weight: z.number().optional(),
  }),
);

export const edgeInputSchema = lazy(() =>
  closedObject({
    id: uuidSchema.optional(),
    kind: kindSchema,
    title: z.string().trim().min(1, "must not be empty"),
    name: nameSchema.optional(),
    slot: labelSchema(512).optional(),
    members: z.array(memberSchema()).min(1, "needs at least one member"),
    metadata: z.record(z.string(), z.json()).default({}),
  }),
);

export type EdgeInput = z.input<ReturnType<typeof edgeInputSchema>>;
export type EdgeProposal = z.output<ReturnType<typeof edgeInputSchema>>;

export const edgeSchema = lazy(() =>
  edgeInputSchema().extend({
    id: z.string(),
    actor: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
    journalId: z.string(),
  }),
);

export type Edge = z.output<ReturnType<typeof edgeSchema>>;

/** The metadata that the kernel reads on a verdict edge. Other keys are kept as they are. */
export const verdictMetadataSchema = lazy(() =>
  z.object({
    check: labelSchema(512).optional(),
    verdict: z.enum(VERDICTS).optional(),
    commit: commitSchema.optional(),
    committedAt: isoTimeSchema.optional(),
    branch: z.string().optional(),
    trackedBranch: z.string().optional(),
    checkerReport: reportDetailSchema().optional(),
  }),
);

/** How far a commit's time may be ahead of the store's clock. */
export const MAX_COMMIT_LEAD_MS = 24 * 60 * 60_000;

export function branchName(ref: string | undefined): string | undefined {
  return ref?.replace(/^refs\/heads\//, "");
}

/** Whether a verdict can stand. A slip of case in the tracked branch's name hides no failure. */
export function isTracked(posted: {
  verdict: Verdict;
  branch?: string;
  trackedBranch?: string;
}): boolean {
  const [branch, tracked] = [posted.branch, posted.trackedBranch].map(branchName);
  if (tracked === undefined || branch === tracked) return true;

  return posted.verdict !== "verified" && branch?.toLowerCase() === tracked.toLowerCase();
}

/** The verdicts that an edge of this kind can carry, the default first. Empty for other edges. */
export function verdictsOfKind(kind: string): readonly Verdict[] {
  if (kind.endsWith("-supports")) return ["verified"];
  if (kind.endsWith("-contradicts")) return ["refuted"];
  if (kind.endsWith("-inconclusive")) return ["unverifiable", "error", "partial"];

  return [];
}
