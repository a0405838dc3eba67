import { isDeepStrictEqual } from "node:util";
import { fieldName, isObject } from "../parse.js";
import type { Write } from "../write.js";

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
