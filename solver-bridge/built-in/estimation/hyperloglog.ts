import { hash } from "node:crypto";
import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors } from "../checks.js";
import { label, list, MAX_VALUES } from "../fields.js";
import { sum } from "../vectors.js";

/** The standard error, times the root of the number of registers. */
const SPREAD = 1.04;
/** The contract allows so many standard errors. */
const DEVIATIONS = 5;
const HEX_DIGITS = 8;

/** Ertl's σ, which stands for the empty registers, so that no table of corrections is needed. */
function emptyWeight(share: number): number {
  let total = share;
  for (let power = share ** 2, weight = 1; power > 1e-20; power **= 2, weight *= 2)
    total += power * weight;

  return total;
}

export const hyperloglog = defineSolver({
  name: "hyperloglog",
  version: "1",
  summary: "Estimate how many distinct items there are, with a HyperLogLog sketch",
  contracts: ["tolerance"],
  limit: "1,000,000 items",
  verifiedBy: "an exact count",
  csv: { field: "items", shape: "labels" },
  example: { items: ["ana", "ben", "ana", "cy"] },
  input: () =>
    closedObject({
      items: list(label(), MAX_VALUES),
      precision: z.int().min(8).max(18).default(14).describe("There are 2 to this power registers"),
    }),
  output: () => z.object({ estimate: z.int() }),
  contract: ({ precision }) => ({
    kind: "tolerance",
    bound: (DEVIATIONS * SPREAD) / Math.sqrt(2 ** precision),
    measure: "relative error",
  }),

  solve({ items, precision }, { seed }) {
    const registers = new Uint8Array(2 ** precision);
    // Among few items, one shared register would be a large error. So those are told by their hashes.
    const few = new Set<string>();
    const mostFew = registers.length / 8;

    for (const item of items) {
      const digest = hash("sha256", `${seed} ${item}`);
      const word = (index: number) =>
        Number.parseInt(digest.slice(index * HEX_DIGITS, (index + 1) * HEX_DIGITS), 16);
      const register = word(0) % registers.length;

      registers[register] = Math.max(registers[register] ?? 0, Math.clz32(word(1)) + 1);
      if (few.size <= mostFew) few.add(digest);
    }

    if (few.size <= mostFew) return { status: "solved", result: { estimate: few.size } };

    const filled = [...registers].filter((rank) => rank > 0);
    const { length } = registers;
    const weight =
      length * emptyWeight(1 - filled.length / length) + sum(filled.map((rank) => 2 ** -rank));

    return {
      status: "solved",
      result: { estimate: Math.round(length ** 2 / (2 * Math.LN2 * weight)) },
    };
  },

  verify: ({ items }, { estimate }, contract) =>
    judgeErrors([estimate / new Set(items).size - 1], contract, "an exact count"),

  describe: ({ items }, { estimate }) =>
    `about ${estimate} distinct among ${plural(items.length, "item")}`,
});
