import { resolve } from "node:path";
import { type ProcessOutcome, type RunOptions, runProcess } from "../../plugins/sdk/index.js";

/** A bare name is left for the system to find on the PATH. */
export function programOf(word: string, dir: string): string {
  return /[\\/]/.test(word) ? resolve(dir, word) : word;
}

/** Runs a program without a shell, and without Recall's own variables, which hold its token. */
export async function runProgram(
  [word, ...args]: [string, ...string[]],
  options: RunOptions,
): Promise<ProcessOutcome> {
  options.signal.throwIfAborted();

  const inherited = Object.entries(process.env).filter(([name]) => !/^RECALL_/i.test(name));
  const outcome = await runProcess([programOf(word, options.cwd), ...args], {
    ...options,
    env: Object.fromEntries(inherited),
  });

  if (outcome.exitCode !== 0) outcome.problem ??= `exited with status ${outcome.exitCode}`;

  return outcome;
}
