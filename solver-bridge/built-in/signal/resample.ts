import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { MAX_VALUES, vector } from "../fields.js";
import { indexed, panel } from "../pictures.js";
import { largest, toList } from "../vectors.js";
import { phasors, sumAt } from "./fourier/phasors.js";
import { inverseOf, realTransformOf } from "./fourier/transform.js";
import { PROBED, probesBelow } from "./probes.js";

/**
 * The periodic curve through the samples, with the frequencies that `band` samples can hold, at the
 * instant (probe + ½)/grid of its period. That is a sum with Dirichlet's kernel.
 */
function curveAt(samples: number[], band: number, probe: number, grid: number): number {
  const { length } = samples;
  const terms = band - 1 + (band % 2);
  // Distances are whole numbers of ticks, of which a period has 2·grid·length.
  const [instant, spacing] = [(2 * probe + 1) * length, 2 * grid];
  const nearest = Math.floor(instant / spacing);
  let total = 0;

  // Outwards on each side, so that the smallest angles are the most exact.
  for (const [side, first, count] of [
    [-1, nearest, length >> 1],
    [1, nearest + 1, length - (length >> 1)],
  ] as const) {
    const period = 2 * spacing * length;
    const distance = Math.abs(first * spacing - instant);
    const slow = phasors(count, period, spacing, distance);
    const fast = phasors(count, 2 * length, terms, (distance * terms) / spacing);

    for (let k = 0; k < count; k++) {
      const sine = slow[2 * k + 1] ?? 0;
      const weight = Math.abs(sine) < 1e-14 ? terms : (fast[2 * k + 1] ?? 0) / sine;

      total += weight * (samples[(first + side * k + length) % length] ?? 0);
    }
  }

  if (band % 2 === 1) return total / length;

  // At half the band's rate there is only a cosine, which two bins of a longer signal add up to.
  const height = (band < length ? 2 : 1) * sumAt(samples, 2 * length, band)[0];

  return (
    (total + height * Math.cos((Math.PI * ((band * (2 * probe + 1)) % (4 * grid))) / spacing)) /
    length
  );
}

export const resample = defineSolver({
  name: "resample",
  version: "1",
  summary: "Resample a signal to another length, by the Fourier method",
  contracts: ["tolerance"],
  limit: "1,000,000 samples, before and after",
  verifiedBy: "interpolating both signals at random instants",
  csv: { field: "signal", shape: "vector" },
  example: { signal: [1, 3, 2, -1], length: 6 },
  input: () =>
    closedObject({
      signal: vector().describe("Taken as one period, so its ends should meet"),
      length: z.int().min(1).max(MAX_VALUES).describe("The output's samples, over the same time"),
    }),
  output: () => z.object({ output: z.array(z.number()) }),
  contract: () => PROBED,

  solve({ signal, length }) {
    const band = Math.min(signal.length, length);
    const bins = realTransformOf(signal.length)(signal).slice(0, 2 * (band >> 1) + 2);
    const gain = length / signal.length;

    for (let k = 0; k < bins.length; k++) bins[k] = gain * (bins[k] ?? 0);
    if (band % 2 === 0) bins[band] = (bins[band] ?? 0) * 2 ** Math.sign(signal.length - length);

    return { status: "solved", result: { output: toList(inverseOf(bins, length)) } };
  },

  verify({ signal, length }, { output }, contract) {
    if (output.length !== length) return WRONG_SIZE;

    const [band, fullScale] = [Math.min(signal.length, length), largest(signal)];
    const errors = probesBelow(length).map(
      (probe) => curveAt(output, length, probe, length) - curveAt(signal, band, probe, length),
    );

    // Halfway between samples, the cosine at half their rate is 0, so it is checked by itself.
    if (length % 2 === 0) {
      const kept = length > signal.length ? 0 : (length < signal.length ? 2 : 1) / signal.length;

      errors.push(
        sumAt(output, 2, 1)[0] / length - kept * sumAt(signal, 2 * signal.length, length)[0],
      );
    }

    return judgeErrors(
      errors.map((error) => relative(error, fullScale)),
      contract,
      "interpolation",
    );
  },

  describe: ({ signal, length }) => `${plural(signal.length, "sample")} resampled to ${length}`,

  plot: ({ signal, length }, { output }) => ({
    title: `${plural(signal.length, "sample")} resampled to ${length}`,
    panels: [
      panel(
        "Sample of the signal",
        "Value",
        indexed("signal", signal),
        indexed("output", output, { step: signal.length / length }),
      ),
    ],
  }),
});
