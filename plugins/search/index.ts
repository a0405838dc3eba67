import { contribute, defineBuiltIn, SEARCH } from "../sdk/index.js";
import { compilePlugin } from "./compile/index.js";
import { likenessPlugin } from "./likeness/index.js";
import { semanticPlugin } from "./semantic/index.js";
import { searchService } from "./words/find.js";
import { operations } from "./words/operations.js";
import { MIGRATIONS, writePath } from "./words/tables.js";

/** For a surface that has several threads. */
export const loadLocalModel = () => import("./semantic/local/runtime.js");

export const searchPlugin = defineBuiltIn({
  name: "search",
  description: "Search by words and meaning, packets, and notes on the same subject",
  migrations: MIGRATIONS,
  operations,
  parts: [semanticPlugin, compilePlugin, likenessPlugin],
  contributions: [contribute(SEARCH, searchService)],
  writePath: () => writePath,
});
