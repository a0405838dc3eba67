import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { vector } from "../fields.js";
import { addAt, at, largest, sum } from "../vectors.js";
import { gainPanel, signalsPanel } from "./response.js";

const MAX_TAPS = 4096;

export const fir = defineSolver({
  name: "fir",
  version: "1",
  summary: "Filter a signal with a finite impulse response",
  contracts: ["tolerance"],
  limit: "1,000,000 samples; 4,096 taps",
  verifiedBy: "taking away each sample's response",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 3, 5, 7], taps: [0.5, 0.5] },
  input: () =>
    closedObject({
      signal: vector().describe("Taken as 0 before its start"),
      taps: vector(MAX_TAPS).describe("The first weighs the newest sample"),
    }),
  output: () => z.object({ output: z.array(z.number()).describe("As long as the signal") }),
  contract: () => ({ kind: "tolerance", bound: 1e-11, measure: "error relative to full scale" }),

  solve({ signal, taps }) {
    const output = signal.map((_, n) => {
      const count = Math.min(taps.length, n + 1);
      let total = 0;
      for (let k = 0; k < count; k++) total += at(taps, k) * at(signal, n - k);

      return total;
    });

    return { status: "solved", result: { output } };
  },

  verify({ signal, taps }, { output }, contract) {
    if (output.length !== signal.length) return WRONG_SIZE;

    const left = Float64Array.from(output);

    for (const [start, sample] of signal.entries()) {
      const count = Math.min(taps.length, signal.length - start);
      for (let k = 0; k < count; k++) addAt(left, start + k, -sample * at(taps, k));
    }

    const fullScale = largest(signal) * sum(taps.map(Math.abs));
    const errors = left.map((error) => relative(error, fullScale));

    return judgeErrors(errors, contract, "taking away each sample's response");
  },

  describe: ({ signal, taps }) =>
    `${plural(signal.length, "sample")} filtered with ${plural(taps.length, "tap")}`,

  plot: ({ signal, taps }, { output }) => ({
    title: `A filter of ${plural(taps.length, "tap")}`,
    panels: [signalsPanel(signal, output), gainPanel([[taps, [1]]])],
  }),
});
