import * as z from "zod";

/** The weights of the cosines that each is a sum of. */
const WINDOWS = {
  hann: [0.5, 0.5],
  hamming: [0.54, 0.46],
  blackman: [0.42, 0.5, 0.08],
  boxcar: [1],
};

export const windowSchema = () => z.enum(["hann", "hamming", "blackman", "boxcar"]);

/** `period` is the length for a spectrum, and one less for a filter, whose window is symmetric. */
export function windowOf(name: keyof typeof WINDOWS, length: number, period: number): Float64Array {
  const [constant = 0, first = 0, second = 0] = WINDOWS[name];

  return new Float64Array(length).map((_, n) => {
    const cos = Math.cos((2 * Math.PI * n) / period);

    return length === 1 ? 1 : constant - first * cos + second * (2 * cos * cos - 1);
  });
}
