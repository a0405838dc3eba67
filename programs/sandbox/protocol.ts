import type { SandboxJob, SandboxResult } from "../../plugins/sdk/index.js";

export interface BuiltInCall {
  name: string;
  input: string;
  now: number;
}

export interface ForeignJob extends SandboxJob {
  code: Exclude<SandboxJob["code"], { builtIn: string }>;
}

/** One round trip. The time limit is for all of it. */
export type Request = { timeoutMs: number } & ({ calls: BuiltInCall[] } | { job: ForeignJob });

/** A result for each call or job, unless a limit ended the whole request. */
export type Answer = { results: SandboxResult[] } | { error: string; late?: true };

export type ChildMessage =
  | { type: "ready"; engine: string; rssBytes: number }
  | { type: "unavailable"; cause: string }
  /** Sent while a request runs, so that the parent can enforce the memory ceiling. */
  | { type: "usage"; rssBytes: number }
  | { type: "done"; answer: Answer; rssBytes: number };

export function resultAt(answer: Answer, at: number): SandboxResult {
  if ("error" in answer) return { error: answer.error };

  return answer.results[at] ?? { error: "The sandbox gave no result." };
}

export function lateAnswer(timeoutMs: number): Answer {
  return { error: `It ran past the time limit of ${timeoutMs} ms.`, late: true };
}

export function memoryLimitError(memoryMb: number): string {
  return `It used more than the memory limit of ${memoryMb} MB.`;
}
