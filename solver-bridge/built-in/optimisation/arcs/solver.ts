import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { label, list } from "../../fields.js";
import { seeded } from "../../random.js";
import { sum } from "../../vectors.js";
import { tanglesOf } from "./digraph.js";
import { backwardArcs, bestOrder, EXACT_NODES } from "./ordering.js";
import { polished } from "./polish.js";
import { verifyCut } from "./verify.js";

const MAX_EDGES = 20_000;

export const feedbackArcSet = defineSolver({
  name: "feedback-arc-set",
  version: "2",
  summary: "The lightest edges to remove so that a directed graph has no cycle",
  limit: "20,000 edges",
  verifiedBy: "a topological sort, and dynamic programming if exact",
  contracts: ["exact", "heuristic"],
  csv: { field: "edges", shape: "edges" },
  example: {
    edges: [
      { from: "api", to: "db", weight: 5 },
      { from: "db", to: "api" },
    ],
  },
  input: () =>
    closedObject({
      edges: list(
        closedObject({ from: label(), to: label(), weight: z.number().min(0).default(1) }),
        MAX_EDGES,
        0,
      ),
    }),
  output: () =>
    z.object({
      cut: z.array(z.int()).describe("The indexes of the edges to remove"),
      weight: z.number(),
    }),
  contract: ({ edges }) => ({
    kind: tanglesOf(edges).every(({ length }) => length <= EXACT_NODES) ? "exact" : "heuristic",
  }),
  async solve({ edges }, { seed }) {
    const random = seeded(seed);
    const chosen = new Set<number>();

    for (const tangle of tanglesOf(edges)) {
      for (const arc of polished(backwardArcs(await bestOrder(tangle, random))))
        chosen.add(arc.index);
    }

    const cut = [...edges.entries()].filter(
      ([index, { from, to }]) => from === to || chosen.has(index),
    );

    return {
      status: "solved",
      result: { cut: cut.map(([index]) => index), weight: sum(cut.map(([, edge]) => edge.weight)) },
    };
  },
  verify: verifyCut,
  describe: ({ edges }, { cut, weight }) =>
    `cut ${cut.length} of ${plural(edges.length, "edge")}, of weight ${brief(weight)}`,
});
