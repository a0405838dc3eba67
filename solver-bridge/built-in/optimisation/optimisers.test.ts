import { determinant, Matrix, solve as solveDense } from "ml-matrix";
import { describe, expect, test } from "vitest";
import {
  chance,
  leastEnergy,
  optimaAnnealed,
  solve,
  times,
  total,
} from "../../../testing/solver.js";

const randoms = (count) => times(count, chance);
const dot = (a, b) => total(a.map((value, i) => value * b[i]));

/** Every list of this length over the values. */
function tuples(values, length) {
  return length === 0
    ? [[]]
    : tuples(values, length - 1).flatMap((rest) => values.map((value) => [...rest, value]));
}

function orders(items) {
  return items.length === 0
    ? [[]]
    : items.flatMap((item, i) => orders(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));
}

describe("QUBO and Ising", () => {
  test("a small QUBO is exact, and agrees with brute force", async () => {
    for (const random of randoms(30)) {
      const size = random.int(1, 9);
      const matrix = random.matrix(size, size);
      const energy = (x) =>
        dot(
          x,
          matrix.map((row) => dot(row, x)),
        );
      const least = Math.min(...tuples([0, 1], size).map(energy));
      const { result, verdict, contract } = await solve("qubo", { matrix });

      expect([verdict, contract.kind]).toEqual(["verified", "exact"]);
      for (const each of [result.energy, energy(result.x), leastEnergy(matrix)]) {
        expect(each).toBeCloseTo(least, 9);
      }
    }
  });

  test.each(["auto", "anneal"])("Ising by %s agrees with brute force", async (method) => {
    for (const random of randoms(30)) {
      const size = random.int(2, 9);
      const matrix = times(size, (i) => times(size, (j) => (i === j ? 0 : random.real())));
      const fields = random.vector(size);
      const energy = (s) =>
        dot(
          s,
          matrix.map((row, i) => dot(row, s) + fields[i]),
        );
      const { result, verdict } = await solve("ising", { matrix, fields, method });

      expect(verdict).toBe("verified");
      expect(energy(result.spins)).toBeCloseTo(Math.min(...tuples([-1, 1], size).map(energy)), 9);
    }
  });

  test("the annealer finds the optimum of at least 9 of 10 QUBOs of 20 variables", async () => {
    expect(await optimaAnnealed(10)).toBeGreaterThanOrEqual(9);
  });
});

describe("feedback arc set", () => {
  const graph = (random, nodes, edges) =>
    times(edges, () => ({
      from: random.int(0, nodes - 1),
      to: random.int(0, nodes - 1),
      weight: random.int(0, 9),
    }));

  function hasCycle(edges) {
    const rest = edges.filter(({ from }) => edges.some(({ to }) => to === from));

    return rest.length < edges.length ? hasCycle(rest) : rest.length > 0;
  }

  test("agrees with trying every order of the nodes", async () => {
    for (const [index, random] of randoms(30).entries()) {
      const nodes = 2 + (index % 6);
      const edges = graph(random, nodes, 3 * nodes);
      const cost = (place) => total(edges.map((e) => (place[e.from] < place[e.to] ? 0 : e.weight)));
      const least = Math.min(...orders(times(nodes, (i) => i)).map(cost));
      const { result, verdict, contract } = await solve("feedback-arc-set", { edges });

      expect([verdict, contract.kind, result.weight]).toEqual(["verified", "exact", least]);
      expect(hasCycle(edges.filter((_, i) => !result.cut.includes(i)))).toBe(false);
    }
  });

  test("a large tangle gets a heuristic cut, of which every edge is needed", async () => {
    for (const random of randoms(4)) {
      const edges = graph(random, 45, 150);
      const { result, verdict, contract } = await solve("feedback-arc-set", { edges });
      const without = (cut) => edges.filter((_, i) => !cut.includes(i));

      expect([verdict, contract.kind]).toEqual(["verified", "heuristic"]);
      expect(hasCycle(without(result.cut))).toBe(false);
      expect(result.cut.every((_, i) => hasCycle(without(result.cut.toSpliced(i, 1))))).toBe(true);
    }
  });

  test.each([10, 200])("one ring of %d edges loses its lightest", async (length) => {
    for (const random of randoms(5)) {
      const lightest = random.int(0, length - 1);
      const edges = times(length, (i) => ({
        from: i,
        to: (i + 1) % length,
        weight: i === lightest ? 1 : random.int(2, 9),
      }));

      expect((await solve("feedback-arc-set", { edges })).result.cut).toEqual([lightest]);
    }
  });

  test("an accent names the same node however it is encoded", async () => {
    const edges = [{ from: "caf\u00e9", to: "cafe\u0301" }];

    expect((await solve("feedback-arc-set", { edges })).result.cut).toEqual([0]);
  });

  test("a graph without edges needs no cut", async () => {
    expect((await solve("feedback-arc-set", { edges: [] })).result).toEqual({ cut: [], weight: 0 });
  });
});

describe("linear programs", () => {
  const program = (random) => ({
    sense: random.int(0, 1) ? "maximize" : "minimize",
    objective: times(3, () => random.int(-9, 9) / 2),
    matrix: times(3, () => times(3, () => random.int(-5, 5))),
    rowUpper: times(3, () => random.int(-9, 9)),
    upper: 4,
  });

  const fits = ({ matrix, rowUpper }, x) =>
    x.every((each) => each > -1e-9 && each < 4 + 1e-9) &&
    matrix.every((row, i) => dot(row, x) < rowUpper[i] + 1e-9);

  function corners({ matrix, rowUpper }) {
    const axes = Matrix.eye(3).to2DArray();
    const planes = [...matrix, ...axes, ...axes];
    const levels = [...rowUpper, 0, 0, 0, 4, 4, 4];

    return tuples(
      times(9, (i) => i),
      3,
    )
      .filter(([i, j, k]) => i < j && j < k)
      .map((chosen) => [chosen.map((i) => planes[i]), chosen.map((i) => [levels[i]])])
      .filter(([left]) => determinant(new Matrix(left)) !== 0)
      .map(([left, right]) => solveDense(left, right).to1DArray());
  }

  test.each([
    ["lp", "every corner", corners],
    ["mip", "every whole point", () => tuples([0, 1, 2, 3, 4], 3)],
  ])("%s agrees with trying %s", async (name, _, candidates) => {
    const statuses = new Set();

    for (const input of randoms(60).map(program)) {
      const values = candidates(input)
        .filter((x) => fits(input, x))
        .map((x) => dot(input.objective, x));
      const best = input.sense === "maximize" ? Math.max(...values) : Math.min(...values);
      const { status, result, verdict } = await solve(name, input);

      statuses.add(status);
      const onlyFractionsFit = values.length === 0 && corners(input).some((x) => fits(input, x));

      expect(status).toBe(values.length > 0 ? "solved" : "infeasible");
      expect(verdict).toBe(onlyFractionsFit ? "unverifiable" : "verified");
      if (result) expect(result.objective).toBeCloseTo(best, 6);
    }

    expect(statuses.size).toBe(2);
  });

  test("a knapsack agrees with dynamic programming", async () => {
    for (const random of randoms(5)) {
      const [objective, weights] = times(2, () => times(25, () => random.int(5, 40)));
      const best = times(201, () => 0);

      for (const [item, weight] of weights.entries()) {
        for (let room = 200; room >= weight; room--) {
          best[room] = Math.max(best[room], best[room - weight] + objective[item]);
        }
      }

      const input = { sense: "maximize", objective, matrix: [weights], rowUpper: 200, upper: 1 };

      expect(await solve("mip", input)).toMatchObject({
        verdict: "verified",
        result: { objective: best[200] },
      });
    }
  });

  test.each([
    ["lp", "unbounded", { objective: [-1, 0], matrix: [[1, -1]], rowUpper: 1 }],
    ["mip", "unbounded", { objective: [-1, 0], matrix: [[1, -1]], rowUpper: 1 }],
    ["lp", "unbounded", { objective: [-1], matrix: [] }],
    ["lp", "solved", { objective: [1], matrix: [] }],
    ["lp", "infeasible", { objective: [1], matrix: [], lower: 2, upper: 1 }],
    ["lp", "infeasible", { objective: [1], matrix: [[0]], rowLower: 1 }],
    ["mip", "infeasible", { objective: [1], matrix: [[2]], rowLower: 3, upper: 1 }],
    [
      "qp",
      "unbounded",
      {
        quadratic: [
          [1, 0],
          [0, 0],
        ],
        objective: [0, -1],
      },
    ],
    ["qp", "infeasible", { quadratic: [[1]], objective: [0], matrix: [[1]], rowUpper: -1 }],
    ["max-flow", "unbounded", { edges: [{ from: 1, to: 2 }], source: 1, sink: 2 }],
    ["min-cost-flow", "infeasible", { edges: [{ from: 1, to: 2 }], demands: { 1: -1, 2: 2 } }],
    [
      "min-cost-flow",
      "infeasible",
      { edges: [{ from: 1, to: 2, capacity: 1 }], demands: { 1: -2, 2: 2 } },
    ],
    [
      "min-cost-flow",
      "unbounded",
      {
        edges: [
          { from: 1, to: 2, cost: -1 },
          { from: 2, to: 1 },
        ],
        demands: {},
      },
    ],
    ["set-cover", "infeasible", { sets: [["a"]], universe: ["a", "b"] }],
    ["mip", "solved", { objective: [1], matrix: [[2]], rowLower: 1, rowUpper: 1, integer: [] }],
  ])("%s proves its answer %s to %j", async (name, status, input) => {
    expect(await solve(name, input)).toMatchObject({ status, verdict: "verified" });
  });
});
