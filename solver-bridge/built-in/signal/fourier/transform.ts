// The discrete Fourier transform of any length, which the libraries for JavaScript offer only for
// powers of two. A complex list holds real and imaginary parts by turns.
import { passFor } from "./passes.js";
import { phasors } from "./phasors.js";

const RADICES = [4, 2, 5, 3, 7, 11, 13, 17, 19, 23, 29, 31];

/** Prepared for one length. It may overwrite its input, and its next call its output. */
type Transform = (values: Float64Array) => Float64Array;

function radicesOf(length: number): number[] | undefined {
  const radices = [];
  let rest = length;

  for (const radix of RADICES) {
    for (; rest % radix === 0; rest /= radix) radices.push(radix);
  }

  return rest === 1 ? radices : undefined;
}

/** The least even length from this one on whose only factors are 2 and 5. */
export function quickLength(least: number): number {
  let best = Infinity;

  for (let fives = 1; fives <= least; fives *= 5) {
    best = Math.min(best, fives * 2 ** Math.max(1, Math.ceil(Math.log2(least / fives))));
  }

  return best;
}

function byPasses(length: number, radices: number[]): Transform {
  const roots = phasors(length, length, -1);
  const spare: Float64Array = new Float64Array(2 * length);

  return (values) => {
    let [from, to, stride] = [values, spare, 1];

    for (const radix of radices) {
      passFor(radix)(from, to, roots, stride, radix);
      [from, to, stride] = [to, from, stride * radix];
    }

    return from;
  };
}

/** Sets `to[k]` to `a[k]·b[k]`, with `a` conjugated if `sign` is −1. */
export function multiply(
  to: Float64Array,
  a: Float64Array,
  b: Float64Array,
  sign = 1,
): Float64Array {
  for (let k = 0; k < b.length; k += 2) {
    const re = a[k] ?? 0;
    const im = sign * (a[k + 1] ?? 0);
    const cos = b[k] ?? 0;
    const sin = b[k + 1] ?? 0;

    to[k] = re * cos - im * sin;
    to[k + 1] = re * sin + im * cos;
  }

  return to;
}

/** Bluestein's: with a chirp, the transform is a convolution, and that can be padded. */
function byChirp(length: number): Transform {
  const padded = quickLength(2 * length - 1);
  const inner = transformOf(padded);
  const turns = phasors(length, 2 * length, -1);
  const [chirp, work] = [new Float64Array(2 * length), new Float64Array(2 * padded)];

  for (let k = 0, square = 0; k < length; square = (square + 2 * k++ + 1) % (2 * length)) {
    const sign = square < length ? 1 : -1;
    const at = 2 * (square % length);
    const mirror = 2 * ((padded - k) % padded);

    work[2 * k] = work[mirror] = chirp[2 * k] = sign * (turns[at] ?? 0);
    work[2 * k + 1] = work[mirror + 1] = chirp[2 * k + 1] = sign * (turns[at + 1] ?? 0);
  }

  const kernel = inner(work).slice();
  for (let k = 0; k < kernel.length; k++) kernel[k] = (kernel[k] ?? 0) / padded;

  // The inverse transform is the forward one between two conjugations.
  return (values) => {
    const spectrum = inner(multiply(work.fill(0, 2 * length), values, chirp));

    return multiply(values, inner(multiply(work, spectrum, kernel, -1)), chirp, -1);
  };
}

function transformOf(length: number): Transform {
  const radices = radicesOf(length);

  return radices ? byPasses(length, radices) : byChirp(length);
}

/** The bins from 0 to half the length, of a real signal that is padded with zeros to that length. */
export function realTransformOf(length: number): (signal: ArrayLike<number>) => Float64Array {
  const half = length >> 1;

  if (length % 2 === 1) {
    const transform = transformOf(length);

    return (signal) => {
      const values = new Float64Array(2 * length);
      for (let n = 0; n < signal.length; n++) values[2 * n] = signal[n] ?? 0;

      return transform(values)
        .slice(0, 2 * half + 2)
        .fill(0, 1, 2);
    };
  }

  // The even and the odd samples go as the two parts of one signal of half the length.
  const transform = transformOf(half);
  const turns = phasors((half >> 1) + 1, length, -1);

  return (signal) => {
    const bins = new Float64Array(length + 2);
    bins.set(signal);

    const packed = transform(bins.subarray(0, length));

    for (let k = 0; k <= half; k += 2) {
      const mirror = k === 0 ? 0 : length - k;
      const evenRe = ((packed[k] ?? 0) + (packed[mirror] ?? 0)) / 2;
      const evenIm = ((packed[k + 1] ?? 0) - (packed[mirror + 1] ?? 0)) / 2;
      const oddRe = ((packed[k + 1] ?? 0) + (packed[mirror + 1] ?? 0)) / 2;
      const oddIm = ((packed[mirror] ?? 0) - (packed[k] ?? 0)) / 2;
      const re = oddRe * (turns[k] ?? 0) - oddIm * (turns[k + 1] ?? 0);
      const im = oddRe * (turns[k + 1] ?? 0) + oddIm * (turns[k] ?? 0);

      bins[k] = evenRe + re;
      bins[k + 1] = evenIm + im;
      bins[length - k] = evenRe - re;
      bins[length - k + 1] = im - evenIm;
    }

    return bins;
  };
}

/** The real signal of this length that has these bins, and 0 in any that are missing. */
export function inverseOf(bins: Float64Array, length: number): Float64Array {
  // Hartley's transform, the real part less the imaginary, is real and its own inverse.
  function hartley(spectrum: Float64Array): Float64Array {
    const values = new Float64Array(length);

    for (let k = 0; 2 * k < spectrum.length && 2 * k <= length; k++) {
      const im = k === 0 || 2 * k === length ? 0 : (spectrum[2 * k + 1] ?? 0);

      values[k] = (spectrum[2 * k] ?? 0) - im;
      if (k > 0) values[length - k] = (spectrum[2 * k] ?? 0) + im;
    }

    return values;
  }

  const signal = hartley(realTransformOf(length)(hartley(bins)));
  for (let n = 0; n < length; n++) signal[n] = (signal[n] ?? 0) / length;

  return signal;
}
