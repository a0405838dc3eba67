import {
  type CellFilter,
  type Context,
  defineExtensionPoint,
  type Graph,
  parseQuery,
  type Query,
} from "../../sdk/index.js";
import type { Match } from "./relevance.js";

/** A cell with its similarity as its `relevance`. */
export type Neighbour = Omit<Match, "active">;

/** Finds the cells whose vectors lie nearest to a query's. */
export interface Neighbours {
  find(graph: Graph, filter: CellFilter, limit: number): Neighbour[];
  minSimilarity: number;
  /** Whether a cell has no vector, and so can never be near. */
  lacks?(graph: Graph, seq: number): boolean;
}

export interface CellQuery extends Query {
  neighbours?: Neighbours;
}

/** It runs before the read, since a model may take a while to answer. */
export const CELL_NEIGHBOURS =
  defineExtensionPoint<(text: string) => Promise<Neighbours | undefined>>("cell-neighbours");

/** A question's terms and date, and its vector if the store's cells have some. */
export async function cellQuery(text: string, context: Context, asOf?: number): Promise<CellQuery> {
  const query = await parseQuery(text, asOf ?? context.now());
  const [neighboursOf] = await context.extensions(CELL_NEIGHBOURS);

  return { ...query, neighbours: await neighboursOf?.(text) };
}
