import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, within } from "../../checks.js";
import { at, sum } from "../../vectors.js";
import { digraphOf, type Edge, type Node, tanglesOf } from "./digraph.js";

const ROUNDING = 1e-12;

/** Kahn's algorithm: only nodes on or behind a cycle never run out of incoming arcs. */
function isAcyclic(nodes: Node[]): boolean {
  const waiting = new Map(nodes.map((node) => [node, node.in.length]));
  const freed = nodes.filter((node) => node.in.length === 0);

  for (const node of freed) {
    for (const { to } of node.out) {
      waiting.set(to, (waiting.get(to) ?? 0) - 1);
      if (waiting.get(to) === 0) freed.push(to);
    }
  }

  return freed.length === nodes.length;
}

/** Dynamic programming over the sets of nodes that may come first. */
function leastWeight(tangle: Node[]): number {
  const least = new Float64Array(1 << tangle.length).fill(Number.POSITIVE_INFINITY);
  least[0] = 0;

  for (let placed = 0; placed < least.length; placed++) {
    for (const [index, node] of tangle.entries()) {
      const next = placed | (1 << index);
      if (next === placed) continue;

      const backward = node.out.filter((arc) => placed & (1 << tangle.indexOf(arc.to)));
      least[next] = Math.min(
        at(least, next),
        at(least, placed) + sum(backward.map((arc) => arc.weight)),
      );
    }
  }

  return at(least, least.length - 1);
}

export function verifyCut(
  { edges }: { edges: Edge[] },
  { cut, weight }: { cut: number[]; weight: number },
  contract: Contract,
): SolverCheck {
  const removed = new Set(cut);
  const weights = edges.filter((_, index) => removed.has(index)).map((edge) => edge.weight);
  const slack = ROUNDING * sum(weights);

  if (weights.length !== cut.length) return refuted("the cut repeats an edge, or names none");
  if (!within(weight, sum(weights), slack)) return refuted(`the cut weighs ${brief(sum(weights))}`);

  const rest = digraphOf([...edges.entries()].filter(([index]) => !removed.has(index)));
  if (!isAcyclic(rest)) return refuted("a cycle remains after the cut");
  if (contract.kind !== "exact") return verified("no cycle remains");

  const loops = edges.filter(({ from, to }) => from === to).map((edge) => edge.weight);
  const least = sum(loops) + sum(tanglesOf(edges).map(leastWeight));

  return within(weight, least, slack)
    ? verified("no cycle remains, and no order of the nodes has a lighter cut")
    : refuted(`a cut of weight ${brief(least)} exists`);
}
