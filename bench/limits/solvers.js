// The limits on a solver's problem. Each problem is easy, so that it is the size that is tried.
import { filled, listOf, MIB, prose, withJson } from "./inputs.js";

const wave = (count) => listOf(count, (n) => Math.round(100 * Math.sin(n)));
const ones = (count) => listOf(count, () => 1);
const identity = (size) => listOf(size, (i) => listOf(size, (j) => Number(i === j)));
const diagonal = (size) => listOf(size, (i) => [i, i, 1]);

const kalman = (states, steps) => ({
  measurements: wave(steps),
  transition: identity(states),
  observation: [ones(states)],
  processNoise: identity(states),
  measurementNoise: 1,
  initialState: ones(states),
  initialCovariance: identity(states),
});

const linear = (rows, variables) => ({
  objective: ones(variables),
  entries: listOf(rows, (row) => [row, row % variables, 1]),
  rowLower: 1,
});

const naming = (figure) => new RegExp(figure.toLocaleString("en").replaceAll(",", ",?"));

const problem = (solver, what, figure, make, rest) => ({
  name: `${solver}, ${what}`,
  figure,
  says: naming(figure),
  capMib: 1024,
  attempt: withJson(`solver run ${solver} --derive`, make),
  ...rest,
});

const csv = (what, figure, make, rest) => ({
  name: `A CSV, ${what}`,
  figure,
  says: naming(figure),
  capMib: 1024,
  attempt(place, size) {
    const files = ["--csv", place.file("in.csv", make(size)), "--json", "-"];

    return place.recall(["solver", "run", "fir", "--column", "1", ...files], { taps: [1] });
  },
  ...rest,
});

export const SOLVERS = [
  csv("bytes", 64 * MIB, (size) => filled(size, { item: (n) => `${n},${prose(200)}\n` }), {
    says: /64 MiB/,
  }),
  // A list holds fewer entries than a CSV may have rows, so the rest are titles.
  csv("rows", 2 ** 20, (size) => "title\n".repeat(size - 1e6) + wave(1e6).join("\n")),
  csv("separators", 4e6, (size) => `${"1,2,3,4,5,6,7,8,9\n".repeat(5e5)}${",".repeat(size - 4e6)}`),
  problem("fir", "samples", 1e6, (size) => ({ signal: wave(size), taps: [0.5, 0.5] })),
  problem("fir", "taps", 4096, (size) => ({ signal: wave(10_000), taps: wave(size) })),
  problem("goertzel", "frequencies", 1024, (size) => ({
    signal: wave(1000),
    sampleRate: 8000,
    frequencies: listOf(size, (n) => n),
  })),
  problem("cordic", "iterations", 48, (iterations) => ({ angles: wave(100), iterations })),
  problem("cordic", "angles", 1e6, (size) => ({ angles: wave(size) }), { capMib: 2048 }),
  problem("count-min", "items", 1e6, (size) => ({ items: wave(size) })),
  problem("kalman", "states", 32, (size) => kalman(size, 10)),
  problem("kalman", "steps", 100_000, (size) => kalman(1, size)),
  problem("kalman", "steps × states²", 1e6, (size) => kalman(10, Math.ceil(size / 100))),
  problem("conjugate-gradient", "dense rows", 1000, (size) => ({
    matrix: identity(size),
    rhs: ones(size),
  })),
  problem("qubo", "variables", 100_000, (size) => ({ terms: diagonal(size), restarts: 1 })),
  problem("qubo", "dense variables", 2000, (size) => ({ matrix: identity(size) })),
  problem("feedback-arc-set", "edges", 20_000, (size) => ({
    edges: listOf(size, (n) => ({ from: n, to: (n + 1) % size })),
  })),
  ...["lp", "mip"].flatMap((solver) => {
    const whole = solver === "mip" ? { integer: [0] } : {};

    return [
      problem(solver, "variables", 100_000, (size) => ({ ...linear(10, size), ...whole })),
      problem(solver, "rows", 100_000, (size) => ({ ...linear(size, 10), ...whole })),
    ];
  }),
  {
    name: "A solver's deadline, milliseconds",
    figure: 3_600_000,
    says: naming(3_600_000),
    capMib: 1024,
    attempt: (place, size) =>
      place.recall(["solver", "run", "cordic", "--timeout-ms", `${size}`, "--json", "-"], {
        angles: [1],
      }),
  },
];
