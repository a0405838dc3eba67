import { expect, test } from "vitest";
import { kalman } from "./solver.js";

test("once the covariance has settled, a slightly wrong state or covariance is still refuted", async () => {
  const model = kalman.input().parse({
    measurements: Array.from({ length: 300 }, (_, step) => [Math.sin(step), Math.cos(step)]),
    transition: [
      [0.9, 0.1],
      [0, 0.8],
    ],
    observation: [
      [1, 0],
      [1, 1],
    ],
    processNoise: [
      [0.1, 0],
      [0, 0.1],
    ],
    measurementNoise: [
      [1, 0.4],
      [0.4, 2],
    ],
    initialState: [0, 0],
    initialCovariance: [
      [1, 0],
      [0, 1],
    ],
  });
  const { result } = await kalman.solve(model);

  async function verdictAfter(spoil) {
    const copy = JSON.parse(JSON.stringify(result));
    spoil(copy);

    return (await kalman.verify(model, copy, kalman.contract(model))).verdict;
  }

  expect(result.covariances[200]).toBe(result.covariances[299]);
  expect([
    await verdictAfter(() => undefined),
    await verdictAfter(({ states }) => (states[299][1] += 1e-5)),
    await verdictAfter(({ covariances }) => (covariances[299][0][1] += 1e-5)),
  ]).toEqual(["verified", "refuted", "refuted"]);
});
