import { Matrix, QrDecomposition } from "ml-matrix";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { invalid, vector } from "../fields.js";
import { at, dot, largest, range, sum } from "../vectors.js";
import { signalsPanel } from "./response.js";

const MAX_WINDOW = 1001;
const MAX_ORDER = 10;

const problemSchema = () =>
  closedObject({
    signal: vector(),
    window: z
      .int()
      .min(3)
      .max(MAX_WINDOW)
      .describe("The odd number of samples that each fit takes"),
    order: z.int().min(0).max(MAX_ORDER).default(2).describe("The polynomial's degree"),
    derivative: z.int().min(0).default(0),
    spacing: z.number().positive().default(1).describe("Between samples, for a derivative"),
  }).transform((problem) => {
    const { signal, window, order, derivative } = problem;

    if (window % 2 === 0) invalid("window", "must be odd");
    if (window > signal.length) invalid("window", "must not be longer than the signal");
    if (order >= window) invalid("order", "must be less than the window");
    if (derivative > order) invalid("derivative", "must not be more than the order");

    return problem;
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

/** At a place in the window, the wanted derivative of each power of a variable that runs from −1 to 1. */
function powersAt(
  { window, order, spacing }: Problem,
  place: number,
  derivative: number,
): number[] {
  const half = window >> 1;

  return range(order + 1).map((power) =>
    range(derivative).reduce(
      (value, k) => (value * (power - k)) / (half * spacing),
      (place / half - 1) ** Math.max(0, power - derivative),
    ),
  );
}

/** The same of Gram's polynomials, which are orthonormal over the window, by their recurrence. */
function gramAt({ window, order, spacing }: Problem, place: number, derivative: number): number[] {
  const link = (k: number): number =>
    (k / 2) * Math.sqrt((window ** 2 - k ** 2) / (4 * k ** 2 - 1));
  const x = place - (window >> 1);
  let values: number[] = [];

  for (let d = 0; d <= derivative; d++) {
    const lower = values;
    values = [d === 0 ? 1 / Math.sqrt(window) : 0];

    for (let k = 0; k < order; k++) {
      const before = k === 0 ? 0 : link(k) * at(values, k - 1);

      values.push((x * at(values, k) + (d * (lower[k] ?? 0)) / spacing - before) / link(k + 1));
    }
  }

  return values;
}

export const savitzkyGolay = defineSolver({
  name: "savitzky-golay",
  version: "1",
  summary: "Smooth or differentiate a signal by fitting a polynomial around each sample",
  contracts: ["tolerance"],
  limit: "1,000,000 samples; a window of 1,001; order 10",
  verifiedBy: "Gram's orthogonal polynomials, on the folded window",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [2, 2, 5, 2, 1, 0, 1, 4, 9], window: 5, order: 2 },
  input: problemSchema,
  output: () =>
    z.object({
      output: z.array(z.number()).describe("Near an end, from the fit to the window at that end"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "error relative to full scale" }),

  solve(problem) {
    const { signal, window, derivative } = problem;
    const [half, last] = [window >> 1, signal.length - window];
    const factors = new QrDecomposition(range(window).map((place) => powersAt(problem, place, 0)));
    const fit = new QrDecomposition(factors.upperTriangularMatrix).solve(
      factors.orthogonalMatrix.transpose(),
    );
    const weights = new Float64Array(
      Matrix.rowVector(powersAt(problem, half, derivative))
        .mmul(fit)
        .to1DArray(),
    );
    const [head = [], tail = []] = [0, last].map((start) =>
      fit.mmul(Matrix.columnVector(signal.slice(start, start + window))).to1DArray(),
    );
    const samples = new Float64Array(signal);

    const output = signal.map((_, n) => {
      if (n < half) return dot(head, powersAt(problem, n, derivative));
      if (n > last + half) return dot(tail, powersAt(problem, n - last, derivative));

      let total = 0;
      for (let k = 0; k < window; k++) total += (weights[k] ?? 0) * (samples[n - half + k] ?? 0);

      return total;
    });

    return { status: "solved", result: { output } };
  },

  verify(problem, { output }, contract) {
    const { signal, window, order, derivative } = problem;
    if (output.length !== signal.length) return WRONG_SIZE;

    const [half, last] = [window >> 1, signal.length - window];
    const basis = range(window).map((place) => gramAt(problem, place, 0));
    const centre = gramAt(problem, half, derivative);
    const weights = Float64Array.from(basis, (values) => dot(values, centre));
    const samples = new Float64Array(signal);
    const mirror = (-1) ** derivative;
    let worst = 0;

    for (let n = half; n <= last + half; n++) {
      let rest = (output[n] ?? 0) - (weights[half] ?? 0) * (samples[n] ?? 0);
      for (let k = 1; k <= half; k++)
        rest -= (weights[half + k] ?? 0) * ((samples[n + k] ?? 0) + mirror * (samples[n - k] ?? 0));
      worst = Math.max(worst, Math.abs(rest));
    }

    for (const [start, from] of [
      [0, 0],
      [last, half + 1],
    ] as const) {
      const shares = range(order + 1).map((k) =>
        sum(basis.map((values, place) => at(values, k) * at(samples, start + place))),
      );

      for (let place = from; place < from + half; place++) {
        worst = Math.max(
          worst,
          Math.abs(at(output, start + place) - dot(shares, gramAt(problem, place, derivative))),
        );
      }
    }

    const gain = Math.sqrt(window) * largest(gramAt(problem, 0, derivative));

    return judgeErrors([relative(worst, gain * largest(samples))], contract, "Gram's polynomials");
  },

  describe: ({ signal, derivative }) =>
    `${plural(signal.length, "sample")} ${derivative > 0 ? "differentiated" : "smoothed"}`,
  plot: ({ signal }, { output }) => ({
    title: "Savitzky–Golay filter",
    panels: [signalsPanel(signal, output)],
  }),
});
