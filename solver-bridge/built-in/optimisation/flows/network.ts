import * as z from "zod";
import { invalid, label } from "../../fields.js";

export const MAX_EDGES = 100_000;

export interface Edge {
  from: string;
  to: string;
  /** Null is no limit. */
  capacity: number | null;
}

export const amount = () => z.number().min(0).lt(1e15);

export const edgeFields = () => ({
  from: label(),
  to: label(),
  capacity: amount().optional().describe("Default: no limit"),
});

/** A CSV's third column is called `weight`, whatever it is to the solver. */
export function eitherName(name: string, value?: number, weight?: number): number | undefined {
  if (value !== undefined && weight !== undefined) invalid("edges", `has both ${name} and weight`);

  return value ?? weight;
}

/** Each node's number, in the order in which the edges name them. */
export function numbered(edges: Edge[]) {
  const nodes = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  const places = new Map(nodes.map((node, place) => [node, place]));

  return { nodes, placeOf: (node: string): number => places.get(node) ?? -1 };
}

export function demandNode(field: string, node: string, placeOf: (node: string) => number): void {
  if (placeOf(node) < 0) invalid(field, `names ${JSON.stringify(node)}, which is on no edge`);
}
