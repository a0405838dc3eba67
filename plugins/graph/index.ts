import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../sdk/index.js";
import { corePlugin } from "./core/index.js";
import { dagPlugin } from "./dag/index.js";
import { linksPlugin } from "./links/index.js";
import { maintenancePlugin } from "./maintenance/index.js";
import { pagesPlugin } from "./pages/index.js";

export const graphPlugin = definePlugin({
  name: "graph",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Cells, edges, reviews and rollbacks, and reports on them",
  parts: [corePlugin, linksPlugin, maintenancePlugin, dagPlugin, pagesPlugin],
});
