import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, misshapen, outcomeOf } from "../testing/properties.js";
import { solvers } from "./built-in/index.js";
import { assemble, findNonFinite, parseProblem } from "./problem.js";

const REFUSALS = ["invalid_input", "not_finite", "dimension_mismatch", "limit_exceeded"];

test.each(solvers)("$name takes or refuses anything odd in any place of a problem", (solver) => {
  const schema = solver.input();

  return forAll({ input: misshapen(fc.constant(solver.example)) }, async (raw) => {
    const { value, refusal } = await outcomeOf(async () =>
      parseProblem(schema, (await assemble(raw, solver.csv)).input),
    );

    if (refusal) expect(refusal.code).toBeOneOf(REFUSALS);
    else expect(findNonFinite(value)).toBeUndefined();
  });
});
