import * as z from "zod";
import type { Graph, Transaction } from "../../../kernel/index.js";
import type { Caller } from "../../../schemas/caller.js";
import type { RecallError } from "../../../schemas/errors.js";
import { defineExtensionPoint } from "../../../schemas/extension.js";
import type { Issue } from "../../../schemas/issue.js";
import { lazy } from "../../../schemas/lazy.js";
import type { Bundle, Program, Run } from "../../../schemas/program.js";
import type { ReadSql } from "../../../schemas/sql.js";
import { type Block, toned } from "../../../schemas/view.js";
import type { GateAnswer } from "../reading/gate-answer.js";

export const healthCheckSchema = lazy(() =>
  z.object({
    name: z.string(),
    status: z.enum(["ok", "warn", "fail"]),
    detail: z.string(),
    remedy: z.string().optional(),
  }),
);

export type HealthCheck = z.infer<ReturnType<typeof healthCheckSchema>>;

export function checkBlocks(checks: HealthCheck[]): Block[] {
  const tones = { ok: "good", warn: "warn", fail: "bad" } as const;

  return checks.flatMap(({ name, status, detail, remedy }) => [
    { line: [toned(tones[status], status), toned("strong", `${name}:`), detail] },
    ...(remedy ? [{ line: [toned("muted", "remedy:"), remedy] }] : []),
  ]);
}

/** Findings for `recall doctor`. */
export const HEALTH_CHECKS = defineExtensionPoint<HealthCheck[]>("health-checks");

/** Counts for `recall status`. */
export const STATUS_COUNTS = defineExtensionPoint<Record<string, number>>("status-counts");

/** What `recall status` should draw attention to. */
export const STATUS_WARNINGS = defineExtensionPoint<Issue[]>("status-warnings");

/**
 * Erases the copies that are kept apart from the journal, after a purge of text that was first
 * written at this position. It throws if one is left, and is asked again when the purge is repeated.
 */
export const ERASERS = defineExtensionPoint<(since: number) => Promise<void>>("erasers", {
  evenIdle: true,
});

/** Given cells that are about to be purged, the derived cells that copied their text. */
export const COPY_FINDERS = defineExtensionPoint<(cellIds: string[]) => string[]>("copy-finders", {
  evenIdle: true,
});

/** An operational table that travels in archives. On import, rows whose keys are taken are skipped. */
export interface ArchivedTable {
  name: string;
  columns: string[];
  /** Erases what the imported rows hold of a cell that this store had purged. */
  scrub?(cellId: string, transaction: Transaction): void;
}

export const ARCHIVED_TABLES = defineExtensionPoint<ArchivedTable[]>("archived-tables", {
  evenIdle: true,
});

export interface Metric {
  name: string;
  help: string;
  type: "gauge" | "counter";
  samples: { labels?: Record<string, string>; value: number }[];
}

/** Series for `recall metrics`. */
export const METRICS = defineExtensionPoint<Metric[]>("metrics");

export interface StandingProgram {
  id: string;
  /** Its name, or else its bundle's title. */
  label: string;
  operation: string;
  /** `pass`, `fail` or `inconclusive`, for a program that opens and closes. */
  status?: string;
  current?: number;
  reasons: string[];
}

export type ProgramDraft = Pick<Program, "id" | "hyperedgeId" | "spec" | "version" | "enabled">;

/** A gate's answer, with what it was worked out from. */
export interface Judgement {
  answer: GateAnswer;
  bundle: Bundle;
  at: number;
  /** When the answer may next change by the mere passing of time. */
  changesAt?: number;
  /** Whether the gate would still be shown the same. */
  holdsIn(graph: Graph): boolean;
}

export interface ProgramsService {
  /** By id, prefix or name, as the caller means it. */
  find(ref: string): Program;
  /** All that the caller can see, newest first. */
  list(): Program[];
  /** Asks a gate about a commit, now or as the journal stood up to a position and at a time. */
  judge(
    question: { program: string; commit: string; rollback?: boolean },
    moment?: { upTo: number; now: number },
  ): Promise<Judgement>;
  /** Takes built-in gates through the hooks. The result commits them, and throws on a refusal. */
  prepare(gates: ProgramDraft[]): Promise<(transaction: Transaction) => Issue[]>;
  /** The enabled programs on bundles that hold these cells or what they challenge, as the evidence stands. */
  standingOn(cellIds: string[], options: { asOf?: number; limit: number }): StandingProgram[];
  /** The enabled gates and quorums that do not pass, within the caller's projects. */
  closedGates(options: { limit: number }): StandingProgram[];
  /** A recorded run, with the journal entries of its spec and of the last change that it saw. */
  findRun(ref: string): { run: Run; specEntry: string; headEntry: string; rules: number };
}

export const PROGRAMS = defineExtensionPoint<ProgramsService>("programs");

/** A member of an untrusted ES module's default export. If it is no function, it is the result. */
export interface ModuleCode {
  module: string;
  path: string[];
  /** Jobs with one key share an isolate, so the module is evaluated once. Default: a new one. */
  reuseKey?: string;
}

export interface SandboxJob {
  /** `source` is untrusted JavaScript that evaluates to a function. */
  code: { source: string } | ModuleCode | { builtIn: string };
  /** The function's arguments, as a JSON array. */
  input: string;
  /** What `Date` reports. With the input, it also seeds `Math.random`. */
  now: number;
  timeoutMs?: number;
}

/** With `refusal`, the code was not run at all, through no fault of its own. */
export type SandboxResult = { json: string } | { error: string; refusal?: RecallError };

export interface SandboxService {
  /** A fault in the guest is a result. It rejects only if no sandbox can be started. */
  run(job: SandboxJob): Promise<SandboxResult>;
}

export const SANDBOX = defineExtensionPoint<SandboxService>("sandbox");

export interface ProgramOperation {
  /** `plugin/operation` */
  name: string;
  /** Called as a custom program's function is. */
  code: { source: string } | ModuleCode;
  paramsSchema?: Record<string, unknown>;
}

export const PROGRAM_OPERATIONS = defineExtensionPoint<ProgramOperation[]>("program-operations");

export interface PacketSection {
  /** Lower-case words joined by `_`. */
  name: string;
  /** Shown as far as the budget allows. `cellIds` are the cells that matched the task. */
  lines(request: { task: string; cellIds: string[]; asOf?: number }): string[];
}

export const PACKET_SECTIONS = defineExtensionPoint<PacketSection>("packet-sections");

/** A folder of private `.json` files beside the store, at `STORE-NAME/`. A backup carries it. */
export interface StoreFolder {
  /** In kebab case. */
  name: string;
  /** A file's value, where something other than `readPrivateFile` decides whether it is good. */
  read?(path: string): unknown;
}

export const STORE_FOLDERS = defineExtensionPoint<StoreFolder>("store-folders", { evenIdle: true });

/** For work that is done after it was asked for. It throws if the caller may no longer ask. */
export const CALLER_CHECKS =
  defineExtensionPoint<(sql: ReadSql, caller: Caller, askedAt: number) => void>("caller-checks");
