import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../../sdk/index.js";
import { daemonOperations } from "./daemon.js";
import { beliefs, maintenance } from "./operations.js";
import { MIGRATIONS, PLUGIN, writePath } from "./tables.js";

export const maintenancePlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Reports of what needs attention, and the daemon that files them",
  requires: ["search"],
  migrations: MIGRATIONS,
  operations: [beliefs, maintenance, ...daemonOperations],
  writePath: () => writePath,
});
