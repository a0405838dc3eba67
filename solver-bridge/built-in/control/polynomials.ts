// Coefficients run from the highest power down, as in SciPy and python-control.
import { at, largest, range, sum } from "../vectors.js";
import type { Complex } from "./matrices.js";

export function product(a: number[], b: number[]): number[] {
  return range(a.length + b.length - 1).map((k) =>
    sum(a.map((value, i) => value * (b[k - i] ?? 0))),
  );
}

export const padded = (a: number[], length: number): number[] => [
  ...range(length - a.length).map(() => 0),
  ...a,
];

/** a + factor·b. What is left of two terms that cancel is 0, and not their rounding. */
export function combined(a: number[], factor: number, b: number[]): number[] {
  const length = Math.max(a.length, b.length);
  const other = padded(b, length);

  return padded(a, length).map((value, i) => {
    const total = value + factor * at(other, i);

    return Math.abs(total) <= 8 * Number.EPSILON * Math.abs(value) ? 0 : total;
  });
}

export const valueAt = (a: number[], x: number): number =>
  a.reduce((total, each) => total * x + each, 0);

/** At i·frequency. */
export function valueOnAxis(a: number[], frequency: number): Complex {
  let [re, im] = [0, 0];

  for (const each of a) {
    const turned = re * frequency;
    re = each - im * frequency;
    im = turned;
  }

  return { re, im };
}

/** The real polynomial with these roots, among which each complex one has its conjugate. */
export function withRoots(roots: Complex[]): number[] {
  return roots
    .filter(({ im }) => im >= 0)
    .map(({ re, im }) => (im === 0 ? [1, -re] : [1, -2 * re, re * re + im * im]))
    .reduce(product, [1]);
}

/** Every root but 0 has a size strictly between these (Fujiwara). Undefined if there is none. */
export function rootRange(a: number[]): [number, number] | undefined {
  const inner = a.slice(a.findIndex(Boolean), a.findLastIndex(Boolean) + 1);
  const reach = ([lead = 1, ...rest]: number[]): number =>
    4 * largest(rest.map((value, k) => Math.abs(value / lead) ** (1 / (k + 1))));

  return inner.length > 1 ? [1 / reach(inner.toReversed()), reach(inner)] : undefined;
}

/** Where the sign changes above 0, in order. Between two turning points it can change only once. */
export function positiveRoots(a: number[]): number[] {
  const [least, most] = rootRange(a) ?? [];
  if (least === undefined || most === undefined) return [];

  const slope = a.slice(0, -1).map((value, i) => value * (a.length - 1 - i));
  const edges = [least, ...positiveRoots(slope).filter((x) => x > least && x < most), most];

  return edges.slice(1).flatMap((end, i) => {
    let [low, high] = [at(edges, i), end];
    const rising = valueAt(a, high) > 0;
    if (valueAt(a, low) > 0 === rising) return [];

    for (;;) {
      const middle = Math.sqrt(low) * Math.sqrt(high);
      if (!(middle > low && middle < high)) return [middle];

      if (valueAt(a, middle) > 0 === rising) high = middle;
      else low = middle;
    }
  });
}
