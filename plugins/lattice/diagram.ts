import { oneLine } from "../sdk/index.js";
import type { Finding } from "./results.js";

export const DIAGRAM_FORMATS = ["mermaid", "dot"] as const;

export type DiagramFormat = (typeof DIAGRAM_FORMATS)[number];

export interface Drawing {
  /** Each is a chain of arrows, or a single node. */
  paths: string[][];
  /** Arrows to draw dashed and label `cut`. */
  cuts?: { from: string; to: string }[];
}

/** Names are only ever labels, and are escaped, so that none can add to a diagram. */
const SYNTAX = {
  mermaid: {
    frame: (lines: string[]) => ["flowchart LR", ...lines],
    node: (id: string, label: string) =>
      `${id}["${label.replace(/[^\p{L}\p{N} ./-]/gu, (mark) => `#${mark.codePointAt(0)};`)}"]`,
    arrow: (from: string, to: string, cut: boolean) =>
      `${from} ${cut ? "-. cut .->" : "-->"} ${to}`,
  },
  dot: {
    frame: (lines: string[]) => ["digraph lattice {", "  rankdir=LR;", ...lines, "}"],
    node: (id: string, label: string) =>
      `${id} [shape=box, label="${label.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")}"];`,
    arrow: (from: string, to: string, cut: boolean) =>
      `${from} -> ${to}${cut ? ' [style=dashed, label="cut"]' : ""};`,
  },
};

export function draw(format: DiagramFormat, { paths, cuts = [] }: Drawing): string {
  const syntax = SYNTAX[format];
  const ids = new Map<string, string>();
  const arrows = new Map<string, string>();

  function idOf(name: string): string {
    const id = ids.get(name) ?? `n${ids.size}`;
    ids.set(name, id);

    return id;
  }

  function connect(from: string, to: string, cut: boolean): void {
    arrows.set(`${from} ${to}`, syntax.arrow(from, to, cut));
  }

  for (const path of paths) {
    const [first = "", ...rest] = path.map(idOf);
    for (const [at, id] of rest.entries()) connect(rest[at - 1] ?? first, id, false);
  }

  for (const { from, to } of cuts) connect(idOf(from), idOf(to), true);

  const nodes = Array.from(ids, ([name, id]) => syntax.node(id, oneLine(name)));

  return syntax.frame([...nodes, ...arrows.values()].map((line) => `  ${line}`)).join("\n");
}

export function drawingOf(findings: Finding[]): Drawing {
  return {
    paths: findings.map(({ path, title }) => path ?? [title]),
    cuts: findings.flatMap(({ cut }) => cut?.imports ?? []),
  };
}
