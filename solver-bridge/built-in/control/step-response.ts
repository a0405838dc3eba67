import { Matrix } from "ml-matrix";
import * as z from "zod";
import { defineSolver, plural } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, relative, WRONG_SIZE, within } from "../checks.js";
import { at, dot, largest, range } from "../vectors.js";
import { byPade, byTaylor, hold } from "./hold.js";
import { blocks, divided, eigenvalues, lastingMode } from "./matrices.js";
import { type Model, stepInput } from "./step-model.js";

const RISE = [0.1, 0.9] as const;
const SETTLED = 0.02;
const BOUND = 1e-7;

const figure = () => z.number().nullable();

const output = () =>
  z.object({
    time: z.array(z.number()),
    output: z.array(z.number()),
    steadyState: figure().describe("null unless the system is stable"),
    riseTime: figure().describe("From 10% to 90% of that. null if it does not get there"),
    settlingTime: figure().describe("From when it stays within 2% of that"),
    overshoot: figure().describe("In percent of that"),
  });

type Result = z.output<ReturnType<typeof output>>;

/** One step of the states with a last one, the input, that stays at 1. */
function transitionOf(model: Model, growthOf: typeof byPade): Matrix {
  const given = { A: new Matrix(model.A), B: new Matrix(model.B) };
  const { A, B } = model.discrete ? given : hold(given.A, given.B, model.step, growthOf);

  return blocks([
    [A, B],
    [Matrix.zeros(1, A.rows), Matrix.eye(1)],
  ]);
}

const readoutOf = ({ C, D }: Model): number[] => [...C.flat(), ...D.flat()];
const atRest = ({ A }: Model): number[] => [...A.map(() => 0), 1];

/** The vector, and what the matrix makes of it again and again. */
function* orbit(matrix: Matrix, start: number[], count: number): Generator<Float64Array> {
  const rows = matrix.to2DArray().map((row) => Float64Array.from(row));
  let state = Float64Array.from(start);

  for (let done = 0; done < count; done++) {
    const before = state;

    yield before;

    state = before.map((_, i) => {
      const row = rows[i] ?? before;
      let total = 0;
      for (let j = 0; j < row.length; j++) total += Number(row[j]) * Number(before[j]);

      return total;
    });
  }
}

/** Pairs √n long strides of the state with √n short ones of the output's row, and so takes few steps. */
function byStrides(model: Model): number[] {
  const transition = transitionOf(model, byTaylor);
  const stride = Math.ceil(Math.sqrt(model.points));
  const readouts = [...orbit(transition.transpose(), readoutOf(model), stride)];

  return [...orbit(transition.mpow(stride), atRest(model), stride)]
    .flatMap((state) => readouts.map((readout) => dot(readout, state)))
    .slice(0, model.points);
}

function steadyStateOf(model: Model): number | null {
  const A = new Matrix(model.A);
  if (lastingMode(eigenvalues(A), model.discrete)) return null;

  const rest = divided(Matrix.eye(A.rows).mul(Number(model.discrete)).sub(A), new Matrix(model.B));

  return dot(readoutOf(model), [...rest.to1DArray(), 1]);
}

/** As python-control's `step_info` reads them off the samples. */
function figuresOf({ step }: Model, samples: number[], steadyState: number | null) {
  const moves = steadyState !== null && Math.abs(steadyState) > BOUND * largest(samples);
  if (!moves) return { riseTime: null, settlingTime: null, overshoot: null };

  const shares = samples.map((value) => value / steadyState);
  const [start = -1, end = -1] = RISE.map((level) => shares.findIndex((share) => share >= level));
  const settled = shares.findLastIndex((share) => Math.abs(share - 1) >= SETTLED) + 1;

  return {
    riseTime: end < 0 ? null : (end - start) * step,
    settlingTime: settled < shares.length ? settled * step : null,
    overshoot: 100 * shares.reduce((most, share) => Math.max(most, share - 1), 0),
  };
}

const agree = (given: number | null, actual: number | null): boolean =>
  given === null || actual === null
    ? given === actual
    : within(given, actual, BOUND * Math.abs(actual));

export const stepResponse = defineSolver<Model, Result>({
  name: "step-response",
  version: "1",
  summary: "How a system with one input and one output answers a unit step",
  limit: "50 states, or a denominator of degree 20; 100,000 points",
  verifiedBy: "Taylor's series, in long strides",
  contracts: ["tolerance"],
  csv: { field: "A", shape: "matrix" },
  example: { numerator: [4], denominator: [1, 2, 4], duration: 6, points: 61 },
  input: stepInput,
  output,
  contract: () => ({ kind: "tolerance", bound: BOUND, measure: "error as a share of the peak" }),
  solve(model) {
    const readout = readoutOf(model);
    const states = orbit(transitionOf(model, byPade), atRest(model), model.points);
    const samples = Array.from(states, (state) => dot(readout, state));
    const time = range(model.points).map((index) => index * model.step);
    const steadyState = steadyStateOf(model);

    return {
      status: "solved",
      result: { time, output: samples, steadyState, ...figuresOf(model, samples, steadyState) },
    };
  },
  verify(model, result, contract) {
    const { time, output: samples, steadyState } = result;
    if (time.length !== model.points || samples.length !== model.points) return WRONG_SIZE;
    if (!time.every((each, index) => agree(each, index * model.step)))
      return refuted("a time is off the grid");
    if (!agree(steadyState, steadyStateOf(model)))
      return refuted("the system does not settle there");

    const { riseTime, settlingTime, overshoot } = figuresOf(model, samples, steadyState);
    const figuresHold =
      agree(result.riseTime, riseTime) &&
      agree(result.settlingTime, settlingTime) &&
      agree(result.overshoot, overshoot);
    if (!figuresHold) return refuted("the figures are not those of the samples");

    const actual = byStrides(model);
    const peak = largest(actual);

    return judgeErrors(
      actual.map((value, index) => relative(value - at(samples, index), peak)),
      contract,
      "the series",
    );
  },
  describe: ({ points }, { steadyState }) =>
    `${plural(points, "sample")}, ${steadyState === null ? "not stable" : `settling at ${brief(steadyState)}`}`,
  plot: ({ discrete }, { time, output: samples, steadyState, settlingTime }) => ({
    title: "Step response",
    panels: [
      {
        x: { label: "Time" },
        y: { label: "Output" },
        series: [{ name: "output", style: discrete ? "steps" : "line", x: time, y: samples }],
        rules: [
          ...(steadyState === null ? [] : [{ y: steadyState, label: "steady state" }]),
          ...(settlingTime === null ? [] : [{ x: settlingTime, label: "settled" }]),
        ],
      },
    ],
  }),
});
