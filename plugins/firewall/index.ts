import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../sdk/index.js";

export const firewallPlugin = definePlugin({
  name: "firewall",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Refuses writes that hold a credential",
  writePath: async () => (await import("./write-path.js")).loadWritePath(),
});
