// Writes a model and its chains into the kernel's memory, in the order of kernel.c's structures.
import { addAt, at } from "../../../vectors.js";
import type { Qubo, Values } from "../qubo.js";

export interface Schedule {
  sweeps: number;
  restarts: number;
}

const TILE = 32;
const CACHE_LINE = 64;
const PAGE_BYTES = 65_536;
/** From this share of all pairs, whole rows of vectors are faster than lists of neighbours. */
const DENSE = 0.1;
/** A field stays within ± this many of its units, which leaves room to double and round it. */
const FIELD_RANGE = 2 ** 29;
/** Beside the largest weight. It keeps a unit within what a 32-bit float can hold. */
const LEAST_REACH = 2 ** -90;
const VISITS_PER_TICK = 2 ** 18;

/** Places in a Chain, in 32-bit words. */
const CHAIN = {
  energy: 4,
  restart: 6,
  restartsDone: 7,
  sweepsDone: 8,
  arrays: 9,
  length: 12 + TILE,
};

/** The model over spins, with weights of at most about 1. */
function spinModelOf({ size, terms }: Qubo, [low, high]: Values) {
  let heaviest = Number.MIN_VALUE;
  for (const term of terms) heaviest = Math.max(heaviest, Math.abs(term[2]));

  // A power of two keeps whole weights exact, and so ties stay ties.
  const scale = 2 ** Math.floor(Math.log2(heaviest) - 1e-9) || heaviest;
  const [middle, half] = [(high + low) / 2, (high - low) / 2];
  const biases = new Float64Array(size);
  const reaches = new Float64Array(size);
  const starts = new Int32Array(size + 1);

  function meet(variable: number, weight: number): void {
    addAt(biases, variable, weight * middle);
    addAt(reaches, variable, Math.abs(weight * half));
    starts[variable + 1] = (starts[variable + 1] ?? 0) + 1;
  }

  for (const term of terms) {
    const weight = term[2] / scale;

    if (term[0] === term[1]) {
      addAt(biases, term[0], weight);
    } else {
      meet(term[0], weight);
      meet(term[1], weight);
    }
  }

  for (let i = 0; i < size; i++) {
    addAt(reaches, i, Math.abs(at(biases, i)));
    starts[i + 1] = (starts[i + 1] ?? 0) + (starts[i] ?? 0);
  }

  return { biases, reaches, starts, couplingOf: (weight: number) => (weight / scale) * half };
}

export function writeModel(
  qubo: Qubo,
  values: Values,
  { sweeps, restarts }: Schedule,
  { seed, threads }: { seed: number; threads: number },
) {
  const { size, terms } = qubo;
  const { biases, reaches, starts, couplingOf } = spinModelOf(qubo, values);
  const padded = Math.ceil(size / TILE) * TILE;
  const links = at(starts, size);
  const dense = size > TILE && links >= DENSE * size * size;

  // Nothing lies at 0, which is C's null.
  let end = CACHE_LINE;

  function reserve(words: number): number {
    const start = end;
    end += Math.ceil((4 * words) / CACHE_LINE) * CACHE_LINE;

    return start;
  }

  const place = {
    rows: dense ? reserve(size * padded) : 0,
    starts: reserve(size + 1),
    links: dense ? 0 : reserve(2 * links),
    biases: reserve(size),
    fields: reserve(padded),
    gains: reserve(padded),
    temperatures: reserve(sweeps),
  };
  const header = [
    ...[size, padded, ...Object.values(place)],
    ...[sweeps, restarts, seed, Math.ceil(VISITS_PER_TICK / padded), 0],
  ];
  const address = reserve(header.length);
  const chains = Array.from({ length: threads }, () => ({
    address: reserve(CHAIN.length),
    best: reserve(padded),
    scratch: [reserve(padded), reserve(padded)],
  }));

  const pages = Math.ceil(end / PAGE_BYTES);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  const ints = (start: number, length: number) => new Int32Array(memory.buffer, start, length);
  const floats = (start: number, length: number) => new Float32Array(memory.buffer, start, length);

  ints(address, header.length).set(header);
  ints(place.starts, size + 1).set(starts);

  const perUnit = reaches.map(
    (reach) => FIELD_RANGE / 2 ** Math.ceil(Math.log2(Math.max(reach, LEAST_REACH))),
  );
  // The padding is stiff, so that it never flips.
  const fields = ints(place.fields, padded).fill(1);
  const gains = floats(place.gains, padded).fill(Number.POSITIVE_INFINITY);

  fields.set(biases.map((bias, i) => Math.round(bias * at(perUnit, i))));
  gains.set(perUnit.map((count) => 2 / count));
  ints(place.biases, size).set(fields.subarray(0, size));

  const changes = dense ? ints(place.rows, size * padded) : ints(place.links, 2 * links);
  const next = starts.slice();

  function link(from: number, to: number, coupling: number): void {
    const units = Math.floor(coupling * Number(perUnit[to]) + 0.5);
    fields[to] = (fields[to] ?? 0) - units;

    if (dense) {
      changes[from * padded + to] = (changes[from * padded + to] ?? 0) + 2 * units;
    } else {
      const index = next[from] ?? 0;
      next[from] = index + 1;
      changes[2 * index] = to;
      changes[2 * index + 1] = 2 * units;
    }
  }

  for (const term of terms) {
    if (term[0] === term[1]) continue;

    const coupling = couplingOf(term[2]);
    link(term[0], term[1], coupling);
    link(term[1], term[0], coupling);
  }

  return {
    memory,
    address,
    /** Half the most that each variable's flip can change the energy by. */
    reaches,
    temperatures: floats(place.temperatures, sweeps),
    chains: chains.map(({ address, best, scratch }) => {
      const words = ints(address, CHAIN.length);
      words.set([best, ...scratch], CHAIN.arrays);

      return {
        address,
        sweepsDone: () => at(words, CHAIN.restartsDone) * sweeps + at(words, CHAIN.sweepsDone),
        best: () => ({
          energy: at(new Float64Array(memory.buffer, address + 4 * CHAIN.energy, 1), 0),
          restart: at(words, CHAIN.restart),
          x: Array.from(floats(best, size), (gain) => values[gain > 0 ? 0 : 1]),
        }),
      };
    }),
  };
}
