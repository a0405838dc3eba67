import { expect, test } from "vitest";
import { optimaAnnealed } from "../../../testing/solver.js";

test("the annealer finds the optimum of at least 95 of 100 QUBOs of 20 variables", async () => {
  expect(await optimaAnnealed(100)).toBeGreaterThanOrEqual(95);
});
