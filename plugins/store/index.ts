import { contribute, defineBuiltIn, STATUS_WARNINGS } from "../sdk/index.js";
import { archivePlugin } from "./archive/index.js";
import { backupOperations } from "./backup/operations.js";
import { strandedWarnings } from "./backup/stranded.js";
import { importsPlugin } from "./imports/index.js";
import { fileOperations } from "./repair/operations.js";
import { replicaPlugin } from "./replica/index.js";

export type { Replication } from "./replica/claim.js";

export const loadReplication = () => import("./replica/claim.js");

export const storePlugin = defineBuiltIn({
  name: "store",
  description: "Backups, replicas, repair, archives, audit bundles and imports",
  parts: [archivePlugin, importsPlugin, replicaPlugin],
  operations: [...fileOperations, ...backupOperations],
  contributions: [contribute(STATUS_WARNINGS, (context) => context.read(strandedWarnings))],
});
