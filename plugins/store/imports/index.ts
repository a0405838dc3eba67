import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../../sdk/index.js";
import { operations } from "./operations.js";
import { PLUGIN } from "./report.js";

export { reportBlocks, reportSchema } from "./report.js";

export const importsPlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Imports from the earlier runtime, mem0, Zep and the reference MCP memory server",
  operations,
});
