import { definePlugin } from "../../kernel/index.js";
import { PLUGIN_API_VERSION, VERSION } from "../../schemas/index.js";
import { auditExport, auditVerify } from "./audit-operations.js";
import { exportArchive, importArchive } from "./operations.js";

export const archivePlugin = definePlugin({
  name: "archive",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Archives and audit bundles",
  requires: ["facts", "firewall", "imports"],
  operations: [exportArchive, importArchive, auditExport, auditVerify],
});
