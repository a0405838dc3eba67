/** Each phasor is the product of two that were computed directly, one from a table of this size. */
const BLOCK = 256;

/** exp(2πi·(first + k·step)/period) for each k below `count`, as cosine and sine by turns. With whole arguments, no phase is rounded. */
export function phasors(count: number, period: number, step: number, first = 0): Float64Array {
  const angleOf = (ticks: number): number => (2 * Math.PI * (ticks % period)) / period;
  const size = Math.min(count, BLOCK);
  const near = new Float64Array(2 * size);
  const all = new Float64Array(2 * count);

  for (let k = 0; k < size; k++) {
    near[2 * k] = Math.cos(angleOf(k * step));
    near[2 * k + 1] = Math.sin(angleOf(k * step));
  }

  for (let start = 0; start < count; start += BLOCK) {
    const angle = angleOf(first + start * step);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const end = 2 * Math.min(BLOCK, count - start);

    for (let k = 0; k < end; k += 2) {
      all[2 * start + k] = cos * (near[k] ?? 0) - sin * (near[k + 1] ?? 0);
      all[2 * start + k + 1] = sin * (near[k] ?? 0) + cos * (near[k + 1] ?? 0);
    }
  }

  return all;
}

/** Σ values[k]·exp(2πi·k·step/period), as its real and imaginary parts. */
export function sumAt(values: number[], period: number, step: number): [number, number] {
  const near = phasors(Math.min(values.length, BLOCK), period, step);
  const far = phasors(Math.ceil(values.length / BLOCK), period, (step * BLOCK) % period);
  let [re, im] = [0, 0];

  for (let start = 0, block = 0; start < values.length; start += BLOCK, block += 2) {
    const end = Math.min(BLOCK, values.length - start);
    let partRe = 0;
    let partIm = 0;

    for (let k = 0; k < end; k++) {
      partRe += (values[start + k] ?? 0) * (near[2 * k] ?? 0);
      partIm += (values[start + k] ?? 0) * (near[2 * k + 1] ?? 0);
    }

    re += partRe * (far[block] ?? 0) - partIm * (far[block + 1] ?? 0);
    im += partRe * (far[block + 1] ?? 0) + partIm * (far[block] ?? 0);
  }

  return [re, im];
}
