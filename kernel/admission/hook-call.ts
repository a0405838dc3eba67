import { isDeepStrictEqual } from "node:util";
import { ERRORS, fieldName, type Issue, isObject, type Write } from "../../schemas/index.js";
import type { Decision } from "../host/plugin.js";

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

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    for (const child of Object.values(Object.freeze(value))) deepFreeze(child);
  }

  return value;
}

/** The part of a write that its author sent, which is what field names refer to. */
export function payloadOf(write: Write): unknown {
  if (write.type === "cell") return write.proposal;

  return write.type === "edge" ? write.edge : write;
}

export function changedFields(before: unknown, after: unknown, path: string[] = []): string[] {
  if (!isObject(before) || !isObject(after)) {
    return isDeepStrictEqual(before, after) ? [] : [fieldName(path) ?? ""];
  }

  return Object.keys({ ...before, ...after }).flatMap((key) =>
    changedFields(before[key], after[key], [...path, key]),
  );
}
