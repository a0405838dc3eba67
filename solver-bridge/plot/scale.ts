import type { PlotAxis } from "../../plugins/sdk/index.js";

const TICKS = 6;

export interface Scale {
  /** From 0 at the axis's start to 1 at its end, or NaN for a value that has no place on it. */
  place(value: number): number;
  ticks: number[];
}

/** The round step nearest to a span's share: 1, 2 or 5 times a power of ten. */
function stepOf(span: number): number {
  const power = 10 ** Math.floor(Math.log10(span / TICKS));

  return power * ([1, 2, 5].find((factor) => factor * power * TICKS * 1.4 >= span) ?? 10);
}

/** An axis that holds all the values, with `margin` of its length to spare at each end. */
export function scaleOf(
  { logarithmic }: PlotAxis,
  lists: ArrayLike<number>[],
  margin: number,
): Scale {
  const position = logarithmic ? Math.log10 : (value: number) => value;
  let [low, high] = [Infinity, -Infinity];

  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const at = position(list[i] ?? Number.NaN);
      if (!Number.isFinite(at)) continue;

      low = Math.min(low, at);
      high = Math.max(high, at);
    }
  }

  if (low > high) [low, high] = [0, 1];

  const isFlat = high - low <= 1e-9 * Math.abs(high) + 1e-300;
  const spare = isFlat ? Math.abs(high) / 10 || 1 : margin * (high - low);
  const [start, span] = [low - spare, high - low + 2 * spare];
  const step = logarithmic && span >= 2 ? Math.ceil(stepOf(span)) : stepOf(span);
  const first = Math.ceil(start / step);
  const marks = Array.from({ length: 2 * TICKS }, (_, i) => (first + i) * step);

  return {
    place(value) {
      const share = (position(value) - start) / span;

      return Number.isFinite(share) ? share : Number.NaN;
    },
    ticks: marks
      .filter((mark) => mark <= start + span * (1 + 1e-9))
      .map((mark) => Number(logarithmic ? (10 ** mark).toPrecision(3) : mark.toPrecision(12))),
  };
}
