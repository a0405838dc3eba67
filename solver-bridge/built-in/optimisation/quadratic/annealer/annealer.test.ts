import { expect, test } from "vitest";
import { chance, times } from "../../../../../testing/solver.js";
import { BITS, energyOf, merged, SPINS, termsOf } from "../qubo.js";
import { anneal } from "./index.js";

const random = chance(1);
const SCHEDULE = { sweeps: 100, restarts: 4 };

const dense = { size: 101, terms: termsOf(random.matrix(101, 101)) };
const sparse = {
  size: 503,
  terms: merged(
    times(1500, () => [random.int(0, 502), random.int(0, 502), random.int(0, 1) || -1]),
  ),
};

test.each([
  ["dense", dense],
  ["sparse", sparse],
])("a %s model's answer depends on the seed, and not on the threads", async (_, model) => {
  // Long enough for the other threads to start and take their share.
  const schedule = { sweeps: 40, restarts: 2000 };
  const answer = await anneal(model, SPINS, schedule, { seed: 7, threads: 1 });
  const short = (seed) => anneal(model, SPINS, { sweeps: 1, restarts: 1 }, { seed });

  expect(await anneal(model, SPINS, schedule, { seed: 7, threads: 3 })).toEqual(answer);
  expect(await short(1)).not.toEqual(await short(2));
});

test.each([
  ["dense bits", dense, BITS],
  ["dense spins", dense, SPINS],
  ["sparse bits", sparse, BITS],
  ["sparse spins", sparse, SPINS],
])("no single flip improves an answer in %s", async (_, { size, terms }, [low, high]) => {
  const x = await anneal({ size, terms }, [low, high], SCHEDULE, { seed: 1 });
  const flipped = x.map((value, i) => energyOf(terms, x.with(i, low + high - value)));

  expect(Math.min(...flipped)).toBeGreaterThanOrEqual(energyOf(terms, x));
});

test.each([1e-300, 1, 1e300])("a planted state is found among weights of %d", async (scale) => {
  const planted = times(sparse.size, () => random.int(0, 1) || -1);
  const terms = sparse.terms.map(([i, j]) => [
    i,
    j,
    -scale * planted[i] * (i === j ? 1 : planted[j]),
  ]);
  const x = await anneal({ ...sparse, terms }, SPINS, { sweeps: 300, restarts: 16 }, { seed: 1 });

  expect(energyOf(terms, x)).toBe(energyOf(terms, planted));
});

test("a heavy weight does not drown the light ones of other variables", async () => {
  const terms = [[0, 0, -1e15], ...times(99, (i) => [i + 1, i + 1, i % 2 ? 1e-6 : -1e-6])];

  expect(await anneal({ size: 100, terms }, BITS, SCHEDULE, { seed: 1 })).toEqual([
    1,
    ...times(99, (i) => 1 - (i % 2)),
  ]);
});

test("a model without terms has an answer", async () => {
  expect(await anneal({ size: 40, terms: [] }, BITS, SCHEDULE, { seed: 1 })).toHaveLength(40);
});

test("it says how many sweeps are done", async () => {
  const messages = [];
  await anneal(sparse, BITS, SCHEDULE, { seed: 1, progress: (message) => messages.push(message) });

  expect(messages).toContain("300 of 400 sweeps");
});
