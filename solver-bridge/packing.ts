// Between threads a list is copied a number at a time, and arrives as a list of boxed numbers,
// which is slow to compute with. So long lists of numbers travel as typed arrays.
import { toList } from "./built-in/vectors.js";

const LONG = 64;

function rebuilt(value: unknown, convert: (value: unknown) => unknown): unknown {
  if (Array.isArray(value)) return typeof value[0] === "number" ? value : value.map(convert);
  if (
    typeof value !== "object" ||
    value === null ||
    Object.getPrototypeOf(value) !== Object.prototype
  )
    return value;

  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, convert(child)]));
}

/** Whole numbers are left, since small ones are not boxed, and serve better as they are for indexes. */
export function packed(value: unknown): unknown {
  const isLong = Array.isArray(value) && value.length >= LONG;
  const packs =
    isLong && value.every((each) => typeof each === "number") && !value.every(Number.isInteger);

  return packs ? new Float64Array(value) : rebuilt(value, packed);
}

export function unpacked<Value>(value: Value): Value;
export function unpacked(value: unknown): unknown {
  return value instanceof Float64Array ? toList(value) : rebuilt(value, unpacked);
}
