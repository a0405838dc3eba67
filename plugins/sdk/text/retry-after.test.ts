import { expect, onTestFinished, test, vi } from "vitest";
import { retryAfterMs } from "./retry-after.js";

test.each([
  ["0", 0],
  ["1.5", 1500],
  ["Sun, 06 Nov 1994 08:49:37 GMT", 37_000],
  ["Sunday, 06-Nov-94 08:49:37 GMT", 37_000],
  ["Sun Nov  6 08:49:37 1994", 37_000],
  ["Sat, 05 Nov 1994 08:49:37 GMT", 0],
  ["-1", undefined],
  ["soon", undefined],
  ["", undefined],
])("Retry-After: %s is a wait of %s ms", (value, ms) => {
  vi.setSystemTime("1994-11-06T08:49:00Z");
  onTestFinished(() => vi.useRealTimers());

  expect(retryAfterMs(new Headers({ "retry-after": value }))).toBe(ms);
});
