import * as z from "zod";
import { runProcess } from "../../sdk/index.js";
import { modelError } from "./model-error.js";
import type { Settings } from "./settings.js";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

const vectors = z.array(z.array(z.number()));
const reply = z.union([
  vectors,
  z.object({ embeddings: vectors }).transform((it) => it.embeddings),
]);

/**
 * The texts go in on stdin, never into the command line. It runs in the folder where it was set,
 * so that a relative path in it cannot name a file of the repository that happens to be open.
 */
export async function askCommand(
  { command, cwd, model }: Extract<Settings, { kind: "command" }>,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { exitCode, problem, stdout } = await runProcess(command, {
    cwd,
    signal,
    input: `${JSON.stringify({ model, input })}\n`,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  });

  if (problem || exitCode !== 0) {
    throw modelError(problem ?? `exited with ${exitCode}`, {}, "Run the command by hand.");
  }

  try {
    return reply.parse(JSON.parse(stdout.toString()));
  } catch {
    throw modelError('did not print {"embeddings": [[…], …]}');
  }
}
