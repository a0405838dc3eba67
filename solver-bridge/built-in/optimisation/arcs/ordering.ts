// The arcs that point backwards in an order of the nodes are a feedback arc set, and the least
// such set belongs to some order. So this file looks for the order.

import type { Random } from "../../random.js";
import { at, sum } from "../../vectors.js";
import { anneal } from "../quadratic/annealer/index.js";
import { enumerate } from "../quadratic/enumerate.js";
import { BITS, merged, type Qubo, type Term } from "../quadratic/qubo.js";
import type { Arc, Node } from "./digraph.js";

/** Seven nodes make 21 variables, which can still be enumerated. */
export const EXACT_NODES = 7;

/** The QUBO grows with the cube of its nodes, so a large tangle is ordered a window at a time. */
const WINDOW = 20;
const SCHEDULE = { sweeps: 60, restarts: 1 };
/** Shared out between the windows of a tangle, so that a small one gets many tries. */
const WINDOW_BUDGET = 24;
const MAX_SIFTS = 20;

const placesOf = (order: Node[]) => new Map(order.map((node, place) => [node, place]));

export function backwardArcs(order: Node[]): Arc[] {
  const places = placesOf(order);

  return order.flatMap((node, place) =>
    node.out.filter(({ to }) => (places.get(to) ?? place) < place),
  );
}

const costOf = (order: Node[]): number => sum(backwardArcs(order).map((arc) => arc.weight));

/** The variable that is 1 when node i comes before node j, for i < j. */
const pair = (i: number, j: number): number => (j * (j - 1)) / 2 + i;

function orderingQubo(nodes: Node[], penaltyOf: (costs: number[]) => number): Qubo {
  const places = placesOf(nodes);
  const size = pair(0, nodes.length);
  const costs: Term[] = [];

  for (const [from, node] of nodes.entries()) {
    for (const arc of node.out) {
      const to = places.get(arc.to);
      if (to === undefined) continue;

      const variable = pair(Math.min(from, to), Math.max(from, to));
      costs.push([variable, variable, from < to ? -arc.weight : arc.weight]);
    }
  }

  const terms = merged(costs);
  const penalty = penaltyOf(terms.map(([, , weight]) => Math.abs(weight)));

  // For each three nodes, these four terms add the penalty if their pairs go round in a circle.
  for (let k = 2; k < nodes.length; k++) {
    for (let j = 1; j < k; j++) {
      for (let i = 0; i < j; i++) {
        const [ij, jk, ik] = [pair(i, j), pair(j, k), pair(i, k)];
        terms.push([ik, ik, penalty], [ij, jk, penalty], [ij, ik, -penalty], [jk, ik, -penalty]);
      }
    }
  }

  return { size, terms };
}

/** By how many nodes each one precedes, which gives an order even if some pairs disagree. */
function decode(nodes: Node[], x: number[]): Node[] {
  const precedes = (i: number, j: number): number =>
    i === j ? 0 : i < j ? at(x, pair(i, j)) : 1 - at(x, pair(j, i));

  return nodes
    .map((node, i) => ({ node, wins: sum(nodes.map((_, j) => precedes(i, j))) }))
    .sort((a, b) => b.wins - a.wins)
    .map(({ node }) => node);
}

/** Moves each node to the place where its own arcs cost least. */
function siftOnce(order: Node[]): Node[] {
  const places = placesOf(order);
  const placeOf = (node: Node): number => places.get(node) ?? 0;

  for (const node of order) {
    const passes = [
      ...node.out.map((arc) => ({ place: placeOf(arc.to), change: arc.weight })),
      ...node.in.map((arc) => ({ place: placeOf(arc.from), change: -arc.weight })),
    ].sort((a, b) => a.place - b.place);

    let best = { cost: 0, place: (passes[0]?.place ?? 0) - 0.5 };
    let cost = 0;

    for (const [index, { place, change }] of passes.entries()) {
      const next = passes[index + 1]?.place ?? place + 1;
      cost += change;
      if (next > place && cost < best.cost) best = { cost, place: (place + next) / 2 };
    }

    places.set(node, best.place);
  }

  return order.toSorted((a, b) => placeOf(a) - placeOf(b));
}

function sift(start: Node[]): Node[] {
  let order = start;

  for (let pass = 0; pass < MAX_SIFTS; pass++) {
    const next = siftOnce(order);
    if (!(costOf(next) < costOf(order))) break;

    order = next;
  }

  return order;
}

/** A penalty as mild as a typical arc lets the annealer move. `decode` mends what it leaves. */
async function annealWindow(nodes: Node[], random: Random): Promise<Node[]> {
  const qubo = orderingQubo(nodes, (costs) => sum(costs) / (costs.length || 1));
  const seed = Math.floor(random() * 2 ** 31);

  return decode(nodes, await anneal(qubo, BITS, SCHEDULE, { seed }));
}

async function annealWindows(order: Node[], random: Random): Promise<Node[]> {
  const result: Node[] = [];
  let length = order.length > WINDOW ? Math.ceil(random() * WINDOW) || 1 : WINDOW;

  while (result.length < order.length) {
    const window = order.slice(result.length, result.length + length);
    result.push(...(costOf(window) > 0 ? await annealWindow(window, random) : window));
    length = WINDOW;
  }

  return result;
}

export async function bestOrder(tangle: Node[], random: Random): Promise<Node[]> {
  if (tangle.length <= EXACT_NODES) {
    // No saving on the arcs can pay for one circle.
    return decode(tangle, enumerate(orderingQubo(tangle, (costs) => 2 * sum(costs) || 1)));
  }

  const rounds = Math.ceil(WINDOW_BUDGET / Math.ceil(tangle.length / WINDOW));
  let best = sift(tangle);

  for (let round = 0; round < rounds; round++) {
    const next = sift(await annealWindows(best, random));
    if (costOf(next) <= costOf(best)) best = next;
  }

  return best;
}
