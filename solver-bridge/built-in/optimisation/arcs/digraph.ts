export interface Edge {
  from: string;
  to: string;
  weight: number;
}

export interface Node {
  out: Arc[];
  in: Arc[];
}

export interface Arc {
  /** Its place in the input. */
  index: number;
  from: Node;
  to: Node;
  weight: number;
}

export function digraphOf(edges: [index: number, edge: Edge][]): Node[] {
  const nodes = new Map<string, Node>();

  function nodeOf(name: string): Node {
    const node = nodes.get(name) ?? { out: [], in: [] };
    nodes.set(name, node);

    return node;
  }

  for (const [index, { from, to, weight }] of edges) {
    const arc = { index, from: nodeOf(from), to: nodeOf(to), weight };
    arc.from.out.push(arc);
    arc.to.in.push(arc);
  }

  return [...nodes.values()];
}

function postorder(start: Node, seen: Set<Node>, side: "out" | "in"): Node[] {
  if (seen.has(start)) return [];

  const finished: Node[] = [];
  const stack = [{ node: start, next: 0 }];
  seen.add(start);

  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const arc = top.node[side][top.next++];
    const other = side === "out" ? arc?.to : arc?.from;

    if (!other) {
      finished.push(top.node);
      stack.pop();
    } else if (!seen.has(other)) {
      seen.add(other);
      stack.push({ node: other, next: 0 });
    }
  }

  return finished;
}

/**
 * The strongly connected parts that have two or more nodes, each with only the arcs between its
 * own nodes and no loops. Kosaraju's algorithm, without recursion, since a cycle may be long.
 */
export function tanglesOf(edges: Edge[]): Node[][] {
  const nodes = digraphOf([...edges.entries()].filter(([, { from, to }]) => from !== to));
  const [forward, backward] = [new Set<Node>(), new Set<Node>()];

  const tangles = nodes
    .flatMap((node) => postorder(node, forward, "out"))
    .reverse()
    .map((node) => postorder(node, backward, "in"))
    .filter((tangle) => tangle.length > 1);

  for (const tangle of tangles) {
    const members = new Set(tangle);

    for (const node of tangle) {
      node.out = node.out.filter((arc) => members.has(arc.to));
      node.in = node.in.filter((arc) => members.has(arc.from));
    }
  }

  return tangles;
}
