import * as z from "zod";
import {
  closedObject,
  defineSolver,
  plural,
  type SolveOptions,
} from "../../../plugins/sdk/index.js";
import { brief, refuted, within } from "../checks.js";
import {
  demandLength,
  demandOneOf,
  demandShape,
  type Entry,
  invalid,
  list,
  vector,
} from "../fields.js";
import { at, sum } from "../vectors.js";
import { demandModerate } from "./linear/program.js";
import { boundFields, effortFields, searchContract } from "./linear/search.js";
import { judgeBound } from "./linear/verify.js";
import { choose, chosenField, totalOf } from "./selection.js";

const MAX_ITEMS = 10_000;
/** Items × capacity, up to which whole weights are packed by a table of bytes. */
const MAX_CELLS = 2e8;
const MAX_ROOM = 1e7;
const ROUNDING = 1e-12;
/** The capacity as HiGHS sees it, beside which its absolute tolerance is rounding. */
const SCALED_CAPACITY = 1e5;

const input = () =>
  closedObject({
    values: vector(MAX_ITEMS).optional(),
    weights: vector(MAX_ITEMS).optional(),
    items: list(vector(), MAX_ITEMS).optional().describe("[value, weight] each, in place of those"),
    capacity: z.number().min(0),
    ...effortFields(),
  }).transform(({ items, ...given }) => {
    demandOneOf({ values: given.values, items });
    demandOneOf({ weights: given.weights, items });
    if (items) demandShape("items", items, items.length, 2);

    const column = (j: number) => (items ?? []).map((item) => at(item, j));
    const { values = column(0), weights = column(1) } = given;

    demandLength("weights", weights, values.length);
    demandModerate(items ? "items" : "values", values);
    if (weights.some((weight) => weight < 0))
      invalid(items ? "items" : "weights", "has a negative weight");

    return { ...given, values, weights };
  });

type Problem = z.output<ReturnType<typeof input>>;

function tabulate({ values, weights }: Problem, room: number) {
  const best = new Float64Array(room + 1);

  const takes = values.map((value, item) => {
    const weight = at(weights, item);
    const taken = new Uint8Array(room + 1);

    for (let left = room; left >= weight; left--) {
      const total = Number(best[left - weight]) + value;
      if (total <= Number(best[left])) continue;

      best[left] = total;
      taken[left] = 1;
    }

    return taken;
  });

  const chosen: number[] = [];

  for (let [item, left] = [values.length - 1, room]; item >= 0; item--) {
    if (!takes[item]?.[left]) continue;

    chosen.unshift(item);
    left -= at(weights, item);
  }

  return { chosen, bound: at(best, room), boundBy: "dynamic programming" };
}

async function pack(problem: Problem, options: SolveOptions) {
  const { values, weights, capacity } = problem;
  const room = Math.floor(Math.min(capacity, sum(weights)));

  if (weights.every(Number.isInteger) && room <= Math.min(MAX_ROOM, MAX_CELLS / values.length)) {
    return { status: "solved", result: tabulate(problem, room) } as const;
  }

  // An item that cannot fit need only be too heavy.
  const entries = weights.flatMap((weight, item): Entry[] =>
    weight > 0 ? [[0, item, Math.min(weight / capacity, 2) * SCALED_CAPACITY]] : [],
  );
  const rows = { entries, rowLower: [null], rowUpper: [SCALED_CAPACITY] };

  return choose({ sense: "maximize", objective: values, ...rows }, problem, options);
}

/** What filling the room with the most valuable weight first reaches. */
function greedyValue({ values, weights, capacity }: Problem): number {
  const worth = (item: number): number =>
    at(values, item) / (at(weights, item) || Number.MIN_VALUE);
  const wanted = [...values.keys()].filter((item) => at(values, item) > 0);
  let [value, room] = [0, capacity];

  for (const item of wanted.sort((a, b) => worth(b) - worth(a))) {
    if (at(weights, item) > room) continue;

    value += at(values, item);
    room -= at(weights, item);
  }

  return value;
}

export const knapsack = defineSolver({
  name: "knapsack",
  version: "1",
  summary: "The most valuable items that fit a capacity, each at most once",
  limit: "10,000 items",
  verifiedBy: "the sums, and a greedy packing; the bound is the solver's own",
  contracts: ["tolerance", "heuristic"],
  csv: { field: "items", shape: "matrix" },
  example: { values: [60, 100, 120], weights: [10, 20, 30], capacity: 50 },
  input,
  output: () =>
    z.object({ chosen: chosenField(), value: z.number(), weight: z.number(), ...boundFields() }),
  contract: (problem) => searchContract(problem),
  async solve(problem, options) {
    const answer = await pack(problem, options);
    if (answer.status !== "solved") return answer;

    const { chosen, ...bound } = answer.result;
    const [value, weight] = [totalOf(problem.values, chosen), totalOf(problem.weights, chosen)];

    return { status: "solved", result: { chosen, value, weight, ...bound } };
  },
  verify(problem, result, contract) {
    const { values, weights, capacity, gap } = problem;
    const [value, weight] = [totalOf(values, result.chosen), totalOf(weights, result.chosen)];

    if (!within(result.value, value, ROUNDING * Math.abs(value))) {
      return refuted(`the items are worth ${brief(value)}, not ${brief(result.value)}`);
    }

    if (!within(result.weight, weight, ROUNDING * weight) || weight > capacity * (1 + ROUNDING)) {
      return refuted(`the items weigh ${brief(weight)}`);
    }

    const greedy = greedyValue(problem);

    return contract.kind === "tolerance" && greedy - value > gap * Math.max(1, value)
      ? refuted(`a packing worth ${brief(greedy)} exists`)
      : judgeBound(-1, { ...result, objective: value }, contract);
  },
  describe: ({ values }, { chosen, value }) =>
    `value ${brief(value)} from ${chosen.length} of ${plural(values.length, "item")}`,
});
