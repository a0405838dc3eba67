import { definePlugin, PLUGIN_API_VERSION, VERSION } from "../../sdk/index.js";
import { MIGRATIONS, projectNames, writePath } from "./names.js";
import { operations } from "./operations.js";

export const projectsPlugin = definePlugin({
  name: "projects",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Groups clones, worktrees and moved folders under one project's name",
  requires: ["chats"],
  migrations: MIGRATIONS,
  operations,
  projectNames,
  writePath: () => writePath,
});
