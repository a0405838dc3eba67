import { messageOf } from "../../../schemas/errors.js";
import type { BackgroundTask } from "../points/scheduling.js";

/** Work that a worker does at its start and then now and again, never twice at once. */
export function periodicTask(
  name: string,
  everyMs: number,
  log: (level: "error", event: string, fields: Record<string, unknown>) => void,
  work: (signal: AbortSignal) => Promise<void>,
  retryMs = everyMs,
): BackgroundTask {
  const stopper = new AbortController();
  let running: Promise<void> | undefined;
  let dueAt = 0;
  let failure: Error | undefined;

  const run = (): Promise<void> => {
    running ??= work(stopper.signal)
      .then(() => {
        failure = undefined;

        return everyMs;
      })
      .catch((error) => {
        failure = new Error(`The task \`${name}\` failed. The log has the cause.`);
        if (!stopper.signal.aborted) log("error", `${name}_failed`, { error: messageOf(error) });

        return retryMs;
      })
      .then((pauseMs) => {
        running = undefined;
        dueAt = performance.now() + pauseMs;
      });

    return running;
  };

  return {
    tick() {
      if (performance.now() >= dueAt) void run();
    },
    async drain() {
      await run();
      if (failure) throw failure;
    },
    async stop() {
      stopper.abort();
      await running;
    },
  };
}
