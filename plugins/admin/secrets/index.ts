import {
  contribute,
  definePlugin,
  PLUGIN_API_VERSION,
  STORE_FOLDERS,
  VERSION,
} from "../../sdk/index.js";
import { operations } from "./operations.js";

export const secretsPlugin = definePlugin({
  name: "secrets",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Encrypted values in a file of their own, outside the graph",
  operations,
  contributions: [
    contribute(STORE_FOLDERS, async () => {
      const { FOLDER, readVault } = await import("./vault-file.js");

      return { name: FOLDER, read: readVault };
    }),
  ],
});
