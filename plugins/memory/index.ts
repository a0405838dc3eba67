import {
  ARCHIVED_TABLES,
  contribute,
  DUPLICATE_FINDERS,
  definePlugin,
  PLUGIN_API_VERSION,
  VERSION,
} from "../sdk/index.js";
import { factsPlugin } from "./facts/index.js";
import { manageOperations } from "./notes/manage-operations.js";
import { PACK_FAMILY, PLUGIN } from "./notes/names.js";
import { noteOperations } from "./notes/note-operations.js";
import { MIGRATIONS } from "./notes/tables.js";
import { twinGroups } from "./notes/twins.js";
import { packOperations } from "./packs/operations.js";

export const memoryPlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "One-line memory, facts, saved state and knowledge packs",
  requires: ["search", "firewall"],
  migrations: MIGRATIONS,
  families: [PACK_FAMILY],
  operations: [...noteOperations, ...manageOperations, ...packOperations],
  parts: [factsPlugin],
  contributions: [
    contribute(DUPLICATE_FINDERS, () => twinGroups),
    contribute(ARCHIVED_TABLES, () => [{ name: "memory_uses", columns: ["id", "uses"] }]),
  ],
  writePath: async () => (await import("./notes/write-path.js")).writePath,
});
