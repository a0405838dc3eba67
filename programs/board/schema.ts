import * as z from "zod";
import { declaredAnswerSchema, issueSchema, lazy } from "../../plugins/sdk/index.js";

/** In the order of the board: what needs attention comes first. */
export const BOARD_STATUSES = [
  "fail",
  "error",
  "inconclusive",
  "tripped",
  "pass",
  "watching",
  "disabled",
] as const;

const pointSchema = lazy(() =>
  z.object({
    at: z.string(),
    value: z.number().optional(),
    status: z.enum(["pass", "fail", "inconclusive", "error"]).optional(),
    tripped: z.boolean(),
  }),
);

const tileSchema = lazy(() =>
  z.object({
    id: z.string(),
    label: z.string(),
    operation: z.string(),
    /** The spec's description, or else the bundle's title. */
    description: z.string(),
    /** `tripped` and `watching` are for a program that neither passes nor fails. */
    status: z.enum(BOARD_STATUSES),
    value: z.number().optional(),
    reasons: z.array(z.string()),
    /** Whether it passes or fails commits. */
    judgesCommits: z.boolean(),
    /** Those that its evidence is about. A declared gate has one at most. */
    commits: z.array(z.string()),
    /** The tracked branch's latest, where only an earlier gate's checks have reported on that. */
    newer: z.string().optional(),
    /** Every check that is refuted. */
    failing: z.array(z.object({ check: z.string(), commit: z.string().optional() })),
    /** These three are a declared gate's. An override is of its commit, and leaves `status` alone. */
    project: z.string().optional(),
    ...declaredAnswerSchema().partial().shape,
    memberCount: z.int(),
    /** The weakest few. */
    members: z.array(
      z.object({ id: z.string(), title: z.string(), effective: z.number(), broken: z.boolean() }),
    ),
    /** Its latest recorded runs, oldest first. */
    series: z.array(pointSchema()),
  }),
);

export const boardSchema = lazy(() =>
  z.object({ at: z.string(), programs: z.array(tileSchema()), warnings: z.array(issueSchema()) }),
);

export type Point = z.infer<ReturnType<typeof pointSchema>>;
export type Tile = z.infer<ReturnType<typeof tileSchema>>;
export type Board = z.infer<ReturnType<typeof boardSchema>>;
