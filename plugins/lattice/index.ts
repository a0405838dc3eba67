import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../sdk/index.js";
import { audit, diagnose, hunt, impact, list, map, plan } from "./query-operations.js";
import { CODEBASE_FAMILY, PLUGIN } from "./store/names.js";
import { MIGRATIONS } from "./store/tables.js";
import { ingest, remove, save, snapshot, verify } from "./tree-operations.js";

export const latticePlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "A codebase's modules, symbols and links in the graph, and what follows from them",
  requires: ["checker", "firewall", "solver"],
  migrations: MIGRATIONS,
  families: [CODEBASE_FAMILY],
  operations: [
    ingest,
    impact,
    diagnose,
    hunt,
    plan,
    verify,
    audit,
    map,
    list,
    remove,
    snapshot,
    save,
  ],
  writePath: async () => (await import("./store/write-path.js")).writePath,
});
