import { Matrix } from "ml-matrix";
import { expect, test } from "vitest";
import { oracleSuite } from "../../../testing/oracles.js";
import { chance, seededProblems as seeded, solve, times, total } from "../../../testing/solver.js";

const grid = (rows, columns, make) => times(rows, (i) => times(columns, (j) => make(i, j)));
const ties = (random, rows, columns) => grid(rows, columns, () => random.int(0, 3));

const linear = (random, size, rows = size) => ({
  objective: random.vector(size),
  matrix: random.matrix(rows, size),
  rowUpper: times(rows, () => random.real(0, 1)),
  lower: -2,
  upper: 2,
});

function quadratic(random, size, rank, weightOf = () => 1) {
  const factor = new Matrix(grid(size, rank, (_, k) => random.real() * weightOf(k)));

  return { ...linear(random, size, 7), quadratic: factor.mmul(factor.transpose()).to2DArray() };
}

const ring = (nodes, edge) => times(nodes, (i) => ({ from: i, to: (i + 1) % nodes, ...edge }));

const edges = (random, nodes, count, more) =>
  times(count, () => ({ from: random.int(0, nodes - 1), to: random.int(0, nodes - 1), ...more() }));

const network = (random, capacity) => ({
  edges: [
    ...ring(31, { capacity: 1 }),
    ...edges(random, 31, 150, () => ({ capacity: capacity() })),
  ],
  source: 0,
  sink: 17,
});

oracleSuite(new URL("oracle.py", import.meta.url), {
  lp: { problems: seeded({ dense: (random) => linear(random, 23) }) },
  mip: { problems: seeded({ dense: (random) => linear(random, 7) }), tolerance: 1e-6 },
  qp: {
    tolerance: 1e-6,
    problems: seeded({
      definite: (random) => quadratic(random, 13, 13),
      "low rank": (random) => quadratic(random, 13, 3),
      "ill-conditioned": (random) => quadratic(random, 7, 7, (k) => 5 ** -k),
      free: (random) => ({ ...quadratic(random, 5, 9), lower: null, upper: null }),
      tiny(random) {
        const { objective, ...rest } = quadratic(random, 7, 7, () => 1e-4);

        return { ...rest, objective: objective.map((value) => 1e-8 * value) };
      },
    }),
  },
  assignment: {
    tolerance: 1e-12,
    problems: seeded({
      "a prime size": (random) => ({ cost: random.matrix(53, 53) }),
      ties: (random) => ({ cost: ties(random, 11, 11) }),
      wide: (random) => ({ cost: random.matrix(7, 19), sense: "maximize" }),
      tall: (random) => ({ cost: random.matrix(19, 7) }),
      products: (random) => ({ cost: grid(29, 29, (i, j) => i * j + random.real()) }),
      "forbidden pairs": (random) => ({
        cost: grid(17, 17, (i, j) => (i !== j && random.real() > 0 ? 1e14 : random.real())),
      }),
    }),
  },
  "max-flow": {
    problems: seeded({
      ties: (random) => network(random, () => random.int(0, 2)),
      "many scales": (random) => network(random, () => 10 ** random.real(-6, 6)),
      "some without limit": (random) => {
        const { edges, ...ends } = network(random, () => (random.real() > 0.6 ? undefined : 3));

        return {
          ...ends,
          edges: edges.map((edge) => (edge.from ? edge : { ...edge, capacity: 9 })),
        };
      },
    }),
  },
  "min-cost-flow": {
    problems: seeded({
      "ties and gains": (random) => ({
        edges: [
          ...ring(13, { cost: 5 }),
          ...edges(random, 13, 60, () => ({ capacity: random.int(0, 5), cost: random.int(-1, 3) })),
        ],
        demands: { 0: -7, 3: -4, 7: 5, 11: 6 },
      }),
    }),
  },
  knapsack: {
    problems: seeded({
      "whole, with ties": (random) => {
        const [values, weights] = ties(random, 2, 13);

        return { values, weights, capacity: 7 };
      },
      fractions: (random) => ({
        values: random.vector(13),
        weights: times(13, () => random.real(0, 1e-3)),
        capacity: 1.5e-3,
      }),
      "large, nearly equal worth": (random) => {
        const weights = times(11, () => random.int(1e8, 1e9));

        return { values: weights.map((weight) => weight + 1e7), weights, capacity: 2e9 };
      },
    }),
    tolerance: 1e-6,
  },
  "set-cover": {
    problems: seeded({
      ties: (random) => ({
        sets: grid(11, 5, () => random.int(0, 16)),
        costs: times(11, () => random.int(0, 3)),
      }),
    }),
  },
  makespan: {
    problems: seeded({
      ties: (random) => ({ durations: times(7, () => random.int(0, 9)), machines: 3 }),
      fractions: (random) => ({ durations: times(11, () => random.real(0, 1)), machines: 2 }),
      "idle machines": (random) => ({ durations: times(3, () => random.int(1, 9)), machines: 5 }),
    }),
  },
  tsp: {
    problems: seeded({
      ties: (random) => ({ distances: ties(random, 7, 7) }),
      "one way": (random) => ({ distances: grid(8, 8, () => random.real(0, 1)) }),
      two: (random) => ({ distances: ties(random, 2, 2) }),
    }),
  },
  qubo: { problems: seeded({ dense: (random) => ({ matrix: random.matrix(11, 11) }) }) },
  ising: { problems: seeded({ dense: (random) => ({ matrix: random.matrix(11, 11) }) }) },
  "feedback-arc-set": {
    problems: seeded({
      ties: (random) => ({ edges: edges(random, 5, 17, () => ({ weight: random.int(0, 3) })) }),
    }),
  },
});

test("a quadratic program with more tight rows than variables is solved", async () => {
  const pairs = times(5, (i) => times(i + 1, (j) => [i, j])).flat();
  const random = chance(1);

  for (let round = 0; round < 12; round++) {
    const input = {
      quadratic: grid(5, 5, (i, j) => (i === j ? 12 : 2)),
      objective: times(5, () => -random.real(5, 50)),
      matrix: pairs.map(([i, j]) => times(5, (k) => -Number(k === i) - Number(k === j))),
      rowUpper: pairs.map(() => -Math.log(random.int(3, 20))),
      lower: null,
    };

    expect(await solve("qp", input)).toMatchObject({ status: "solved", verdict: "verified" });
  }
});

test("a tour of a grid of cities is as short as any can be", async () => {
  const points = grid(10, 12, (x, y) => [x, y]).flat();

  expect(await solve("tsp", { points, kicks: 3000 })).toMatchObject({
    contract: { kind: "heuristic" },
    verdict: "verified",
    result: { length: 120 },
  });
});

test("a tour finds the one-way ring that shorter dead ends hide", async () => {
  const random = chance(1);
  const distances = grid(41, 41, (i, j) =>
    j === (i + 7) % 41 ? 2 : random.int(0, 40) ? random.int(50, 99) : 1,
  );

  expect((await solve("tsp", { distances, kicks: 3000 })).result.length).toBeLessThanOrEqual(82);
});

test("many jobs are shared out better than by taking the longest first", async () => {
  const durations = [...times(10, (i) => 19 - i).flatMap((each) => [each, each]), 10];
  const { result, verdict, contract } = await solve("makespan", { durations, machines: 10 });

  expect([verdict, contract.kind, result.lowerBound]).toEqual([
    "verified",
    "heuristic",
    total(durations) / 10,
  ]);
  expect(result.makespan).toBeLessThan(39);
});

test.each([
  [
    "qp",
    {
      quadratic: [
        [1, 2],
        [2, 1],
      ],
      objective: [0, 0],
    },
    "not positive semidefinite",
  ],
  [
    "qp",
    {
      quadratic: [
        [0, 1],
        [1, 0],
      ],
      objective: [0, 0],
    },
    "not positive semidefinite",
  ],
  ["qp", { quadratic: [[1]], objective: [0], sense: "maximize" }, "not concave"],
  ["qp", { quadraticEntries: [], objective: times(2001, () => 0) }, "limit of 2000"],
  ["assignment", { cost: [[1, 2], [3]] }, "input.cost.1 has 1 entry, and needs 2"],
  ["assignment", { cost: [[1, null]] }, "input.cost.0.1 is NaN"],
  ["assignment", { cost: [] }, "must not be empty"],
  [
    "max-flow",
    { edges: [{ from: "a", to: "b" }], source: "a", sink: "c" },
    '"c", which is on no edge',
  ],
  ["max-flow", { edges: [{ from: "a", to: "b" }], source: "a", sink: "a" }, "is the source"],
  ["min-cost-flow", { edges: [{ from: "a", to: "b" }], demands: { c: 0 } }, "on no edge"],
  ["knapsack", { values: [1, 2], weights: [1], capacity: 1 }, "input.weights has 1 entry"],
  ["knapsack", { items: [[1, -1]], capacity: 1 }, "negative weight"],
  ["set-cover", { sets: [["a"]], costs: [1, 2] }, "input.costs has 2 entries"],
  ["makespan", { durations: [], machines: 2 }, "must not be empty"],
  ["tsp", { distances: [[0, 1]] }, "input.distances.0 has 2 entries"],
  ["tsp", { points: [[0, 1, 2]] }, "input.points.0 has 3 entries"],
])("%s names what is wrong with input %#", async (name, input, cause) => {
  await expect(solve(name, input)).rejects.toThrow(cause);
});
