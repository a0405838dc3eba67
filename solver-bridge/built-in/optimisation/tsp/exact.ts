import { at, range } from "../../vectors.js";
import type { Cities } from "./cities.js";

/** A shortest tour, by Held and Karp: the best way home from each city, through each set of others. */
export function shortestTour({ size, distance }: Cities): number[] {
  const others = size - 1;
  const home = new Float64Array(size << others);
  const onward = new Int8Array(home.length);

  for (let left = 0; left < 1 << others; left++) {
    for (let from = 0; from < size; from++) {
      if (from > 0 && left & (1 << (from - 1))) continue;

      let least = left === 0 ? distance(from, 0) : Number.POSITIVE_INFINITY;

      for (let to = 1; to < size; to++) {
        const rest = left ^ (1 << (to - 1));
        if (rest > left) continue;

        const length = distance(from, to) + at(home, rest * size + to);
        if (length >= least) continue;

        least = length;
        onward[left * size + from] = to;
      }

      home[left * size + from] = least;
    }
  }

  let [left, city] = [(1 << others) - 1, 0];

  return range(size).map((step) => {
    if (step === 0) return 0;

    city = at(onward, left * size + city);
    left ^= 1 << (city - 1);

    return city;
  });
}
