import { expect, test } from "vitest";
import { pose } from "../../../testing/solver.js";
import { verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const solverOf = (name) => solvers.find((solver) => solver.name === name);
const exampleOf = (name) => solverOf(name).example;

verifierSuite(solvers, {
  // A lower one is still a lower bound.
  makespan: {
    unclaimed: ["lowerBound"],
    wrong: [
      [{ assignment: [0, 1, 0, 1, 0], makespan: 7, lowerBound: 6 }, "a shorter schedule exists"],
      [
        { assignment: [0, 0, 1, 1, 1], makespan: 6, lowerBound: 6.001 },
        "only a lower bound of 6 is shown",
      ],
    ],
  },
  lp: { wrong: [[{ x: [4, 1], objective: 24, duals: [1, 0] }, "row 0 is out of its bounds"]] },
  mip: {
    wrong: [
      [{ x: [3, 1.5], objective: 21 }, "variable 1 is not whole"],
      [{ x: [3, 1], objective: 19, bound: 20 }, "the gap to the bound of 20 is 0.0526316"],
      [{ x: [3, 0], objective: 15, bound: 15 }, "moving one variable gives a better point"],
    ],
  },
  qp: {
    wrong: [
      [
        { x: [0, 2], objective: -6, duals: [-1] },
        "by the duals, the relative KKT residual is 0.33",
      ],
    ],
  },
  assignment: {
    wrong: [
      [{ columns: [0, 1, 2], objective: 6 }, "a chain of exchanges gives a better matching"],
      [{ columns: [1, 1, 2], objective: 3 }, "a column is taken twice, or does not exist"],
    ],
  },
  "max-flow": {
    wrong: [
      [{ value: 3, flows: [2, 2, 1], cut: ["edge", "api"] }, "the cut has a capacity of 4, not 3"],
    ],
  },
  knapsack: {
    wrong: [
      [{ chosen: [2], value: 120, weight: 30, bound: 120 }, "a packing worth 160 exists"],
      [{ chosen: [0, 1, 2], value: 280, weight: 60, bound: 280 }, "the items weigh 60"],
    ],
  },
  "set-cover": { wrong: [[{ chosen: [0], cost: 2, bound: 2 }, 'no chosen set holds "ui"']] },
  tsp: { wrong: [[{ tour: [0, 1, 2, 3], length: 22 }, "a shorter tour exists"]] },
  qubo: { wrong: [[{ x: [1, 0, 0], energy: -1 }, "an assignment of energy -2 exists"]] },
  ising: { wrong: [[{ spins: [1, -1], energy: -0.5 }, "an assignment of energy -1.5 exists"]] },
  "feedback-arc-set": {
    wrong: [
      [{ cut: [0], weight: 5 }, "a cut of weight 1 exists"],
      [{ cut: [], weight: 0 }, "a cycle remains after the cut"],
    ],
  },
});

const { edges } = exampleOf("feedback-arc-set");

test.each([
  ["lp", { x: [4, 0], objective: 20, duals: [0, 0] }, "unverifiable"],
  ["min-cost-flow", { cost: 30, flows: [0, 0, 5], potentials: [0, 3, 6] }, "unverifiable"],
  ["mip", { x: [3, 1], objective: 19 }, "partial"],
])("%s does not take %j for the best without a bound", async (name, result, verdict) => {
  const problem = await pose(name, exampleOf(name));

  expect(await problem.judge({ status: "solved", result })).toMatchObject({ verdict });
});

test.each([[[0, 0, 0]], [[3, 0, 2]], [[0, -9, 0]]])(
  "prices of %j do not excuse a dear matching",
  async (certificate) => {
    const problem = await pose("assignment", exampleOf("assignment"));
    const result = { columns: [0, 1, 2], objective: 6 };

    expect((await problem.judge({ status: "solved", result, certificate })).verdict).toBe(
      "refuted",
    );
  },
);

test("a heavy edge elsewhere does not hide a cut that is too heavy", async () => {
  const heavy = { from: "cli", to: "api", weight: 1e15 };
  const problem = await pose("feedback-arc-set", { edges: [...edges, heavy] });
  const check = await problem.judge({ status: "solved", result: { cut: [0], weight: 5 } });

  expect(check.verdict).toBe("refuted");
});

test.each(["lp", "mip", "qp", "max-flow", "min-cost-flow", "set-cover"])(
  "%s verifies no false answer that there is no optimum",
  async (name) => {
    const problem = await pose(name, exampleOf(name));
    const certificate = { multipliers: [-1, -1], point: [0, 0], ray: [1, 0] };

    expect((await problem.judge({ status: "infeasible" })).verdict).toBe("refuted");

    for (const status of ["infeasible", "unbounded"]) {
      expect((await problem.judge({ status, certificate })).verdict).not.toBe("verified");
    }
  },
);
