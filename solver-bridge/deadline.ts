import { issue, messageOf, RecallError } from "../plugins/sdk/index.js";

/**
 * Runs a solver's steps until the deadline, or until the caller gives up. It then aborts their
 * signal and does not wait for them. Whatever else they throw is the solver's failure.
 */
export async function withDeadline<Result>(
  timeoutMs: number,
  caller: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const { signal } = controller;
  const stopped = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
  });

  const late = issue("solver_timeout", `There was no verified answer within ${timeoutMs} ms.`);
  const interrupted = issue("solver_failed", "The run was interrupted.", {
    remedy: "Run it again.",
  });
  const interrupt = (): void => controller.abort(new RecallError(interrupted));
  const timer = setTimeout(() => controller.abort(new RecallError(late)), timeoutMs);

  caller.addEventListener("abort", interrupt);
  if (caller.aborted) interrupt();

  try {
    return await Promise.race([stopped, work(signal)]);
  } catch (error) {
    if (error instanceof RecallError) throw error;

    throw new RecallError(issue("solver_failed", `The solver broke: ${messageOf(error)}`));
  } finally {
    clearTimeout(timer);
    caller.removeEventListener("abort", interrupt);
  }
}
