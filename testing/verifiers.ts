import { expect, test } from "vitest";
import { pose, solve } from "./solver.js";

/** Below this a number is taken for the rounding of 0, and is nudged as 0 is. */
const ZERO = 1e-9;

/** Copies of a value, each with one number nudged, one flag turned or one list cut short. */
function* spoiled(value, nudge) {
  if (typeof value === "boolean") yield !value;
  if (typeof value === "number")
    yield value + nudge * (Math.abs(value) > ZERO ? Math.abs(value) : 1);
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value) && value.length > 0) yield value.slice(1);

  for (const [key, child] of Object.entries(value)) {
    for (const each of spoiled(child, nudge)) {
      yield Object.assign(structuredClone(value), { [key]: each });
    }
  }
}

/**
 * Tests that each solver verifies its answer to its example, and none that differs from it by a
 * `nudge` of one number, up or down. A row of the table, which a solver need not have, is
 * `solver: {input?, nudge?, unclaimed?: [field], wrong?: [[result, finding]]}`. The results in
 * `wrong` are consistent in themselves, and must be refuted with that finding.
 */
export function verifierSuite(solvers, table = {}) {
  test.each(solvers.map(({ name }) => name))("%s rejects a slightly wrong answer", async (name) => {
    const solver = solvers.find((each) => each.name === name);
    const { input = solver.example, nudge = 1e-4, unclaimed = [], wrong = [] } = table[name] ?? {};
    const problem = await pose(name, input);
    const answer = await problem.solve();
    const right = solver.output().parse(answer.result);
    const claimed = Object.fromEntries(
      Object.entries(right).filter(([field]) => !unclaimed.includes(field)),
    );

    expect((await problem.judge(answer)).verdict).toBe("verified");

    for (const changed of [...spoiled(claimed, nudge), ...spoiled(claimed, -nudge)]) {
      const result = { ...right, ...changed };
      const { verdict } = await problem
        .judge({ status: "solved", result })
        .catch(({ code }) => ({ verdict: code }));

      expect(verdict, JSON.stringify(result)).toMatch(/^(refuted|unverifiable|solver_failed)$/);
    }

    for (const [result, detail] of wrong) {
      const check = await problem.judge({ status: "solved", result });

      expect(check).toEqual({ verdict: "refuted", detail });
    }
  });
}

/** Tests that each `[solver, input, cause]` gets an error that names the cause, and no result. */
export function refusalSuite(rows) {
  test.each(rows)("%s refuses %j", (name, input, cause) =>
    expect(solve(name, input)).rejects.toThrow(cause),
  );
}
