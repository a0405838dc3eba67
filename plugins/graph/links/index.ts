import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../../sdk/index.js";
import { MIGRATIONS, writePath } from "./keys.js";
import { operations } from "./operations.js";

export const linksPlugin = definePlugin({
  name: "links",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Relates each cell to its closest ones, and says why",
  requires: ["search"],
  migrations: MIGRATIONS,
  operations,
  writePath: () => writePath,
});
