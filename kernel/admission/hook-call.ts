import { ERRORS, fail, type Issue, messageOf } from "../../schemas/index.js";
import { storeError } from "../store/connection.js";
import type { Decision } from "./hooks.js";

const DEFAULT_TIMEOUT_MS = 2000;

const DECISION_DEFAULTS = new Map<string, Issue>([
  ["warn", { code: "warning", message: "The hook gave a warning." }],
  ["hold", { code: "held", message: "The hook held the write for review." }],
  ["deny", { code: "denied", message: "The hook refused the write.", ...ERRORS.denied }],
]);

/** A hook that answers at once is not charged for a timer. */
export async function withinDeadline<Value>(
  answer: Value | Promise<Value>,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Value> {
  if (!(answer instanceof Promise)) return answer;

  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
  });

  try {
    return await Promise.race([answer, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Throws on an answer that is no decision, so that a typo in a hook never allows a write. */
export function issueOf(answer: Decision, hook: string): Issue {
  const defaults = DECISION_DEFAULTS.get(answer.decision);
  if (!defaults) throw new Error("its answer is not allow, warn, hold or deny");

  return {
    code: answer.code ?? defaults.code,
    message: answer.message ?? defaults.message,
    field: answer.field,
    remedy: answer.remedy ?? defaults.remedy,
    cellId: answer.cellId,
    hook,
  };
}

/** Runs a plugin's synchronous code. A failure names the plugin, unless it is the store's. */
export function blaming<Result>(plugin: string, part: string, body: () => Result): Result {
  try {
    return body();
  } catch (error) {
    if (storeError(error, "") !== error) throw error;

    const hook = `${plugin}/${part}`;

    return fail("hook_failed", `${hook} failed: ${messageOf(error)}`, { hook });
  }
}
