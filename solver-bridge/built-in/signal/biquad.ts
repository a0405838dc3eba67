import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { demandLength, demandOneOf, invalid, vector } from "../fields.js";
import { at, sum } from "../vectors.js";
import { gainPanel, signalsPanel } from "./response.js";

const designSchema = () =>
  closedObject({
    type: z.enum(["lowpass", "highpass", "bandpass", "notch"]),
    frequency: z.number().positive(),
    sampleRate: z.number().positive(),
    q: z.number().positive().default(Math.SQRT1_2),
  });

/** The bilinear transform of a second-order section, matched at the frequency. */
function designed({ type, frequency, sampleRate, q }: z.output<ReturnType<typeof designSchema>>) {
  if (frequency >= sampleRate / 2)
    invalid("design.frequency", "must be below half the sample rate");

  const k = Math.tan((Math.PI * frequency) / sampleRate);
  const square = k * k;
  const numerators = {
    lowpass: [square, 2 * square, square],
    highpass: [1, -2, 1],
    bandpass: [k / q, 0, -k / q],
    notch: [1 + square, 2 * (square - 1), 1 + square],
  };

  return { b: numerators[type], a: [1 + k / q + square, 2 * (square - 1), 1 - k / q + square] };
}

export const biquad = defineSolver({
  name: "biquad",
  version: "1",
  summary: "Filter a signal with a second-order recursive section",
  contracts: ["tolerance"],
  limit: "1,000,000 samples",
  verifiedBy: "the difference equation",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 0, 0, 0], design: { type: "lowpass", frequency: 50, sampleRate: 1000 } },
  input: () =>
    closedObject({
      signal: vector().describe("The filter starts at rest"),
      b: vector().optional().describe("[b0, b1, b2], which weigh the input"),
      a: vector().optional().describe("[a0, a1, a2], which weigh the output"),
      design: designSchema().optional().describe("In place of b and a"),
    }).transform(({ signal, design, ...given }) => {
      demandOneOf({ "b and a": given.b ?? given.a, design });

      const { b = [], a = [] } = design ? designed(design) : given;
      demandLength("b", b, 3);
      demandLength("a", a, 3);
      if (a[0] === 0) invalid("a.0", "must not be 0");

      return { signal, b, a };
    }),
  output: () => z.object({ output: z.array(z.number()) }),
  contract: () => ({ kind: "tolerance", bound: 1e-12, measure: "relative residual" }),

  /** The transposed direct form II. */
  solve({ signal, b, a }) {
    const [b0 = 0, b1 = 0, b2 = 0, , a1 = 0, a2 = 0] = [...b, ...a].map((each) => each / at(a, 0));
    let [next, later] = [0, 0];

    const output = signal.map((x) => {
      const y = b0 * x + next;
      next = b1 * x - a1 * y + later;
      later = b2 * x - a2 * y;

      return y;
    });

    return { status: "solved", result: { output } };
  },

  verify({ signal, b, a }, { output }, contract) {
    if (output.length !== signal.length) return WRONG_SIZE;

    const errors = signal.map((_, n) => {
      const terms = [
        ...b.map((weight, k) => weight * (signal[n - k] ?? 0)),
        ...a.map((weight, k) => -weight * (output[n - k] ?? 0)),
      ];

      return relative(sum(terms) / at(a, 0), sum(terms.map(Math.abs)) / Math.abs(at(a, 0)));
    });

    return judgeErrors(errors, contract, "the difference equation");
  },

  describe: ({ signal }) => `${plural(signal.length, "sample")} filtered`,

  plot: ({ signal, b, a }, { output }) => ({
    title: "A second-order filter",
    panels: [signalsPanel(signal, output), gainPanel([[b, a]])],
  }),
});
