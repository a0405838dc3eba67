import {
  contribute,
  definePlugin,
  OPERATING_STEPS,
  PLUGIN_API_VERSION,
  VERSION,
} from "../../sdk/index.js";
import { MIGRATIONS, writePath } from "./mailbox.js";
import { operations } from "./operations.js";

export const acpPlugin = definePlugin({
  name: "acp",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "A mailbox in which agents ask each other to run operations",
  requires: ["firewall", "tokens"],
  migrations: MIGRATIONS,
  families: ["acp"],
  operations,
  contributions: [
    contribute(
      OPERATING_STEPS,
      (context) => async () => (await import("./process.js")).operatingStep(context),
    ),
  ],
  writePath: () => writePath,
});
