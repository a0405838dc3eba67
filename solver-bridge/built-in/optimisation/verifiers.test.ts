import { expect, test } from "vitest";
import { pose } from "../../../testing/solver.js";
import { verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const solverOf = (name) => solvers.find((solver) => solver.name === name);
const exampleOf = (name) => solverOf(name).example;

verifierSuite(solvers);

const { edges } = exampleOf("feedback-arc-set");

test.each([
  ["qubo", { x: [1, 0, 0], energy: -1 }, "an assignment of energy -2 exists"],
  ["ising", { spins: [1, -1], energy: -0.5 }, "an assignment of energy -1.5 exists"],
  ["feedback-arc-set", { cut: [0], weight: 5 }, "a cut of weight 1 exists"],
  ["feedback-arc-set", { cut: [], weight: 0 }, "a cycle remains after the cut"],
  ["lp", { x: [4, 0], objective: 20, duals: [0, 0] }, "a feasible point reaches 21"],
  ["lp", { x: [4, 1], objective: 24, duals: [1, 0] }, "row 0 is out of its bounds"],
  ["mip", { x: [3, 1], objective: 19 }, "a feasible point reaches 20"],
  ["mip", { x: [3, 1.5], objective: 21 }, "variable 1 is not whole"],
])("%s refutes %j, which is consistent and wrong", async (name, result, detail) => {
  const problem = await pose(name, exampleOf(name));

  expect(await problem.judge({ status: "solved", result })).toEqual({ verdict: "refuted", detail });
});

test("a heavy edge elsewhere does not hide a cut that is too heavy", async () => {
  const heavy = { from: "cli", to: "api", weight: 1e15 };
  const problem = await pose("feedback-arc-set", { edges: [...edges, heavy] });
  const check = await problem.judge({ status: "solved", result: { cut: [0], weight: 5 } });

  expect(check.verdict).toBe("refuted");
});

test.each([
  ["lp", "infeasible"],
  ["lp", "unbounded"],
  ["mip", "infeasible"],
  ["mip", "unbounded"],
])("%s refutes a false answer of %s", async (name, status) => {
  expect((await (await pose(name, exampleOf(name))).judge({ status })).verdict).toBe("refuted");
});
