import { spawn } from "node:child_process";
import { killTree, OWN_GROUP } from "../plugins/sdk/index.js";
import { SCANNED_LENGTH } from "./excerpt.js";

/** How long a finished command's output may stay open, held by a process that it left behind. */
const DRAIN_MS = 1000;

/** How shells say that they could not start a program. */
const NOT_STARTED = process.platform === "win32" ? [9009] : [126, 127];

export interface CommandOutcome {
  exitCode?: number;
  /** Why the exit code says nothing about the code under test. */
  problem?: string;
  /** The end of stdout and stderr together. */
  output: string;
  durationMs: number;
}

/** Runs a line in the shell, or a list of words without one. Nothing that it starts outlives it. */
export function runCommand(
  command: string | [string, ...string[]],
  options: { cwd: string; timeoutMs: number; signal: AbortSignal },
): Promise<CommandOutcome> {
  const { cwd, timeoutMs, signal } = options;
  const shell = typeof command === "string";
  const [file, ...args] = shell ? [command] : command;
  const start = performance.now();

  const child = spawn(file, args, { ...OWN_GROUP, cwd, shell, stdio: ["ignore", "pipe", "pipe"] });

  let output = "";
  let problem: string | undefined;

  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-SCANNED_LENGTH);
    });
  }

  function stop(cause: string): void {
    problem ??= cause;
    killTree(child);
  }

  const interrupt = (): void => stop("the command was interrupted");
  let timer = setTimeout(stop, timeoutMs, `the command timed out after ${timeoutMs / 1000} s`);

  signal.addEventListener("abort", interrupt);
  child.on("error", (error) => stop(`the command could not be started (${error.message})`));

  child.on("exit", (code, killedBy) => {
    if (killedBy) problem ??= `the command was ended by ${killedBy}`;
    if (shell && NOT_STARTED.includes(code ?? 0)) problem ??= "the command could not be started";

    killTree(child);
    clearTimeout(timer);
    timer = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });

  return new Promise((resolve) => {
    child.on("close", (code) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);

      const exitCode = code !== null && code >= 0 ? code : undefined;
      resolve({ exitCode, problem, output, durationMs: Math.round(performance.now() - start) });
    });
  });
}
