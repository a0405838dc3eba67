import { at, largest, range, sum } from "../../vectors.js";

/** Pairs of jobs that the search for exchanges may look at, so that it always ends at one place. */
const MAX_PAIRS = 3e7;
const ROUNDING = 1e-12;

/** The jobs of each machine in a shortest schedule, by trying each set for each machine. */
export function shortest(durations: number[], machines: number): number[][] {
  const jobsIn = (set: number) => range(durations.length).filter((job) => set & (1 << job));
  const loads = Float64Array.from(range(1 << durations.length), (set) =>
    sum(jobsIn(set).map((job) => at(durations, job))),
  );

  let spans = loads;
  const shares: Int32Array[] = [];

  for (let machine = 1; machine < Math.min(machines, durations.length); machine++) {
    const [before, share] = [spans, new Int32Array(loads.length)];

    spans = before.map((alone, set) => {
      let least = alone;

      for (let part = set; part > 0; part = (part - 1) & set) {
        const span = Math.max(Number(loads[part]), Number(before[set ^ part]));
        if (span >= least) continue;

        least = span;
        share[set] = part;
      }

      return least;
    });
    shares.unshift(share);
  }

  let left = loads.length - 1;

  return [...shares, undefined].map((share) => {
    const part = share ? at(share, left) : left;
    left ^= part;

    return jobsIn(part);
  });
}

interface Machine {
  jobs: number[];
  load: number;
}

/** Moves or swaps the job that best evens two machines out. False if none helps. */
function exchange(durations: number[], full: Machine, other: Machine): boolean {
  const gap = full.load - other.load;
  let best = { miss: gap - ROUNDING * full.load, give: -1, take: -1, moved: 0 };

  for (const [give, job] of full.jobs.entries()) {
    for (let take = -1; take < other.jobs.length; take++) {
      const moved = at(durations, job) - (take < 0 ? 0 : at(durations, at(other.jobs, take)));
      const miss = Math.abs(gap - 2 * moved);
      if (miss < best.miss) best = { miss, give, take, moved };
    }
  }

  if (best.give < 0) return false;

  const taken = best.take < 0 ? [] : other.jobs.splice(best.take, 1);
  other.jobs.push(...full.jobs.splice(best.give, 1, ...taken));
  full.load -= best.moved;
  other.load += best.moved;

  return true;
}

/** The longest job first, each to the idlest machine; then exchanges with the busiest. */
export function balanced(durations: number[], count: number): number[][] {
  const machines = range(count).map((): Machine => ({ jobs: [], load: 0 }));
  const longest = largest(durations);

  for (const job of range(durations.length).sort((a, b) => at(durations, b) - at(durations, a))) {
    const idlest = machines.reduce((least, each) => (each.load < least.load ? each : least));

    idlest.jobs.push(job);
    idlest.load += at(durations, job);
  }

  for (let budget = MAX_PAIRS, moved = true; moved; ) {
    const full = machines.sort((a, b) => a.load - b.load).at(-1);
    if (!full || full.load <= longest) break;

    budget -= count;
    moved = machines.some((other) => {
      budget -= full.jobs.length * (other.jobs.length + 1);

      return budget > 0 && other !== full && exchange(durations, full, other);
    });
  }

  return machines.map(({ jobs }) => jobs);
}
