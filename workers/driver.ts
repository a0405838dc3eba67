import {
  type Context,
  type Issue,
  RecallError,
  type Run,
  type SchedulerPort,
} from "../plugins/sdk/index.js";

/** Built-in programs that share a job, a trip to the sandbox and a commit. */
export const BATCH_PROGRAMS = 200;
/** Far more than the sandbox has processes, so that those which loop leave room for the others. */
const CUSTOM_AT_ONCE = 32;

/** Turns what the store says is due into runs. */
export interface Driver {
  name: string;
  /** Called many times a second, never twice at once. It starts work and does not wait for it. */
  tick(): Promise<void>;
  /** Waits for the runs in progress. */
  stop(): Promise<void>;
}

export interface DriverOptions {
  port: SchedulerPort;
  log: Context["log"];
  /** How many batches of built-in programs may be in progress at once. */
  concurrency: number;
}

/** Built-in and custom programs are worked off apart, so that neither kind waits for the other. */
export interface Lane {
  custom: boolean;
  batchSize: number;
  concurrency: number;
  /** It never rejects: a program that was not run is taken up again when its lease ends. */
  run(programIds: string[]): Promise<void>;
}

function logRun(log: Context["log"], { id: runId, programId, trigger, output }: Run): void {
  const result = output
    ? { status: output.status, current: output.current, tripped: output.tripped }
    : { failed: true };

  // The output and the error may quote cells, so only these go to the log.
  const shown = Object.entries(result).filter(
    ([, value]) => typeof value !== "object" && String(value).length < 20,
  );

  log(output ? "info" : "warn", "run", { programId, runId, trigger, ...Object.fromEntries(shown) });
}

/** Runs the programs that are due, and logs each run. Returns why any could not be recorded. */
export async function runAndLog(
  { port, log }: DriverOptions,
  programIds: string[],
): Promise<Issue[]> {
  const issues: Issue[] = [];
  const reports = await port.run(programIds).catch((error) => {
    const [issue] = RecallError.from(error).issues;

    return programIds.map((programId) => ({ programId, issue }));
  });

  for (const report of reports) {
    if ("run" in report) logRun(log, report.run);
    else {
      log("error", "run_not_recorded", {
        programId: report.programId,
        error: report.issue.message,
      });
      issues.push(report.issue);
    }
  }

  return issues;
}

export function lanesOf(options: DriverOptions): Lane[] {
  const inProgress = new Set<string>();

  async function run(programIds: string[]): Promise<void> {
    // A slow run outlasts its lease, and is then handed out again.
    const fresh = programIds.filter((id) => !inProgress.has(id));
    if (fresh.length === 0) return;

    for (const id of fresh) inProgress.add(id);
    await runAndLog(options, fresh);
    for (const id of fresh) inProgress.delete(id);
  }

  return [
    { custom: false, batchSize: BATCH_PROGRAMS, concurrency: options.concurrency, run },
    { custom: true, batchSize: 1, concurrency: CUSTOM_AT_ONCE, run },
  ];
}

/** Leases as many programs as fill so many of the lane's batches. */
export async function leaseBatches(
  port: SchedulerPort,
  { custom, batchSize }: Lane,
  count: number,
  scheduleGraceMs?: number,
): Promise<string[][]> {
  if (count <= 0) return [];

  const ids = await port.lease({ custom, limit: count * batchSize, scheduleGraceMs });

  return Array.from({ length: Math.ceil(ids.length / batchSize) }, (_, at) =>
    ids.slice(at * batchSize, (at + 1) * batchSize),
  );
}
