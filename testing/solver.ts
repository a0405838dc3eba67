import { expect } from "vitest";
import { solvers } from "../solver-bridge/built-in/index.js";
import { seeded } from "../solver-bridge/built-in/random.js";
import { directSteps } from "../solver-bridge/steps.js";

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
export const total = (values) => values.reduce((sum, value) => sum + value, 0);

export function chance(seed) {
  const random = seeded(seed);
  const real = (low = -1, high = 1) => low + (high - low) * random();
  const int = (low, high) => Math.floor(real(low, high + 1));
  const vector = (length) => times(length, () => real());
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

  return {
    real,
    int,
    normal,
    vector,
    matrix: (rows, columns) => times(rows, () => vector(columns)),
  };
}

/** Four problems of each kind, under labels that name the kind and the seed. */
export const seededProblems = (kinds) =>
  Object.fromEntries(
    Object.entries(kinds).flatMap(([kind, make]) =>
      times(4, (seed) => [`${kind}, seed ${seed}`, make(chance(seed))]),
    ),
  );

/** A built-in solver's steps in this process, without a store. `judge` takes any answer. */
export async function pose(name, input) {
  const solver = solvers.find((each) => each.name === name);
  const steps = directSteps(solver, new AbortController().signal);
  const posed = await steps.pose({ input });

  return {
    contract: posed.contract,
    solve: (seed = 1) => steps.solve(posed, seed),
    judge: async (answer) => (await steps.judge(posed, answer)).check,
  };
}

export async function solve(name, input, seed) {
  const problem = await pose(name, input);
  const answer = await problem.solve(seed);

  return { ...answer, ...(await problem.judge(answer)), contract: problem.contract };
}

/** The least xᵀQx, by visiting every x in Gray code order. */
export function leastEnergy(matrix) {
  const size = matrix.length;
  const pairs = matrix.map((row, i) =>
    Float64Array.from(row, (value, j) => (i === j ? 0 : value + matrix[j][i])),
  );
  const gains = Float64Array.from(matrix, (row, i) => row[i]);
  let [bits, energy, least] = [0, 0, 0];

  for (let step = 1; step < 1 << size; step++) {
    const i = 31 - Math.clz32(step & -step);
    const sign = (bits >> i) & 1 ? -1 : 1;
    const row = pairs[i];

    bits ^= 1 << i;
    energy += sign * gains[i];
    least = Math.min(least, energy);
    for (let j = 0; j < size; j++) gains[j] += sign * row[j];
  }

  return least;
}

/** Of this many seeded QUBOs of 20 variables, the number whose optimum the annealer finds. */
export async function optimaAnnealed(count) {
  let found = 0;

  for (const random of times(count, chance)) {
    const matrix = random.matrix(20, 20);
    const { result, verdict, contract } = await solve("qubo", { matrix, method: "anneal" });

    expect([verdict, contract.kind]).toEqual(["verified", "heuristic"]);
    if (Math.abs(result.energy - leastEnergy(matrix)) < 1e-6) found += 1;
  }

  return found;
}
