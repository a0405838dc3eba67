import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { onExit } from "signal-exit";
import { killTree, OWN_GROUP } from "../../plugins/sdk/index.js";

const STDERR_LENGTH = 32 * 1024;
/** How long a finished program's output may stay open, held by a process that it left behind. */
const DRAIN_MS = 1000;

export interface ProgramOptions {
  dir: string;
  stdin: string;
  maxOutputBytes: number;
  signal: AbortSignal;
}

export interface ProgramOutcome {
  stdout: Buffer;
  /** Its end. */
  stderr: string;
  /** How it went wrong, as the end of a sentence about it. */
  problem?: string;
}

/** A bare name is left for the system to find on the PATH. */
export function programOf(word: string, dir: string): string {
  return /[\\/]/.test(word) ? resolve(dir, word) : word;
}

/** Runs a program without a shell. What it starts ends with it, with the signal, or with us. */
export function runProgram(
  [word, ...args]: [string, ...string[]],
  { dir, stdin, maxOutputBytes, signal }: ProgramOptions,
): Promise<ProgramOutcome> {
  signal.throwIfAborted();

  const child = spawn(programOf(word, dir), args, { ...OWN_GROUP, cwd: dir });
  const chunks: Buffer[] = [];
  let bytes = 0;
  let stderr = "";
  let problem: string | undefined;
  let draining: NodeJS.Timeout | undefined;

  function stop(): void {
    killTree(child);
    child.stdout.destroy();
    child.stderr.destroy();
  }

  const release = onExit(stop);
  signal.addEventListener("abort", stop);

  child.stdout.on("data", (chunk: Buffer) => {
    bytes += chunk.length;

    if (bytes <= maxOutputBytes) {
      chunks.push(chunk);
    } else {
      problem ??= `printed more than its limit of ${maxOutputBytes} bytes`;
      stop();
    }
  });

  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_LENGTH);
  });

  // A program need not read its request. Its reply decides.
  child.stdin.on("error", () => undefined).end(stdin);

  child.on("error", ({ code }: NodeJS.ErrnoException) => {
    problem ??= `could not be started (${code})`;
  });

  child.on("exit", (code, endedBy) => {
    if (code !== 0) problem ??= endedBy ? `was ended by ${endedBy}` : `exited with status ${code}`;

    killTree(child);
    draining = setTimeout(stop, DRAIN_MS);
  });

  return new Promise((settle) => {
    child.on("close", () => {
      clearTimeout(draining);
      release();
      signal.removeEventListener("abort", stop);
      settle({ stdout: Buffer.concat(chunks), stderr, problem });
    });
  });
}
