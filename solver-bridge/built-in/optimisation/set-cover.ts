import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { brief, refuted, verified, within } from "../checks.js";
import {
  demandAtMost,
  demandLength,
  type Entry,
  label,
  list,
  MAX_VALUES,
  summed,
} from "../fields.js";
import { sum } from "../vectors.js";
import { demandModerate, MAX_SIZE } from "./linear/program.js";
import { boundFields, effortFields, searchContract } from "./linear/search.js";
import { judgeBound } from "./linear/verify.js";
import { choose, chosenField, totalOf } from "./selection.js";

const ROUNDING = 1e-12;

const input = () =>
  closedObject({
    sets: list(list(label(), MAX_SIZE, 0), MAX_SIZE).describe("The names of each set's elements"),
    costs: list(z.number().min(0), MAX_SIZE).optional().describe("Of each set. Default: 1"),
    universe: list(label(), MAX_SIZE).optional().describe("What to cover. Default: every element"),
    ...effortFields(),
  }).transform(({ sets, costs = sets.map(() => 1), universe, ...effort }) => {
    demandAtMost(sum(sets.map(({ length }) => length)), MAX_VALUES, "The sum of the sets' sizes");
    demandLength("costs", costs, sets.length);
    demandModerate("costs", costs);

    const elements = [...new Set(universe ?? sets.flat())];
    demandAtMost(elements.length, MAX_SIZE, "The number of elements");

    return { sets, costs, universe: elements, ...effort };
  });

/** The first element that none of the sets holds, as a sentence names it. */
function missedBy(sets: string[][], universe: string[]): string | undefined {
  const covered = new Set(sets.flat());
  const missed = universe.find((element) => !covered.has(element));

  return missed === undefined ? undefined : JSON.stringify(missed);
}

export const setCover = defineSolver({
  name: "set-cover",
  version: "1",
  summary: "The cheapest sets that together hold every element, by HiGHS",
  limit: "100,000 sets, 100,000 elements and 1,000,000 memberships",
  verifiedBy: "the union; the bound is HiGHS's own",
  contracts: ["tolerance", "heuristic"],
  example: {
    sets: [["auth", "db"], ["db", "ui"], ["ui"], ["auth", "db", "ui"]],
    costs: [2, 2, 1, 4],
  },
  input,
  output: () => z.object({ chosen: chosenField(), cost: z.number(), ...boundFields() }),
  contract: (problem) => searchContract(problem),
  async solve(problem, options) {
    const { sets, costs, universe } = problem;
    const missed = missedBy(sets, universe);
    if (missed) return { status: "infeasible", detail: `no set holds ${missed}` };

    const rowOf = new Map(universe.map((element, row) => [element, row]));
    const members = sets.flatMap((set, column) =>
      [...new Set(set)].map((element): Entry => [rowOf.get(element) ?? -1, column, 1]),
    );
    const rows = {
      entries: summed(members.filter(([row]) => row >= 0)),
      rowLower: universe.map(() => 1),
      rowUpper: universe.map(() => null),
    };

    const answer = await choose({ sense: "minimize", objective: costs, ...rows }, problem, options);
    if (answer.status !== "solved") return answer;

    const { chosen, ...bound } = answer.result;

    return { status: "solved", result: { chosen, cost: totalOf(costs, chosen), ...bound } };
  },
  verify({ sets, costs, universe }, result, contract) {
    const cost = totalOf(costs, result.chosen);
    const missed = missedBy(
      result.chosen.map((index) => sets[index] ?? []),
      universe,
    );
    if (missed) return refuted(`no chosen set holds ${missed}`);

    return within(result.cost, cost, ROUNDING * cost)
      ? judgeBound(1, { ...result, objective: cost }, contract)
      : refuted(`the sets cost ${brief(cost)}, not ${brief(result.cost)}`);
  },
  verifyNoSolution({ sets, universe }, status) {
    const missed = status === "infeasible" && missedBy(sets, universe);

    return missed ? verified(`no set holds ${missed}`) : refuted("a cheapest cover exists");
  },
  describe: ({ sets }, { chosen, cost }) =>
    `cost ${brief(cost)} from ${chosen.length} of ${plural(sets.length, "set")}`,
});
