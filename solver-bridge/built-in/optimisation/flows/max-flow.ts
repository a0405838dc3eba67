import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, WRONG_SIZE, within } from "../../checks.js";
import { invalid, label, list } from "../../fields.js";
import { addAt, at, sum } from "../../vectors.js";
import { greatestFlow } from "./dinic.js";
import {
  amount,
  demandNode,
  type Edge,
  edgeFields,
  eitherName,
  MAX_EDGES,
  numbered,
} from "./network.js";

const ROUNDING = 1e-12;

interface Problem {
  edges: Edge[];
  source: string;
  sink: string;
}

function hasUnlimitedPath({ edges, source, sink }: Problem): boolean {
  const onward = new Map<string, string[]>();

  for (const { from, to, capacity } of edges) {
    if (capacity === null && !onward.get(from)?.push(to)) onward.set(from, [to]);
  }

  const reached = new Set([source]);
  for (const node of reached) for (const next of onward.get(node) ?? []) reached.add(next);

  return reached.has(sink);
}

/** What the edges that leave the nodes can carry. */
function capacityOf(edges: Edge[], nodes: Set<string>): number {
  const leaving = edges.filter(({ from, to }) => nodes.has(from) && !nodes.has(to));

  return sum(leaving.map(({ capacity }) => capacity ?? Number.POSITIVE_INFINITY));
}

export const maxFlow = defineSolver<Problem, { value: number; flows: number[]; cut: string[] }>({
  name: "max-flow",
  version: "1",
  summary: "The greatest flow from a source to a sink, and a least cut",
  limit: "100,000 edges",
  verifiedBy: "conservation, and a cut of the same capacity",
  contracts: ["exact"],
  csv: { field: "edges", shape: "edges" },
  example: {
    edges: [
      { from: "edge", to: "api", capacity: 5 },
      { from: "api", to: "db", capacity: 3 },
      { from: "edge", to: "db", capacity: 1 },
    ],
    source: "edge",
    sink: "db",
  },
  input: () =>
    closedObject({
      edges: list(
        closedObject({ ...edgeFields(), weight: amount().optional() }),
        MAX_EDGES,
      ).describe("Directed, as {from, to, capacity}. Without a capacity an edge has no limit"),
      source: label(),
      sink: label(),
    }).transform(({ edges: given, source, sink }) => {
      const edges = given.map(({ from, to, capacity, weight }) => ({
        from,
        to,
        capacity: eitherName("capacity", capacity, weight) ?? null,
      }));
      const { placeOf } = numbered(edges);

      demandNode("source", source, placeOf);
      demandNode("sink", sink, placeOf);
      if (source === sink) invalid("sink", "is the source");

      return { edges, source, sink };
    }),
  output: () =>
    z.object({
      value: z.number(),
      flows: z.array(z.number()).describe("On each edge"),
      cut: z.array(z.string()).describe("The nodes on the source's side of a least cut"),
    }),
  contract: () => ({ kind: "exact" }),
  solve(problem) {
    const { edges, source, sink } = problem;
    if (hasUnlimitedPath(problem)) return { status: "unbounded", detail: "a path has no limit" };

    const { flows, cut } = greatestFlow(edges, source, sink);

    return { status: "solved", result: { value: capacityOf(edges, new Set(cut)), flows, cut } };
  },
  verify({ edges, source, sink }, { value, flows, cut }) {
    if (flows.length !== edges.length) return WRONG_SIZE;

    const { nodes, placeOf } = numbered(edges);
    const gains = new Float64Array(nodes.length);
    addAt(gains, placeOf(source), value);
    addAt(gains, placeOf(sink), -value);

    for (const [index, { from, to, capacity }] of edges.entries()) {
      const flow = at(flows, index);
      if (flow < 0 || flow > (capacity ?? flow))
        return refuted(`edge ${index} cannot carry its flow`);

      addAt(gains, placeOf(from), -flow);
      addAt(gains, placeOf(to), flow);
    }

    const slack = ROUNDING * value;
    if (!gains.every((gain) => within(gain, 0, slack)))
      return refuted("a node gains or loses flow");

    const side = new Set(cut);
    if (!side.has(source) || side.has(sink))
      return refuted("the cut does not part source and sink");

    const capacity = capacityOf(edges, side);

    return within(capacity, value, slack)
      ? verified("the flow is conserved, and fills a cut")
      : refuted(`the cut has a capacity of ${brief(capacity)}, not ${brief(value)}`);
  },
  verifyNoSolution: (problem, status) =>
    status === "unbounded" && hasUnlimitedPath(problem)
      ? verified("a path from the source to the sink has no limit")
      : refuted("a greatest flow exists"),
  describe: ({ edges }, { value }) => `flow ${brief(value)} over ${plural(edges.length, "edge")}`,
});
