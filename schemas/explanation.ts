import * as z from "zod";
import { cellStatusSchema } from "./cell.js";
import { VERDICTS } from "./edge.js";
import { lazy } from "./lazy.js";

/** One edge that bears on a cell: testimony from another cell, or a check's verdict. */
export const voiceSchema = lazy(() =>
  z.object({
    /** The source cell, or the verdict's edge. */
    id: z.string(),
    kind: z.enum(["supports", "contradicts", "concerns", "verdict"]),
    actor: z.string(),
    weight: z.number(),
    at: z.string(),
    expiresAt: z.string().optional(),
    stated: z.number().optional(),
    trust: z.number().optional(),
    /** Taken over from a cell that the source superseded. */
    inherited: z.boolean().optional(),
    check: z.string().optional(),
    verdict: z.enum(VERDICTS).optional(),
    commit: z.string().optional(),
  }),
);

export type Voice = z.infer<ReturnType<typeof voiceSchema>>;

export const assessmentSchema = lazy(() =>
  z.object({
    id: z.string(),
    status: cellStatusSchema,
    stated: z.number(),
    trust: z.number(),
    support: z.number(),
    challenge: z.number(),
    effective: z.number(),
    /** Inactive, refuted, or contradicted by a live cell of stated 0.5 or more. */
    broken: z.boolean(),
    /** The edges that count, heaviest first. */
    supporters: z.array(voiceSchema()),
    challengers: z.array(voiceSchema()),
  }),
);

export type Assessment = z.infer<ReturnType<typeof assessmentSchema>>;

export const explanationSchema = lazy(() =>
  assessmentSchema().extend({
    leftOut: z.array(voiceSchema().extend({ reason: z.string() })),
    fallenPremises: z.array(z.object({ id: z.string(), reason: z.string() })),
  }),
);

export type Explanation = z.infer<ReturnType<typeof explanationSchema>>;

export const calibrationSchema = lazy(() =>
  z.object({
    actor: z.string(),
    cells: z.number(),
    provenWrong: z.number(),
    meanStated: z.number(),
    trust: z.number(),
    /** Here and below, a cell that a check refutes counts as wrong too. */
    brier: z.number(),
    overConfident: z.boolean(),
    /** Such as "over-confident: said 90%, right 40%". */
    summary: z.string(),
    /** How many outcomes the score and the bins rest on. */
    resolved: z.number(),
    /** Reliability: for each tenth of stated confidence in use, its mean and the share that held. */
    bins: z.array(
      z.object({
        from: z.number(),
        to: z.number(),
        count: z.number(),
        stated: z.number(),
        observed: z.number(),
      }),
    ),
  }),
);

export type Calibration = z.infer<ReturnType<typeof calibrationSchema>>;
