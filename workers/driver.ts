import { type Context, messageOf, type SchedulerPort } from "../plugins/sdk/index.js";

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
  /** How many runs may be in progress at once. */
  concurrency: number;
}

/** Runs one program if it is due, and logs the run. It rejects if the run could not be recorded. */
export async function runAndLog({ port, log }: DriverOptions, programId: string): Promise<void> {
  try {
    const run = await port.runIfDue(programId);
    if (!run) return;

    const { id: runId, trigger, output } = run;
    const result = output
      ? { status: output.status, current: output.current, tripped: output.tripped }
      : { failed: true };

    // The output and the error may quote cells, so only these go to the log.
    const shown = Object.entries(result).filter(
      ([, value]) => typeof value !== "object" && String(value).length < 20,
    );

    log(output ? "info" : "warn", "run", {
      programId,
      runId,
      trigger,
      ...Object.fromEntries(shown),
    });
  } catch (error) {
    log("error", "run_not_recorded", { programId, error: messageOf(error) });

    throw error;
  }
}
