import { spawn } from "node:child_process";
import * as z from "zod";
import { killTree, OWN_GROUP } from "../../sdk/index.js";
import { modelError } from "./model-error.js";
import type { Settings } from "./settings.js";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

const vectors = z.array(z.array(z.number()));
const reply = z.union([
  vectors,
  z.object({ embeddings: vectors }).transform((it) => it.embeddings),
]);

function output(command: string, cwd: string, input: string, signal: AbortSignal): Promise<string> {
  const child = spawn(command, {
    ...OWN_GROUP,
    cwd,
    shell: true,
    stdio: ["pipe", "pipe", "ignore"],
  });

  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;

    const end = (cause: string): void => {
      reject(modelError(cause));
      child.stdout.destroy();
      killTree(child);
    };
    const abort = (): void => end("was stopped");

    signal.addEventListener("abort", abort);
    child.on("error", () => reject(modelError("cannot be started")));
    child.on("close", (code) => {
      signal.removeEventListener("abort", abort);

      if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(modelError(`exited with ${code ?? "a signal"}`, {}, "Run the command by hand."));
    });

    child.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) end("printed too much");
      else chunks.push(chunk);
    });
    // A command that does not read its input fails by its exit code or its output.
    child.stdin.on("error", () => undefined).end(input);
  });
}

/**
 * The texts go in on stdin, never into the command line. It runs in the folder where it was set,
 * so that a relative path in it cannot name a file of the repository that happens to be open.
 */
export async function askCommand(
  { command, cwd, model }: Extract<Settings, { kind: "command" }>,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const text = await output(command, cwd, `${JSON.stringify({ model, input })}\n`, signal);

  try {
    return reply.parse(JSON.parse(text));
  } catch {
    throw modelError('did not print {"embeddings": [[…], …]}');
  }
}
