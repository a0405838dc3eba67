// The annealer beside dwave-samplers' simulated annealing: the time to reach the same energy.
//
// Each side makes the same number of runs and keeps its best, for several seeds. The peer runs with
// its defaults (1,000 sweeps, one thread). Ours gets more sweeps until the mean of its best energies
// is as low. Each is timed from a model in memory to its answer. A word as argument picks problems.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { solvers } from "#solver-thread";
import { inScratchFolder, range, report } from "./timing.js";

const RUNS = 4;
/** Seeds × (variables + terms), so that a small problem, whose energies scatter most, gets many. */
const EFFORT = 400_000;
const SWEEPS = [100, 150, 200, 300, 450, 700, 1000, 1500, 2000, 3000, 4500, 7000, 10_000];
const TARGET = 0.5;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const ising = solvers.find(({ name }) => name === "ising");

const generator = xoroshiro128plus(20);
const uniform = () => uniformFloat32(generator);
const sign = () => (uniform() < 0.5 ? -1 : 1);
const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());

const dense = (size, weight) => ({
  matrix: range(0, size).map((i) => range(0, size).map((j) => (j > i ? weight() : 0))),
});

const edges = (size, degree) =>
  range(0, (size * degree) / 2).map(() => {
    const from = Math.floor(uniform() * size);

    return [from, (from + 1 + Math.floor(uniform() * (size - 1))) % size];
  });

const sparse = (size, degree, weight) => ({
  size,
  terms: edges(size, degree).map((edge) => [...edge, weight()]),
});

const lattice = (side) => ({
  terms: range(0, side ** 3).flatMap((i) =>
    [1, side, side ** 2].map((step) => {
      const wraps = Math.floor(i / step) % side === side - 1;

      return [i, i + step - (wraps ? side * step : 0), normal()];
    }),
  ),
});

/** −Σx + 2·Σxᵢxⱼ over the edges, in spins. */
const independentSet = (size, degree) => ({
  fields: range(0, size).map(() => -0.5),
  terms: edges(size, degree).flatMap(([i, j]) => [
    [i, j, 0.5],
    [i, i, 0.5],
    [j, j, 0.5],
  ]),
});

const PROBLEMS = {
  "dense, 1,000, normal": () => dense(1000, normal),
  "dense, 2,000, ±1": () => dense(2000, sign),
  "sparse, 1,000, max-cut, degree 20": () => sparse(1000, 20, () => 1),
  "sparse, 4,913, cubic lattice": () => lattice(17),
  "sparse, 5,000, independent set": () => independentSet(5000, 10),
  "sparse, 10,000, ±1, degree 6": () => sparse(10_000, 6, sign),
  "sparse, 10,000, normal, degree 200": () => sparse(10_000, 200, normal),
};

const seedsFor = ({ size, terms }) => Math.max(3, Math.round(EFFORT / (size + terms.length)));

const mean = (runs) =>
  Object.fromEntries(
    Object.keys(runs[0]).map((key) => [
      key,
      runs.reduce((sum, run) => sum + run[key], 0) / runs.length,
    ]),
  );

function runPeer(python, problem, folder) {
  const { size, terms } = problem;
  const file = join(folder, "terms");
  writeFileSync(file, Float64Array.from(terms.flat()));

  const args = ["-B", here("annealer.py"), file, size, RUNS, seedsFor(problem)];

  return mean(JSON.parse(execFileSync(python, args, { env: { OPENBLAS_NUM_THREADS: "1" } })));
}

async function runOurs(problem) {
  const runs = [];

  for (const seed of range(1, seedsFor(problem))) {
    const [start, usage] = [performance.now(), process.cpuUsage()];
    const { result } = await ising.solve(problem, { seed, progress() {} });
    const [wallMs, { user, system }] = [performance.now() - start, process.cpuUsage(usage)];

    const { verdict, detail } = ising.verify(problem, result, { kind: "heuristic" });
    if (verdict !== "verified") throw new Error(detail);

    runs.push({ energy: result.energy, wallMs, cpuMs: (user + system) / 1000 });
  }

  return mean(runs);
}

await inScratchFolder(async (folder) => {
  const python = execFileSync(process.execPath, [here("../scripts/oracles.js")]).toString();
  const threads = Math.min(RUNS, availableParallelism());

  console.log(`Ours, on up to ${threads} threads, over dwave-samplers, on 1. CPU time is of all.`);

  for (const [name, make] of Object.entries(PROBLEMS)) {
    const input = make();
    if (!name.includes(process.argv[2] ?? "")) continue;

    const problem = ising.input().parse({ ...input, restarts: RUNS });
    const peer = runPeer(python, problem, folder);
    let ours;

    for (const sweeps of SWEEPS) {
      ours = { sweeps, ...(await runOurs({ ...problem, sweeps })) };
      if (ours.energy <= peer.energy) break;
    }

    const energies = [ours, peer].map(({ energy }) => energy.toFixed(1)).join(" against ");
    console.log(`\n${name}: energy ${energies}, in ${ours.sweeps} sweeps`);

    if (ours.energy > peer.energy) {
      console.log("  MISSES the peer's energy");
    } else {
      report("  wall time", { a: ours.wallMs, b: peer.wallMs }, TARGET);
      report("  CPU time", { a: ours.cpuMs, b: peer.cpuMs }, TARGET);
    }
  }
});
