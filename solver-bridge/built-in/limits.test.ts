import { expect, test } from "vitest";
import { pose, times } from "../../testing/solver.js";
import { solvers } from "./index.js";

const ones = (length) => times(length, () => 1);

test("every solver says what it takes at most, and how it is verified", () => {
  expect(solvers.filter(({ limit, verifiedBy }) => !limit || !verifiedBy)).toEqual([]);
});

test.each([
  ["change-points", 50_000, (size) => ({ series: ones(size) })],
  ["theil-sen", 5000, (size) => ({ y: ones(size) })],
  [
    "recursive-least-squares",
    64,
    (size) => ({ matrix: times(size, () => ones(size)), rhs: ones(size) }),
  ],
  ["holt-winters", 10_000, (horizon) => ({ series: ones(2), horizon })],
  ["quantiles", 1001, (size) => ({ values: [1], probabilities: ones(size) })],
  ["fir-design", 4096, (length) => ({ length, cutoff: 0.5 })],
  ["butterworth", 24, (order) => ({ order, cutoff: 0.5 })],
  ["resample", 1_000_000, (length) => ({ signal: [1], length })],
])("%s takes its limit of %d, and refuses more before it solves", async (name, limit, inputOf) => {
  expect(solvers.find((solver) => solver.name === name).limit).toContain(
    limit.toLocaleString("en"),
  );

  await pose(name, inputOf(limit));
  await expect(pose(name, inputOf(limit + 1))).rejects.toThrow(String(limit));
});
