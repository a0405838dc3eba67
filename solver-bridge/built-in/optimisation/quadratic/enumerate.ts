import { at } from "../../vectors.js";
import type { Qubo } from "./qubo.js";

/** The best assignment, by trying every one. */
export function enumerate({ size, terms }: Qubo): number[] {
  const weights = new Float64Array(size * size);

  for (const [i, j, weight] of terms) {
    const place = Math.min(i, j) * size + Math.max(i, j);
    weights[place] = at(weights, place) + weight;
  }

  /** Row `count`: what each later variable would add to the first `count` ones. */
  const steps = new Float64Array((size + 1) * size);
  for (let i = 0; i < size; i++) steps[i] = at(weights, i * size + i);

  const ones = new Int32Array(size);
  let best = { energy: 0, ones: new Int32Array(0) };

  // Each energy is a sum of at most `size` steps, so rounding does not build up along the search.
  function extend(count: number, from: number, energy: number): void {
    if (energy < best.energy) best = { energy, ones: ones.slice(0, count) };

    const row = count * size;

    for (let next = from; next < size; next++) {
      for (let j = next + 1; j < size; j++) {
        steps[row + size + j] = at(steps, row + j) + at(weights, next * size + j);
      }

      ones[count] = next;
      extend(count + 1, next + 1, energy + at(steps, row + next));
    }
  }

  extend(0, 0, 0);

  return Array.from({ length: size }, (_, index) => (best.ones.includes(index) ? 1 : 0));
}
