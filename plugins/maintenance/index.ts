import { contribute, definePlugin } from "../../kernel/index.js";
import { PLUGIN_API_VERSION, STATUS_WARNINGS, VERSION } from "../../schemas/index.js";
import { backupOperations } from "./backup/operations.js";
import { strandedWarnings } from "./backup/stranded.js";
import { daemonOperations } from "./daemon.js";
import { fileOperations } from "./file-operations.js";
import { beliefs, maintenance } from "./operations.js";
import { MIGRATIONS, PLUGIN, writePath } from "./tables.js";

export { OPERATING_STEPS, type Step } from "./daemon.js";
export { derivedBlocks, fileWitness } from "./witness.js";

export const maintenancePlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Reports of what needs attention, the daemon that files them, backups and repair",
  requires: ["core", "search", "compile", "memory"],
  migrations: MIGRATIONS,
  operations: [beliefs, maintenance, ...fileOperations, ...backupOperations, ...daemonOperations],
  contributions: [contribute(STATUS_WARNINGS, (context) => context.read(strandedWarnings))],
  writePath: () => writePath,
});
