import * as z from "zod";
import type { Verdict } from "./edge.js";
import { labelSchema, nameSchema, refSchema } from "./fields.js";
import type { Freezing } from "./gates/freeze-window.js";
import { lazy } from "./lazy.js";
import { closedObject } from "./parse.js";
import { parseDuration } from "./time.js";

export const durationSchema = z
  .string()
  .refine((text) => (parseDuration(text) ?? 0) > 0, "expected a span such as 90s, 36h or 2w");

/** It is also the name of a file, on file systems that may ignore case. */
export const channelNameSchema = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, "expected letters, digits, dots, - and _");

/** `recall.program.v1`. Each operation checks its own `params`. */
export const programSpecSchema = lazy(() =>
  closedObject({
    schemaVersion: z.literal("recall.program.v1").default("recall.program.v1"),
    operation: labelSchema(128),
    params: z.record(z.string(), z.json()).default({}),
    name: nameSchema.optional(),
    description: z.string().max(4096).optional(),
    source: z.string().optional(),
    /** The cells that a custom program's proposals may speak about. */
    targets: z.array(refSchema).max(100).optional(),
    schedule: closedObject({
      every: durationSchema.optional(),
      cron: z.string().max(256).optional(),
      tz: z.string().max(64).optional(),
    }).optional(),
    onChange: z.boolean().default(true),
    /** The channels to tell. Default: all of them. */
    alerts: z.array(channelNameSchema).max(100).optional(),
  }),
);

export type ProgramSpecInput = z.input<ReturnType<typeof programSpecSchema>>;
export type ProgramSpec = z.output<ReturnType<typeof programSpecSchema>>;

export const programSchema = lazy(() =>
  z.object({
    id: z.string(),
    name: z.string().optional(),
    hyperedgeId: z.string(),
    spec: programSpecSchema(),
    /** Counts the specs that this program has had. */
    version: z.int(),
    enabled: z.boolean(),
    actor: z.string(),
    createdAt: z.string(),
    journalId: z.string(),
  }),
);

export type Program = z.infer<ReturnType<typeof programSchema>>;

export const runOutputSchema = z.record(z.string(), z.unknown());

export const runSchema = lazy(() =>
  z.object({
    id: z.string(),
    programId: z.string(),
    programVersion: z.int(),
    /** Null if the run failed. */
    output: runOutputSchema.nullable(),
    error: z.string().optional(),
    /** Whether it advanced the program's state and could file cells. */
    derive: z.boolean(),
    commit: z.string().optional(),
    trigger: z.enum(["request", "change", "expiry", "schedule", "retry"]),
    actor: z.string(),
    createdAt: z.string(),
  }),
);

export type Run = z.infer<ReturnType<typeof runSchema>>;

/** An edge that counts for or against a member. */
export interface MemberVoice {
  id: string;
  kind: "supports" | "contradicts" | "concerns" | "verdict";
  actor: string;
  at: string;
  /** Testimony only. */
  handle?: string;
  title?: string;
  stated?: number;
  /** Verdicts only. */
  check?: string;
}

/** What a check says, with all its reports on one commit added up. */
export interface CheckState {
  check: string;
  /** Missing while a gate waits for the check. */
  verdict?: Verdict;
  /** The latest verdict among those that decide it. */
  id?: string;
  commit?: string;
  reason?: string;
  /** The first of the tests that failed and never passed again. */
  failures?: string[];
  /** The verdicts that those are from. */
  from?: string[];
  missingShards?: string[];
  missingParts?: string[];
  runUrl?: string;
}

export interface MemberCheck extends CheckState {
  actor?: string;
  /** The time of the oldest report that it rests on. */
  at?: string;
  /** It has no verdict on the commit that is asked about, and stands refuted with none named. */
  refutedWithoutCommit?: true;
  /** How many more shards the check is declared to have. */
  missingCount?: number;
  /** The digests of the applied rules by which it is verified. */
  policies?: string[];
  /** The commit that earned the verdict, if it was carried over. */
  reusedFrom?: string;
  /** It is verified by reports that came after the bundle's `restore`. */
  sinceRestore?: true;
}

/** A restore from a replica that may have lost entries, as its note in the journal. */
export interface Restore {
  id: string;
  seq: number;
  at: number;
}

export interface BundleMember {
  nodeId: string;
  handle: string;
  roles: string[];
  title: string;
  kind: string;
  actor: string;
  project: string;
  status: string;
  stated: number;
  effective: number;
  concern: number;
  broken: boolean;
  tags: Record<string, string[]>;
  /** Standing verdicts, and the heaviest few other edges on each side. */
  supporters: MemberVoice[];
  challengers: MemberVoice[];
  /** The checks that stand on it; for a commit, those that judged that or are still awaited. */
  checks: MemberCheck[];
  /** Reviews whose held write would challenge it. */
  heldChallenges: string[];
}

/** All that a program sees of the graph. */
export interface Bundle {
  id: string;
  title: string;
  /** The commit that is asked about, whose verdicts then take the place of the standing ones. */
  commit?: string;
  members: BundleMember[];
  /** For a declared gate. */
  release?: ReleaseFacts;
  /** Until an admin accepts it. */
  restore?: Restore;
}

export interface ProgramInput<Params = unknown, State = unknown> {
  bundle: Bundle;
  params: Params;
  /** Null when the program is first set on its bundle. */
  state: State | null;
  /** Milliseconds since the epoch. */
  now: number;
}

/** A cell that a program asks the host to file in one of its two slots, or to withdraw. */
export interface ProgramProposal {
  slot: "witness" | "concern";
  title?: string;
  body?: string;
  supports?: string[];
  contradicts?: string[];
  concerns?: string[];
  withdraw?: boolean;
}

export interface ProgramResult<Output = unknown, State = unknown> {
  output: Output;
  state?: State;
  proposals?: ProgramProposal[];
  /** Default: a `notice` if `output.tripped` is true. */
  alert?: "firing" | "resolved" | "notice" | "none";
}

/** What a person did to a gate, or a decision of it that was recorded. */
export interface Act {
  id: string;
  program: string;
  act: "approve" | "reject" | "override" | "freeze" | "release" | "refusal";
  actor: string;
  /** Milliseconds since the epoch, as is `until`. */
  at: number;
  until?: number;
  commit?: string;
  reason?: string;
  /** The refutations that a decision already knew of. */
  refuted?: string[];
  /** A decision's. */
  status?: "pass" | "fail" | "inconclusive";
  overridden?: true;
  rollback?: true;
}

export interface ReleaseFacts {
  /** The commit that is asked about, or else the tracked branch's latest. */
  commit?: string;
  /** Those in force on the gate, and on the gates that come before it. */
  acts: Act[];
  /** The weekly freezes that are on. */
  windows: Freezing[];
}
