import { definePlugin } from "../../kernel/index.js";
import { PLUGIN_API_VERSION, VERSION } from "../../schemas/index.js";
import { operations } from "./operations.js";
import { MIGRATIONS } from "./tables.js";

export { CELL_NEIGHBOURS, type CellQuery, cellQuery, type Neighbours } from "./cell-query.js";
export { type Change, changes } from "./changes.js";
export type { Ranked } from "./corrections.js";
export { cellsWithFacets } from "./facets.js";
export { floorOf, fuse } from "./fusion.js";
export { type Hit, hit, hitSchema, hitTable } from "./hit.js";
export { nearness } from "./period.js";
export { parseQuery, type Query } from "./query.js";
export { bestMatches, type Scored, withCorrections } from "./rank.js";
export { rarestFirst } from "./rarity.js";
export { findMatches } from "./relevance.js";
export { searchCells, searchInput, searchOutput } from "./search.js";
export { cellsWithAll, indexedCells } from "./similar.js";
export { contentTerms, indexTerms, isStopWord, queryTerms } from "./terms.js";

export const searchPlugin = definePlugin({
  name: "search",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Keyword search, tag facets, lineage and diffs",
  migrations: MIGRATIONS,
  operations,
  writePath: async () => (await import("./write-path.js")).writePath,
});
