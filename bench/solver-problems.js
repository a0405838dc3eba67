// A large problem for each solver, for bench/solvers.js.
import { chance } from "./chance.js";
import { range } from "./timing.js";

const { uniform, normal, below } = chance(48);

const many = (count, make) => range(0, count).map(make);
const noise = (count) => many(count, normal);
const matrix = (rows, columns, make = normal) => many(rows, () => many(columns, () => make()));
const identity = (size, value = 1) => many(size, (i) => many(size, (j) => (i === j ? value : 0)));
const latencies = (count) => many(count, () => 80 * Math.exp(normal() / 2));
const samples = (count) => ({ a: latencies(count), b: latencies(count) });
const labels = (count) => many(count, () => `user-${below(count / 4)}`);
const stable = (size, shift) =>
  many(size, (i) => many(size, (j) => (0.5 * normal()) / Math.sqrt(size) - (i === j ? shift : 0)));
const pairs = (nodes, count, rest) =>
  many(count, () => [below(nodes), 1 + below(nodes - 1)]).map(([from, step]) => ({
    from,
    to: (from + step) % nodes,
    ...rest(),
  }));
const sparseTerms = (size) =>
  pairs(size, 5 * size, () => ({})).map(({ from, to }) => [from, to, normal()]);

function chances(count) {
  const weights = many(count, uniform);
  const total = weights.reduce((a, b) => a + b);

  return weights.map((weight) => weight / total);
}

export const regression = (rows, columns) => ({ matrix: matrix(rows, columns), rhs: noise(rows) });

export const tracking = (states, steps) => ({
  measurements: matrix(steps, states / 2),
  transition: stable(states, -0.3),
  observation: matrix(states / 2, states),
  processNoise: identity(states, 0.1),
  measurementNoise: identity(states / 2),
  initialState: noise(states),
  initialCovariance: identity(states),
});

const packing = (rows, columns) => ({
  sense: "maximize",
  objective: many(columns, () => 1 + below(50)),
  matrix: matrix(rows, columns, () => 1 + below(20)),
  rowUpper: 3 * columns,
  upper: 1,
});

export const spectrum = (length) => ({ signal: noise(length) });
export const costs = (size) => ({ cost: matrix(size, size, uniform) });

export const PROBLEMS = {
  "mann-whitney": () => samples(200_000),
  "welch-t": () => samples(500_000),
  "two-proportions": () => ({ successes: [1200, 1310], trials: [1e6, 1.1e6] }),
  "kolmogorov-smirnov": () => samples(10_000),
  "sequential-test": () => ({
    baseline: latencies(200_000),
    candidate: latencies(50_000),
    quantiles: [0.5, 0.95],
  }),
  "change-points": () => ({ series: many(50_000, (t) => (Math.floor(t / 701) % 3) + normal()) }),
  "least-squares": () => regression(5000, 50),
  "recursive-least-squares": () => ({ ...regression(20_000, 10), forgetting: 0.99 }),
  "theil-sen": () => ({ x: noise(1500), y: noise(1500) }),
  "conjugate-gradient": () => ({
    stencil: { grid: [100, 100], center: 4, neighbor: -1 },
    rhs: noise(10_000),
  }),
  kalman: () => tracking(4, 5000),
  "rts-smoother": () => tracking(4, 3000),
  "holt-winters": () => ({
    series: many(100_000, (t) => 9 * Math.sin(t / 3.82) + normal()),
    period: 24,
    alpha: 0.2,
    beta: 0.01,
    gamma: 0.1,
  }),
  viterbi: () => ({
    observations: many(20_000, () => below(8)),
    initial: chances(20),
    transition: many(20, () => chances(20)),
    emission: many(20, () => chances(8)),
  }),
  quantiles: () => ({ values: latencies(500_000) }),
  "count-min": () => ({ items: labels(30_000) }),
  hyperloglog: () => ({ items: labels(100_000) }),
  fft: () => spectrum(2 ** 18),
  goertzel: () => ({
    signal: noise(100_000),
    sampleRate: 8000,
    frequencies: many(16, (k) => 200 * k + 97),
  }),
  "welch-psd": () => spectrum(500_000),
  "fir-design": () => ({ length: 4095, type: "bandpass", cutoff: [0.1, 0.3] }),
  fir: () => ({ signal: noise(100_000), taps: noise(101) }),
  butterworth: () => ({ order: 12, type: "bandpass", cutoff: [0.1, 0.3] }),
  biquad: () => ({
    signal: noise(300_000),
    design: { type: "lowpass", frequency: 50, sampleRate: 1000 },
  }),
  "savitzky-golay": () => ({ signal: noise(200_000), window: 51, order: 3 }),
  resample: () => ({ signal: noise(220_500), length: 240_000 }),
  "cross-correlation": () => ({ a: noise(200_000), b: noise(50_000) }),
  cordic: () => ({ angles: noise(50_000) }),
  lqr: () => ({ A: stable(50, 0), B: matrix(50, 10), Q: identity(50), R: identity(10) }),
  lyapunov: () => ({ A: stable(30, 1), Q: identity(30) }),
  "pole-placement": () => ({
    A: stable(12, 0),
    B: matrix(12, 4),
    poles: many(12, (k) => -1 - k / 4),
  }),
  discretize: () => ({ A: stable(60, 1), B: matrix(60, 10), dt: 0.1 }),
  "step-response": () => ({
    A: stable(20, 1),
    B: matrix(20, 1),
    C: matrix(1, 20),
    duration: 10,
    points: 20_000,
  }),
  "stability-margins": () => ({ numerator: [40, 20], denominator: [1, 12, 55, 120, 124, 48, 0] }),
  mpc: () => ({
    A: stable(6, -0.4),
    B: matrix(6, 2),
    Q: 1,
    R: 0.1,
    initialState: noise(6),
    horizon: 30,
    inputLower: -0.2,
    inputUpper: 0.2,
  }),
  lp: () => packing(150, 300),
  mip: () => ({ ...packing(3, 30), integer: range(0, 30) }),
  qp: () => ({
    ...packing(30, 150),
    sense: "minimize",
    objective: noise(150),
    quadratic: identity(150),
    rowUpper: 100,
  }),
  assignment: () => costs(500),
  "max-flow": () => ({
    edges: pairs(3000, 30_000, () => ({ capacity: 1 + below(100) })),
    source: 0,
    sink: 1,
  }),
  "min-cost-flow": () => ({
    edges: pairs(500, 6000, () => ({ capacity: 20, cost: below(100) })),
    demands: { 0: -50, 1: 50 },
  }),
  knapsack: () => ({
    values: many(300, () => 1 + below(1000)),
    weights: many(300, () => 1 + below(1000)),
    capacity: 40_000,
  }),
  "set-cover": () => ({ sets: many(60, () => many(6, () => below(40))) }),
  makespan: () => ({ durations: many(20_000, () => 1 + below(1000)), machines: 50 }),
  tsp: () => ({ points: matrix(200, 2) }),
  qubo: () => ({ terms: sparseTerms(2000) }),
  ising: () => ({ terms: sparseTerms(2000) }),
  "feedback-arc-set": () => ({ edges: pairs(200, 800, () => ({})) }),
};
