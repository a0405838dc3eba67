import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../sdk/index.js";
import { retrievalEvalPlugin } from "./retrieval/index.js";
import { evalsPlugin } from "./suites/index.js";

export const evalPlugin = definePlugin({
  name: "eval",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Measures what the store answers",
  parts: [evalsPlugin, retrievalEvalPlugin],
});
