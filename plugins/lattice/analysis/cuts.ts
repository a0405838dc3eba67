import { DirectedGraph } from "graphology";
import { hasCycle } from "graphology-dag";
import * as z from "zod";
import { type Context, RecallError } from "../../sdk/index.js";
import type { Cut, Finding } from "../results.js";
import type { ImportGraph } from "./code-graph.js";

const answerSchema = z.object({
  result: z.object({ cut: z.array(z.int()) }),
  contract: z.object({ kind: z.string() }),
  verified: z.boolean(),
});

/** An import graph never changes, so a running server asks about each tangle once. */
const known = new WeakMap<ImportGraph, Map<string, Cut>>();

async function solve(context: Context, imports: ImportGraph, files: string[]): Promise<Cut> {
  const inside = new Set(files);
  const edges = files.flatMap((from) =>
    imports
      .mapOutEdges(from, (_, { line, weight }, __, to) => ({ from, to, line, weight }))
      .filter(({ to }) => inside.has(to)),
  );

  const input = { edges: edges.map(({ line, ...edge }) => edge) };
  const answer = answerSchema.safeParse(
    await context.call("solver.run", { name: "feedback-arc-set", input }),
  ).data;
  const chosen = new Set(answer?.result.cut);

  const rest = new DirectedGraph();
  for (const [index, { from, to }] of edges.entries())
    if (!chosen.has(index)) rest.mergeEdge(from, to);
  if (!answer || hasCycle(rest)) throw new Error("the solver's answer leaves a cycle");

  return {
    imports: edges.filter((_, index) => chosen.has(index)),
    minimal: answer.verified && answer.contract.kind === "exact",
  };
}

/** Adds to each cycle the imports whose removal ends it. A cycle stands without them too. */
export async function withCuts(
  context: Context,
  imports: ImportGraph,
  findings: Finding[],
): Promise<Finding[]> {
  const cuts = known.get(imports) ?? new Map<string, Cut>();
  known.set(imports, cuts);

  for (const { id, kind, files } of findings) {
    if (kind !== "cycle" || cuts.has(id)) continue;

    try {
      cuts.set(id, await solve(context, imports, files));
    } catch (error) {
      context.notice(`No cut was found for the cycle ${id}: ${RecallError.from(error).message}`);
    }
  }

  return findings.map((finding) => ({ ...finding, cut: cuts.get(finding.id) }));
}
