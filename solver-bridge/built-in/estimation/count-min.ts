import { createHash } from "node:crypto";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, refuted, WRONG_SIZE } from "../checks.js";
import { label, list, MAX_VALUES } from "../fields.js";
import { addAt, at, range } from "../vectors.js";

export const countMin = defineSolver({
  name: "count-min",
  version: "1",
  summary: "Estimate how often items occur, with a count-min sketch",
  contracts: ["tolerance"],
  limit: "1,000,000 items",
  verifiedBy: "exact counts",
  csv: { field: "items", shape: "labels" },
  example: { items: ["get", "put", "get"], queries: ["get", "delete"] },
  input: () =>
    closedObject({
      items: list(label(), MAX_VALUES),
      queries: list(label(), MAX_VALUES).optional().describe("Default: each item, once"),
      epsilon: z
        .number()
        .min(1e-5)
        .max(1)
        .default(0.001)
        .describe("The largest overcount, as a share of all items"),
      delta: z
        .number()
        .min(1e-12)
        .max(0.5)
        .default(0.001)
        .describe("The chance that any estimate misses that"),
    }).transform(({ queries, ...problem }) => ({
      ...problem,
      queries: queries ?? [...new Set(problem.items)],
    })),
  output: () => z.object({ estimates: z.array(z.object({ item: z.string(), count: z.int() })) }),
  contract: ({ epsilon }) => ({
    kind: "tolerance",
    bound: epsilon,
    measure: "overcount as a share of all items",
  }),

  solve({ items, queries, epsilon, delta }, { seed }) {
    const width = Math.ceil(Math.E / epsilon);
    const rows = range(Math.ceil(Math.log(queries.length / delta)));
    const counters = new Float64Array(width * rows.length);

    function countersOf(item: string): number[] {
      const hash = createHash("shake128", { outputLength: 4 * rows.length })
        .update(`${seed} ${item}`, "utf16le")
        .digest();

      return rows.map((row) => row * width + (hash.readUInt32LE(4 * row) % width));
    }

    for (const item of items) for (const counter of countersOf(item)) addAt(counters, counter, 1);

    const estimates = queries.map((item) => ({
      item,
      count: Math.min(...countersOf(item).map((counter) => at(counters, counter))),
    }));

    return { status: "solved", result: { estimates } };
  },

  verify({ items, queries }, { estimates }, contract) {
    if (estimates.length !== queries.length) return WRONG_SIZE;
    if (estimates.some(({ item }, index) => item !== queries[index])) {
      return refuted("an estimate is not for the item that was asked for");
    }

    const counts = new Map<string, number>();
    for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);

    const errors = estimates.map(
      ({ item, count }) => (count - (counts.get(item) ?? 0)) / items.length,
    );

    return errors.some((error) => error < 0)
      ? refuted("an estimate is below the true count")
      : judgeErrors(errors, contract, "exact counts");
  },

  describe: ({ items }, { estimates }) =>
    `${plural(estimates.length, "count")} estimated among ${plural(items.length, "item")}`,
});
