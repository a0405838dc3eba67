import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, WRONG_SIZE, within } from "../../checks.js";
import { list } from "../../fields.js";
import { addAt, at, largest, sum } from "../../vectors.js";
import { balanced, shortest } from "./schedule.js";

const EXACT_JOBS = 12;
const ROUNDING = 1e-10;

interface Problem {
  durations: number[];
  machines: number;
}

/** No schedule beats the even share, the longest job, or two jobs that must share a machine. */
function lowerBoundOf({ durations, machines }: Problem): number {
  const sorted = Float64Array.from(durations).sort().reverse();
  const shared = (sorted[machines - 1] ?? 0) + (sorted[machines] ?? 0);

  return Math.max(sum(durations) / machines, at(sorted, 0), shared);
}

/** Fills one machine after another, and keeps for each set of jobs the least that it uses. */
function fitsBelow({ durations, machines }: Problem, limit: number): boolean {
  if (largest(durations) >= limit) return false;

  const filled = new Float64Array(1 << durations.length).fill(Number.POSITIVE_INFINITY, 1);
  const loads = new Float64Array(filled.length);

  for (let set = 1; set < filled.length; set++) {
    for (let job = 0; job < durations.length; job++) {
      const before = set ^ (1 << job);
      if (before > set) continue;

      const joined = at(loads, before) + at(durations, job);
      const count = at(filled, before) + Number(joined >= limit);
      const load = joined >= limit ? at(durations, job) : joined;
      if ((count - at(filled, set) || load - at(loads, set)) >= 0) continue;

      filled[set] = count;
      loads[set] = load;
    }
  }

  return at(filled, filled.length - 1) < machines;
}

export const makespan = defineSolver({
  name: "makespan",
  version: "1",
  summary: "Share jobs between equal machines so that the last ends soonest",
  limit: `100,000 jobs and 1,000 machines; exact up to ${EXACT_JOBS} jobs`,
  verifiedBy: "the loads, and a packing under the makespan if exact",
  contracts: ["exact", "heuristic"],
  csv: { field: "durations", shape: "vector" },
  example: { durations: [3, 3, 2, 2, 2], machines: 2 },
  input: () =>
    closedObject({
      durations: list(z.number().min(0), 100_000),
      machines: z.int().min(1).max(1000),
    }),
  output: () =>
    z.object({
      assignment: z.array(z.int().min(0)).describe("Each job's machine, from 0"),
      makespan: z.number(),
      lowerBound: z.number().describe("No schedule is shorter"),
    }),
  contract: ({ durations }) => ({ kind: durations.length <= EXACT_JOBS ? "exact" : "heuristic" }),
  solve(problem) {
    const { durations, machines } = problem;
    const exact = durations.length <= EXACT_JOBS;
    const shares = (exact ? shortest : balanced)(durations, machines);
    const makespan = largest(shares.map((jobs) => sum(jobs.map((job) => at(durations, job)))));

    const assignment = durations.map(() => 0);
    for (const [machine, jobs] of shares.entries())
      for (const job of jobs) assignment[job] = machine;

    const lowerBound = exact ? makespan : Math.min(makespan, lowerBoundOf(problem));

    return { status: "solved", result: { assignment, makespan, lowerBound } };
  },
  verify(problem, { assignment, makespan, lowerBound }, contract) {
    const { durations, machines } = problem;
    if (assignment.length !== durations.length) return WRONG_SIZE;
    if (largest(assignment) >= machines)
      return refuted("a job is on a machine that does not exist");

    const loads = new Float64Array(machines);
    for (const [job, machine] of assignment.entries()) addAt(loads, machine, at(durations, job));

    const actual = largest(loads);
    const slack = ROUNDING * actual;
    const exact = contract.kind === "exact";

    if (!within(makespan, actual, slack)) {
      return refuted(`the last machine ends at ${brief(actual)}, not ${brief(makespan)}`);
    }

    if (exact && fitsBelow(problem, actual - slack)) return refuted("a shorter schedule exists");

    const floor = exact ? actual : lowerBoundOf(problem);
    if (!(lowerBound <= floor + slack))
      return refuted(`only a lower bound of ${brief(floor)} is shown`);

    return verified(exact ? "no schedule is shorter" : `no schedule beats ${brief(floor)}`);
  },
  describe: ({ durations, machines }, { makespan }) =>
    `makespan ${brief(makespan)} for ${plural(durations.length, "job")} on ${plural(machines, "machine")}`,
});
