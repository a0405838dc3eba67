import * as z from "zod";
import { declaredAnswerSchema, gateAnswerSchema } from "../../sdk/index.js";
import { ACTS } from "../acts/done.js";
import { decisionSchema } from "../decisions/schemas.js";

const actSchema = () =>
  z.object({
    id: z.string(),
    journalId: z.string(),
    act: z.enum(["approve", "reject", "override", "freeze", "release", "refusal"]),
    actor: z.string(),
    at: z.string(),
    reason: z.string().optional(),
    until: z.string().optional(),
    /** For a release. */
    overridden: z.literal(true).optional(),
    rollback: z.literal(true).optional(),
    /** Who lifted it or rolled it back. */
    ended: z
      .object({ actor: z.string(), at: z.string(), reason: z.string().optional() })
      .optional(),
  });

const gateSchema = () =>
  z.object({
    id: z.string(),
    name: z.string(),
    enabled: z.boolean(),
    /** Only a declared gate has these two. */
    project: z.string().optional(),
    longestOverride: z.string().optional(),
    /** Those that people have put on it, and that still hold. */
    freezes: z.array(actSchema()),
    /** What the caller may do to it now. */
    may: z.array(z.enum(ACTS)),
  });

/** A gate that is not declared has a requirement for each check, and the rest in `reasons`. */
const rulingSchema = () =>
  declaredAnswerSchema().extend({
    ...gateAnswerSchema().pick({ status: true, reasons: true }).shape,
    /** What people did about the commit, and the decisions on it, the latest first. */
    acts: z.array(actSchema()),
  });

const commitFields = () => ({
  commit: z.string(),
  branch: z.string().optional(),
  committedAt: z.string().optional(),
});

export const gateCommitsSchema = () =>
  z.object({
    gate: gateSchema(),
    /** The latest few. */
    pastFreezes: z.array(actSchema()),
    /** The latest release. `doubts` are what has turned against that commit since. */
    released: decisionSchema()
      .extend({ doubts: z.array(z.string()) })
      .optional(),
    commits: z.array(rulingSchema().extend(commitFields())),
    more: z.boolean(),
  });

export const commitGatesSchema = () =>
  z.object({
    ...commitFields(),
    /** Nothing gives the rest of this id, and an approval or an override counts only for the id as it is. */
    isShortId: z.boolean(),
    gates: z.array(
      gateSchema().extend({ ...rulingSchema().shape, rolledBack: z.array(actSchema()) }),
    ),
  });

export type ShownAct = z.infer<ReturnType<typeof actSchema>>;
export type ShownGate = z.infer<ReturnType<typeof gateSchema>>;
export type Ruling = z.infer<ReturnType<typeof rulingSchema>>;
export type GateCommits = z.infer<ReturnType<typeof gateCommitsSchema>>;
export type CommitGates = z.infer<ReturnType<typeof commitGatesSchema>>;
export type Commit = Omit<CommitGates, "gates" | "isShortId">;
