// Which frequencies a filter is to pass, as SciPy's designs take them.
import * as z from "zod";
import { demandLength, invalid, vector } from "../fields.js";

export const bandFields = () => ({
  type: z.enum(["lowpass", "highpass", "bandpass", "bandstop"]).default("lowpass"),
  cutoff: z
    .union([z.number().transform((value) => [value]), vector(2)])
    .describe("A frequency, or for a band its two edges"),
  sampleRate: z
    .number()
    .positive()
    .default(2)
    .describe("With the default, 1 is half the sample rate"),
});

export type Band = z.output<z.ZodObject<ReturnType<typeof bandFields>>>;

export function demandBand({ type, cutoff, sampleRate }: Band): void {
  const [low = 0, high = Infinity] = cutoff;

  demandLength("cutoff", cutoff, type.startsWith("band") ? 2 : 1);
  if (cutoff.some((each) => each <= 0 || each >= sampleRate / 2)) {
    invalid("cutoff", `must be above 0 and below half the sample rate, ${sampleRate / 2}`);
  }

  if (low >= high) invalid("cutoff", "must name the lower edge first");
}

/** In radians a sample. */
export const anglesOf = ({ cutoff, sampleRate }: Band): number[] =>
  cutoff.map((each) => 2 * Math.PI * (each / sampleRate));
