import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../../sdk/index.js";
import { operations } from "./operations.js";
import { PLUGIN } from "./overlay.js";

export const dagPlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Directed graphs laid over cells, with their order, cycles and conflicting paths",
  families: [PLUGIN],
  operations,
});
