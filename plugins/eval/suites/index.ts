import {
  contribute,
  definePlugin,
  OPERATING_STEPS,
  PLUGIN_API_VERSION,
  VERSION,
} from "../../sdk/index.js";
import { operations } from "./operations.js";
import { MIGRATIONS } from "./runs.js";
import { PLUGIN } from "./suite.js";

export const evalsPlugin = definePlugin({
  name: PLUGIN,
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Suites of queries, with what the graph is expected to answer",
  requires: ["compile"],
  migrations: MIGRATIONS,
  families: ["eval-suite"],
  operations,
  contributions: [
    contribute(
      OPERATING_STEPS,
      (context) => async () => (await import("./run.js")).operatingStep(context),
    ),
  ],
});
