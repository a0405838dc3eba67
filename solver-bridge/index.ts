import {
  contribute,
  definePlugin,
  PLUGIN_API_VERSION,
  SOLVERS,
  STORE_FOLDERS,
  VERSION,
} from "../plugins/sdk/index.js";
import { add, list, remove, run, show } from "./operations.js";

export const solverPlugin = definePlugin({
  name: "solver",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Computed results as evidence, each checked by an independent verifier",
  requires: ["firewall"],
  operations: [list, show, run, add, remove],
  contributions: [
    contribute(SOLVERS, async () => (await import("./threads.js")).builtInSolvers()),
    contribute(STORE_FOLDERS, async () => ({
      name: (await import("./external/registry.js")).FOLDER,
    })),
  ],
});
