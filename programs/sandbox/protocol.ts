import type { SandboxJob, SandboxResult } from "../../plugins/sdk/index.js";

export interface JobMessage extends SandboxJob {
  timeoutMs: number;
}

export type ChildMessage =
  | { type: "ready"; engine: string; rssBytes: number }
  | { type: "unavailable"; cause: string }
  /** Sent while a job runs, so that the parent can enforce the memory ceiling. */
  | { type: "usage"; rssBytes: number }
  | { type: "done"; result: SandboxResult; rssBytes: number };

export function timeLimitError(timeoutMs: number): string {
  return `It ran past the time limit of ${timeoutMs} ms.`;
}

export function memoryLimitError(memoryMb: number): string {
  return `It used more than the memory limit of ${memoryMb} MB.`;
}
