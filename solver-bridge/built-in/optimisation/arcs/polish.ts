import type { Arc, Node } from "./digraph.js";

/** The other arcs of a shortest cycle that putting `arc` back would close. Empty if there is none. */
function cycleOf(arc: Arc, cut: Set<Arc>): Arc[] {
  const reachedBy = new Map<Node, Arc | undefined>([[arc.to, undefined]]);

  for (const node of reachedBy.keys()) {
    for (const next of node.out) {
      if (!reachedBy.has(next.to) && !cut.has(next)) reachedBy.set(next.to, next);
    }

    if (reachedBy.has(arc.from)) break;
  }

  const path: Arc[] = [];
  for (let step = reachedBy.get(arc.from); step; step = reachedBy.get(step.from)) path.push(step);

  return path;
}

/** Puts an arc back if the rest of the cut, or that and one lighter arc, breaks all its cycles. */
function relieve(arc: Arc, cut: Set<Arc>, mayTrade: boolean): void {
  const cycle = cycleOf(arc, cut);
  if (cycle.length === 0) cut.delete(arc);

  const lightest = cycle.reduce((least, each) => (each.weight < least.weight ? each : least), arc);
  if (!mayTrade || lightest === arc) return;

  cut.add(lightest);
  cut.delete(cycleOf(arc, cut).length === 0 ? arc : lightest);
}

/** A cut that is no heavier, and of which every arc is needed. */
export function polished(arcs: Arc[]): Arc[] {
  const cut = new Set(arcs);
  const heaviestFirst = () => [...cut].sort((a, b) => b.weight - a.weight);

  for (const arc of heaviestFirst()) relieve(arc, cut, true);

  // An arc that a trade brought in may have made an earlier one needless.
  const original = new Set(arcs);
  if ([...cut].some((arc) => !original.has(arc))) {
    for (const arc of heaviestFirst()) relieve(arc, cut, false);
  }

  return [...cut];
}
