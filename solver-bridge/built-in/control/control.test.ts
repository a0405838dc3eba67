import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { expect, test } from "vitest";
import { expectClose, oracleSuite } from "../../../testing/oracles.js";
import { chance, seededProblems as seeded, solve, times } from "../../../testing/solver.js";
import { verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";
import { withRoots } from "./polynomials.js";

const diagonal = (values) => Matrix.diag(values).to2DArray();
const one = (size) => diagonal(times(size, () => 1));
const chain = (size) => times(size, (i) => times(size, (j) => Number(j === i + 1)));
const last = (size) => times(size, (i) => [Number(i === size - 1)]);
const real = (...values) => values.map((re) => ({ re, im: 0 }));
const pair = (re, im) => [
  { re, im },
  { re, im: -im },
];

function definite(random, size) {
  const factor = new Matrix(random.matrix(size, size));

  return factor
    .mmul(factor.transpose())
    .add(Matrix.eye(size, size, 0.1))
    .to2DArray();
}

const plant = (random, states, inputs) => ({
  A: random.matrix(states, states),
  B: random.matrix(states, inputs),
});

const regulator = (random, states, inputs) => ({
  ...plant(random, states, inputs),
  Q: definite(random, states),
  R: definite(random, inputs),
});

const observed = (random, states, inputs, outputs) => ({
  ...plant(random, states, inputs),
  C: random.matrix(outputs, states),
  D: random.matrix(outputs, inputs),
});

const stable = (random, pairs, decades) =>
  withRoots(
    times(pairs, () => 10 ** random.real(0, decades)).flatMap((size) =>
      pair(-size * random.real(0.05, 1), size),
    ),
  );

const DOUBLE_INTEGRATOR = { A: chain(2), B: last(2) };
const STIFF = {
  A: [
    [-1e5, 1e4],
    [0, -1e-2],
  ],
  B: [[1], [1]],
};
const CART = {
  A: [
    [1, 0.1],
    [0, 1],
  ],
  B: [[0.005], [0.1]],
  Q: one(2),
  R: [[0.01]],
};

const horizon = (random, steps, growth) => ({
  ...regulator(random, 3, 2),
  A: Matrix.eye(3, 3, growth)
    .add(new Matrix(random.matrix(3, 3)).div(10))
    .to2DArray(),
  initialState: times(3, () => random.real(-3, 3)),
  reference: random.vector(3),
  horizon: steps,
  inputLower: -0.3,
  inputUpper: 0.3,
});

oracleSuite(new URL("oracle.py", import.meta.url), {
  lqr: {
    tolerance: 1e-7,
    problems: {
      ...seeded({
        continuous: (random) => regulator(random, 7, 2),
        discrete: (random) => ({ ...regulator(random, 7, 2), discrete: true }),
        "one input": (random) => regulator(random, 5, 1),
      }),
      large: regulator(chance(1), 31, 7),
      "cheap control": { ...DOUBLE_INTEGRATOR, Q: one(2), R: [[1e-8]] },
      "dear control": { ...DOUBLE_INTEGRATOR, Q: one(2), R: [[1e8]] },
      stiff: { ...STIFF, Q: diagonal([1e-3, 1e4]), R: [[1]] },
      "a chain of integrators": {
        A: chain(11),
        B: last(11),
        Q: diagonal(times(11, (i) => Number(i === 0))),
        R: [[1]],
      },
      "delays, so a singular A": {
        A: chain(3),
        B: [[1], [1], [1]],
        Q: one(3),
        R: [[1]],
        discrete: true,
      },
      "an unstable mode without weight": {
        A: diagonal([1, -2]),
        B: [[1], [1]],
        Q: diagonal([0, 1]),
        R: [[1]],
      },
      "a stable mode out of reach": { A: diagonal([1, -2]), B: [[1], [0]], Q: one(2), R: [[1]] },
      "a mode barely in reach": { A: diagonal([1, -2]), B: [[1e-5], [1]], Q: one(2), R: [[1]] },
      "fast sampling": {
        ...CART,
        A: [
          [1, 1e-4],
          [0, 1],
        ],
        B: [[5e-9], [1e-4]],
        discrete: true,
      },
    },
  },
  lyapunov: {
    tolerance: 1e-8,
    problems: {
      ...seeded({
        unstable: (random) => ({ A: random.matrix(7, 7), Q: definite(random, 7) }),
        discrete: (random) => ({ A: random.matrix(7, 7), Q: definite(random, 7), discrete: true }),
      }),
      stiff: { A: STIFF.A, Q: one(2) },
      "a repeated mode": { A: Matrix.eye(5, 5, -0.1).add(chain(5)).to2DArray(), Q: one(5) },
    },
  },
  "pole-placement": {
    tolerance: 1e-7,
    problems: {
      ...seeded({
        "one input": (random) => ({
          ...plant(random, 5, 1),
          poles: [...real(-1, -2, -3), ...pair(-1, 2)],
        }),
        repeated: (random) => ({ ...plant(random, 3, 1), poles: real(-2, -2, -2) }),
        deadbeat: (random) => ({ ...plant(random, 3, 1), poles: real(0, 0, 0) }),
      }),
      "a chain of integrators": {
        A: chain(7),
        B: last(7),
        poles: real(-1, -2, -3, -4, -5, -6, -7),
      },
      stiff: { ...STIFF, poles: real(-1e5 - 1, -3) },
    },
  },
  discretize: {
    problems: {
      ...seeded(
        Object.fromEntries(
          ["zoh", "bilinear", "euler", "backward_diff"].map((method) => [
            method,
            (random) => ({ ...observed(random, 7, 2, 3), dt: 10 ** random.real(-3, 0.5), method }),
          ]),
        ),
      ),
      stiff: { ...STIFF, C: [[1, 1]], D: [[0]], dt: 1, method: "zoh" },
      "a singular A": { ...DOUBLE_INTEGRATOR, C: [[1, 0]], D: [[0]], dt: 1e3, method: "zoh" },
      "died away": { A: [[-50]], B: [[1e9]], C: [[1]], D: [[0]], dt: 1, method: "zoh" },
    },
  },
  "step-response": {
    tolerance: 1e-7,
    problems: {
      ...seeded({
        stable: (random) => ({
          numerator: random.vector(3),
          denominator: stable(random, 2, 1),
          duration: 97,
          points: 1009,
        }),
        "three decades": (random) => ({
          numerator: [1e6],
          denominator: stable(random, 3, 3),
          duration: 53,
          points: 503,
        }),
      }),
      "unstable states": {
        ...observed(chance(1), 5, 1, 1),
        A: Matrix.eye(5).add(chain(5)).to2DArray(),
        duration: 3,
        points: 31,
      },
      "an integrator": { numerator: [1], denominator: [1, 1, 0], duration: 5, points: 11 },
      "a direct path": { numerator: [3, 1], denominator: [2, 1], duration: 20, points: 101 },
      discrete: { numerator: [0.2, 0.1], denominator: [1, -1.2, 0.5], dt: 0.25, duration: 10 },
    },
  },
  "stability-margins": {
    tolerance: 1e-6,
    problems: {
      ...seeded({
        resonant(random) {
          const denominator = stable(random, 3, 2);

          return { numerator: [random.real(0.3, 5) * denominator.at(-1)], denominator };
        },
        any: (random) => ({ numerator: random.vector(4), denominator: random.vector(6) }),
      }),
      "no crossover": { numerator: [0.5], denominator: [1, 1] },
      "conditionally stable": { numerator: [30, 60, 30], denominator: [0.01, 1, 10, 0, 0, 0] },
      "an unstable plant": { numerator: [2], denominator: [1, -1] },
      "six decades": { numerator: [1e10], denominator: withRoots(real(0, -1e-1, -1e3, -1e5)) },
      "a sharp peak": {
        numerator: [0.01],
        denominator: withRoots([...pair(-1e-3, 1), ...real(-1)]),
      },
    },
  },
  mpc: {
    tolerance: 1e-5,
    problems: {
      ...seeded({
        stable: (random) => horizon(random, 13, 0.8),
        unstable: (random) => horizon(random, 23, 1.05),
        long: (random) => horizon(random, 101, 0.85),
      }),
      "a speed limit": {
        ...CART,
        initialState: [3, 0],
        reference: [0, 0],
        horizon: 29,
        inputLower: -2,
        inputUpper: 2,
        stateLower: [null, -0.7],
      },
    },
  },
});

verifierSuite(solvers, {
  lqr: {
    wrong: [
      [
        // The other symmetric solution of the same equation.
        {
          K: [[1, -Math.sqrt(3)]],
          P: [
            [-Math.sqrt(3), 1],
            [1, -Math.sqrt(3)],
          ],
        },
        "the closed loop keeps a mode at 0.866025 ± 0.5i",
      ],
    ],
  },
  "step-response": {
    input: { numerator: [1, 4], denominator: [1, 2, 4], duration: 6, points: 13 },
  },
  "stability-margins": {
    wrong: [
      [
        {
          gainMargin: null,
          phaseMargin: null,
          phaseCrossover: null,
          gainCrossover: null,
          phaseCrossovers: [],
          gainCrossovers: [],
        },
        expect.stringMatching(/^a crossover near 0\.\d+ is missing$/),
      ],
    ],
  },
});

test.each([
  ["random", plant(chance(1), 7, 3)],
  ["integrators that each have an input", { A: diagonal(times(7, () => 0)), B: one(7) }],
  ["inputs that do the same", { A: chain(7), B: last(7).map(([each]) => [each, each]) }],
])("with several inputs the poles are placed: %s", async (_, { A, B }) => {
  const poles = [...real(-5, -4, -3), ...pair(-2, 1), ...pair(-1, 3)];
  const { result } = await solve("pole-placement", { A, B, poles });
  const loop = new EigenvalueDecomposition(new Matrix(A).sub(new Matrix(B).mmul(result.K)));
  const sorted = (values) => values.toSorted((a, b) => a - b);

  expectClose(
    { re: sorted(loop.realEigenvalues), im: sorted(loop.imaginaryEigenvalues) },
    { re: sorted(poles.map(({ re }) => re)), im: sorted(poles.map(({ im }) => im)) },
    1e-7,
  );
});

test.each([
  { numerator: [1], denominator: [1, 0.02, 1] },
  { numerator: [1e6], denominator: withRoots(real(-1e2, -1e2, -1e2)) },
  { numerator: [1], denominator: [1, 0, 0], dt: 0.1 },
  { numerator: [0.1], denominator: [1, -0.9], dt: 0.1 },
])("by default a step response runs until it has settled, and is drawn: %j", async (input) => {
  const { result, verdict } = await solve("step-response", input);
  const solver = solvers.find(({ name }) => name === "step-response");
  const [panel] = solver.plot(solver.input().parse(input), result).panels;

  expect(verdict).toBe("verified");
  expect(result.output.at(-1)).toBeCloseTo(1, 3);
  expect(panel.series[0].y).toEqual(result.output);
  expect(panel.rules.map(({ label }) => label)).toEqual(["steady state", "settled"]);
});

test("bounds that no plan can keep are proven infeasible", async () => {
  const input = { ...CART, initialState: [3, 0], horizon: 5, inputLower: -1, stateUpper: 1 };

  expect(await solve("mpc", input)).toMatchObject({ status: "infeasible", verdict: "verified" });
});

const weights = { Q: 1, R: 1 };

test.each([
  [
    "lqr",
    { A: diagonal([1, 2]), B: [[1], [0]], ...weights },
    "mode at 2, so the system cannot be stabilised",
  ],
  ["lqr", { A: one(2), B: [[1], [1]], ...weights, discrete: true }, "cannot be stabilised"],
  [
    "lqr",
    {
      A: [
        [0, 1],
        [-1, 0],
      ],
      B: [[0], [0]],
      ...weights,
    },
    "cannot be stabilised",
  ],
  [
    "lqr",
    {
      A: [
        [-0.5, 0.5],
        [0.5, -0.5],
      ],
      B: [[1], [-1]],
      ...weights,
    },
    "cannot be stabilised",
  ],
  ["lqr", { ...DOUBLE_INTEGRATOR, Q: diagonal([0, 1]), R: 1 }, "no weight to the mode at 0"],
  ["lqr", { ...DOUBLE_INTEGRATOR, Q: 1, R: [[0]] }, "input.R is singular"],
  ["lqr", { ...DOUBLE_INTEGRATOR, Q: -1, R: 1 }, "input.Q is not positive semidefinite"],
  [
    "lqr",
    {
      ...DOUBLE_INTEGRATOR,
      Q: [
        [1, 1],
        [0, 1],
      ],
      R: 1,
    },
    "input.Q is not symmetric",
  ],
  ["lqr", { A: [[0, 1], [0]], B: last(2), ...weights }, "input.A.1 has 1 entry, and needs 2"],
  ["lqr", { A: [[null]], B: [[1]], ...weights }, "input.A.0.0 is NaN"],
  ["lqr", { A: one(101), B: last(101), ...weights }, "limit of 100"],
  ["lyapunov", { A: diagonal([1, -1]), Q: 1 }, "singular"],
  ["lyapunov", { A: diagonal([2, 0.5]), Q: 1, discrete: true }, "singular"],
  [
    "lyapunov",
    {
      A: [
        [0.3, 0.9],
        [-0.1, -0.3],
      ],
      Q: 1,
    },
    "singular",
  ],
  ["pole-placement", { A: one(2), B: [[1], [1]], poles: [-1, -2] }, "not controllable"],
  [
    "pole-placement",
    { ...DOUBLE_INTEGRATOR, poles: [-1, { re: 0, im: 1 }] },
    "poles.1 lacks its conjugate",
  ],
  ["discretize", { A: [[20]], B: [[1]], dt: 0.1, method: "bilinear" }, "singular"],
  ["step-response", { numerator: [1, 0, 0], denominator: [1, 1] }, "higher degree"],
  ["stability-margins", { numerator: [1], denominator: [0, 0] }, "is all zeros"],
  ["mpc", { ...CART, initialState: [1, 0], horizon: 1000 }, "limit of 2000"],
])("%s names what is wrong with input %#", async (name, input, cause) => {
  await expect(solve(name, input)).rejects.toThrow(cause);
});
