import * as z from "zod";
import { defineExtensionPoint } from "../../../schemas/extension.js";
import type { Entry, Issue } from "../../../schemas/index.js";
import type { Run } from "../../../schemas/program.js";

export interface Schedule {
  programId: string;
  custom: boolean;
  everyMs?: number;
  cron?: string;
  tz?: string;
  /** The next slot. */
  nextAt: number;
}

interface DueQuery {
  limit: number;
  /** Only the programs whose code is somebody else's, or only the built-in ones. Default: both. */
  custom?: boolean;
  /** Leaves out those that are due only for a slot which is more recent than this. */
  scheduleGraceMs?: number;
}

/** A committed run, or why none could be recorded. The program is then still due. */
type RunReport = { programId: string } & ({ run: Run } | { issue: Issue });

/** All that a worker may ask of the store. SQLite decides what is due, whatever the driver. */
export interface SchedulerPort {
  /** The same for every worker of one store, and different for another store. */
  storeId(): Promise<string>;
  /** Due programs that nobody holds a lease on, the longest waiting first. */
  due(query: DueQuery): Promise<{ programId: string; custom: boolean }[]>;
  /** Leases those programs, for a few seconds or until their runs. */
  lease(query: DueQuery): Promise<string[]>;
  /**
   * Runs those that are still due, deriving, with as few commits as it can. However many call it,
   * one run of each commits, and each stands or falls alone.
   */
  run(programIds: string[]): Promise<RunReport[]>;
  schedules(): Promise<Schedule[]>;
  /** Changes whenever a program is added, changed or switched. */
  scheduleRevision(): Promise<number>;
  heartbeat(worker: { id: string; driver: string }): Promise<void>;
  leave(workerId: string): Promise<void>;
}

export const SCHEDULER = defineExtensionPoint<SchedulerPort>("scheduler");

/** Work that a plugin wants a worker to keep doing, such as delivering alerts. */
export interface BackgroundTask {
  /** Starts what is due, without waiting for it. It is called many times a second. */
  tick(): void;
  /** Does what is due now, and waits for it. It rejects if that failed. */
  drain(): Promise<void>;
  /** Waits for what has been started. */
  stop(): Promise<void>;
  /** It may take long and nobody waits for it, so a lone `program run` leaves it to a worker. */
  housekeeping?: boolean;
}

export const BACKGROUND_TASKS = defineExtensionPoint<BackgroundTask>("background-tasks");

/** Work that follows each commit, outside the lock: a worker or `recall serve` does it. */
export interface JournalConsumer {
  /** Its cursor is kept in the store under this name. A new one starts at the first entry. */
  name: string;
  /**
   * Gets every entry at least once, oldest first and a page at a time. The cursor moves when it
   * resolves. If it throws, the same page comes again later.
   */
  consume(entries: Entry[], signal: AbortSignal): void | Promise<void>;
}

export const JOURNAL_CONSUMERS = defineExtensionPoint<JournalConsumer>("journal-consumers");

/** Runs what `recall worker` runs, and `task` with it, until the caller's signal or just `once`. */
export type WorkerLoop = (
  request: { once: boolean; redis?: string; metricsPort?: number },
  task?: BackgroundTask,
) => Promise<{ id: string; driver: string; programsRun?: number; issues?: Issue[] }>;

export const WORKER_LOOP = defineExtensionPoint<WorkerLoop>("worker-loop");

export function stepSchema() {
  return z.object({ name: z.string(), ok: z.boolean(), summary: z.string() });
}

export type Step = z.infer<ReturnType<typeof stepSchema>>;

/** What `operate once` does before the programs and the maintenance pass. */
export const OPERATING_STEPS = defineExtensionPoint<() => Promise<Step>>("operating-steps");
