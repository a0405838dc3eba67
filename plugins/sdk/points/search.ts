import type { CellFilter, Graph } from "../../../kernel/index.js";
import { defineExtensionPoint } from "../../../schemas/index.js";
import type { Query } from "../text/query.js";

export interface Scored {
  id: string;
  score: number;
}

export type Facet = [family: string, values: string[]];

/** The store's index of cells. All but `query` run inside a read, and keep to its projects. */
export interface Search {
  /** A question's terms, its dates and, with a model, its vector. Ask before the read. */
  query(text: string, asOf?: number): Promise<Query>;
  /** The best active cells, and the replaced ones among them. Plain text is matched by words alone. */
  best(graph: Graph, query: Query | string, filter: CellFilter, limit: number): Scored[];
  /** The newest active cells that hold every one of these `indexTerms`. */
  withAll(graph: Graph, terms: string[], limit: number): { id: string }[];
  /** Active cells by how much they share with these terms, whatever their confidence. */
  withSome(graph: Graph, terms: string[], limit: number): { id: string; relevance: number }[];
  /** The active cells that have one of the values of every facet, newest first. */
  withFacets(graph: Graph, facets: Facet[], filter?: CellFilter): Iterable<string>;
  /** Those of the terms that tell most about a cell, rarest first. */
  rarestFirst(graph: Graph, terms: string[]): string[];
}

export const SEARCH = defineExtensionPoint<Search>("search");

/** Each set of active cells that say the same, oldest first, for `recall maintenance`. */
export const DUPLICATE_FINDERS =
  defineExtensionPoint<(graph: Graph) => string[][]>("duplicate-finders");
