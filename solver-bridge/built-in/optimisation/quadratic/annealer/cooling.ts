import { largest } from "../../../vectors.js";

/** Of the variables in one sweep, the share that go uphill where order sets in, and where it ends. */
const WARM = 0.1;
const COOL = 0.004;
/** The shares of the sweeps that are spent above and below those two. */
const MELTING = 0.04;
const FREEZING = 0.06;
const PILOT_STEP = 0.85;
const MAX_PILOT_STEPS = 200;
/** A small model is swept until this many variables have been seen, so that a share means something. */
const PILOT_VISITS = 500;

/**
 * A temperature for each sweep. One quick run finds the range in which this model takes its shape,
 * whatever the scale of its weights, and most sweeps are spent there.
 */
export function cooling(
  reaches: Float64Array,
  sweeps: number,
  uphillFlipsAt: (temperature: number) => number,
): Float32Array {
  const moving = reaches.filter((reach) => reach > 0);
  if (moving.length === 0) return new Float32Array(sweeps);

  const repeats = Math.ceil(PILOT_VISITS / moving.length);
  const hot = largest(moving);
  const slightest = moving.reduce((least, reach) => Math.min(least, reach));
  let [warm, cool] = [hot, hot];

  for (let step = 0, temperature = hot; step < MAX_PILOT_STEPS; step++) {
    let flips = 0;
    for (let repeat = 0; repeat < repeats; repeat++) flips += uphillFlipsAt(temperature);

    const share = flips / (repeats * moving.length);
    if (share >= WARM) warm = temperature;
    if (share >= COOL) cool = temperature * PILOT_STEP;
    if (share < COOL && temperature < slightest / 8) break;

    temperature *= PILOT_STEP;
  }

  const between = (from: number, to: number, way: number): number => from * (to / from) ** way;

  return Float32Array.from({ length: sweeps }, (_, sweep) => {
    const way = (sweep + 0.5) / sweeps;
    if (way < MELTING) return between(hot, warm, Math.sqrt(way / MELTING));
    if (way > 1 - FREEZING) return between(cool / 4, cool, (1 - way) / FREEZING);

    return warm + (cool - warm) * ((way - MELTING) / (1 - MELTING - FREEZING));
  });
}
