import { type Edge, numbered } from "./network.js";

interface Node {
  name: string;
  arcs: Arc[];
  /** Steps from the source over arcs with room, or −1. */
  level: number;
  /** The first arc that may still lead to the sink in this phase. */
  next: number;
}

class Arc {
  readonly back: Arc;

  constructor(
    readonly from: Node,
    readonly to: Node,
    public room: number,
    back?: Arc,
  ) {
    this.back = back ?? new Arc(to, from, 0, this);
    from.arcs.push(this);
  }
}

function setLevels(nodes: Node[], source: Node): void {
  for (const node of nodes) Object.assign(node, { level: -1, next: 0 });

  const queue = [source];
  source.level = 0;

  for (const node of queue) {
    for (const { to, room } of node.arcs) {
      if (room === 0 || to.level >= 0) continue;

      to.level = node.level + 1;
      queue.push(to);
    }
  }
}

/** Fills shortest paths until each has a full arc. */
function block(source: Node, sink: Node): void {
  const path: Arc[] = [];

  for (;;) {
    const node = path.at(-1)?.to ?? source;
    const arc = node.arcs[node.next];

    if (node === sink) {
      const pushed = path.reduce((least, { room }) => Math.min(least, room), Number.MAX_VALUE);

      for (const step of path) {
        step.room -= pushed;
        step.back.room += pushed;
      }

      path.length = path.findIndex(({ room }) => room === 0);
    } else if (!arc) {
      node.level = -1;
      if (!path.pop()) return;
    } else if (arc.room > 0 && arc.to.level === node.level + 1) {
      path.push(arc);
    } else {
      node.next += 1;
    }
  }
}

/** A greatest flow by Dinic's method, where every path to the sink has an edge with a limit. */
export function greatestFlow(edges: Edge[], from: string, to: string) {
  const { nodes: names, placeOf } = numbered(edges);
  const nodes = names.map((name): Node => ({ name, arcs: [], level: -1, next: 0 }));

  function nodeOf(name: string): Node {
    const node = nodes[placeOf(name)];
    if (!node) throw new RangeError("A node is on no edge.");

    return node;
  }

  const [source, sink] = [nodeOf(from), nodeOf(to)];
  const arcs = edges.map(
    (edge) =>
      new Arc(nodeOf(edge.from), nodeOf(edge.to), edge.capacity ?? Number.POSITIVE_INFINITY),
  );

  for (setLevels(nodes, source); sink.level >= 0; setLevels(nodes, source)) block(source, sink);

  return {
    flows: arcs.map(({ back }, i) => Math.min(back.room, edges[i]?.capacity ?? back.room)),
    cut: nodes.filter(({ level }) => level >= 0).map(({ name }) => name),
  };
}
