import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { type Entry, list, summed } from "../../fields.js";
import { addAt, dot, sum } from "../../vectors.js";
import { FEASIBILITY, GAP } from "../linear/certificates.js";
import { verifyNoOptimum } from "../linear/no-optimum.js";
import { type Problem as Linear, programOf } from "../linear/program.js";
import { solveLinear } from "../linear/simplex.js";
import { verifyDuals } from "../linear/verify.js";
import { demandNode, type Edge, edgeFields, eitherName, MAX_EDGES, numbered } from "./network.js";

interface Problem {
  edges: (Edge & { cost: number })[];
  demands: Record<string, number>;
}

const moderate = () => z.number().gt(-1e15).lt(1e15);

/** A variable for each edge, and a row for what each node takes in. */
function linearOf({ edges, demands }: Problem): Linear {
  const { nodes, placeOf } = numbered(edges);
  const taken = new Float64Array(nodes.length);
  for (const [node, demand] of Object.entries(demands))
    addAt(taken, placeOf(node.normalize()), demand);

  const ends = edges.flatMap(({ from, to }, index): Entry[] => [
    [placeOf(from), index, -1],
    [placeOf(to), index, 1],
  ]);

  return {
    sense: "minimize",
    objective: edges.map(({ cost }) => cost),
    constant: 0,
    entries: summed(ends),
    rowLower: Array.from(taken),
    rowUpper: Array.from(taken),
    lower: edges.map(() => 0),
    upper: edges.map(({ capacity }) => capacity),
    integer: [],
  };
}

export const minCostFlow = defineSolver<
  Problem,
  { cost: number; flows: number[]; potentials: number[] }
>({
  name: "min-cost-flow",
  version: "1",
  summary: "The cheapest flow that meets each node's demand, by HiGHS",
  limit: "100,000 edges",
  verifiedBy: "conservation, and the nodes' potentials",
  contracts: ["tolerance"],
  csv: { field: "edges", shape: "edges" },
  example: {
    edges: [
      { from: "plant", to: "hub", capacity: 4, cost: 3 },
      { from: "hub", to: "shop", cost: 1 },
      { from: "plant", to: "shop", cost: 6 },
    ],
    demands: { plant: -5, shop: 5 },
  },
  input: () =>
    closedObject({
      edges: list(
        closedObject({
          ...edgeFields(),
          cost: moderate().optional(),
          weight: moderate().optional(),
        }),
        MAX_EDGES,
      ).describe("Directed, as {from, to, capacity, cost}. Default: no limit, and no cost"),
      demands: z
        .record(z.string(), moderate())
        .describe("What each node takes in, or if negative supplies. Default: 0"),
    }).transform(({ edges: given, demands }) => {
      const edges = given.map(({ from, to, capacity = null, cost, weight }) => ({
        from,
        to,
        capacity,
        cost: eitherName("cost", cost, weight) ?? 0,
      }));
      const { placeOf } = numbered(edges);
      for (const node of Object.keys(demands)) demandNode("demands", node.normalize(), placeOf);

      return { edges, demands };
    }),
  output: () =>
    z.object({
      cost: z.number(),
      flows: z.array(z.number()).describe("On each edge"),
      potentials: z
        .array(z.number())
        .describe("A unit's price at each node, in the order in which the edges name them"),
    }),
  contract: () => ({ kind: "tolerance", bound: GAP, measure: "relative optimality gap" }),
  async solve(problem, { seed }) {
    const program = programOf(linearOf(problem));
    const excess = sum(Object.values(problem.demands));

    if (Math.abs(excess) > FEASIBILITY) {
      const detail = `the demands add up to ${brief(excess)}, not 0`;
      const multipliers = program.rowLower.map(() => Math.sign(excess));

      return { status: "infeasible", detail, certificate: { multipliers } };
    }

    const answer = await solveLinear(program, seed);
    if (answer.status !== "solved") return answer;

    const { x, duals } = answer.result;
    const potentials = duals.map((dual) => dual + 0);

    return { status: "solved", result: { cost: dot(program.cost, x), flows: x, potentials } };
  },
  verify: (problem, { cost, flows, potentials }, contract) =>
    verifyDuals(linearOf(problem), { x: flows, objective: cost, duals: potentials }, contract),
  verifyNoSolution: (problem, status, certificate) =>
    verifyNoOptimum(programOf(linearOf(problem)), status, certificate),
  describe: ({ edges }, { cost }) => `cost ${brief(cost)} over ${plural(edges.length, "edge")}`,
});
