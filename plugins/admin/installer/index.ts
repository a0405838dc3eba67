import {
  contribute,
  definePlugin,
  HEALTH_CHECKS,
  PLUGIN_API_VERSION,
  type Plugin,
  PROGRAM_OPERATIONS,
  STORE_FOLDERS,
  VERSION,
} from "../../sdk/index.js";
import type { TryOut } from "./manage.js";
import { operationsWith } from "./operations.js";
import { FOLDER, MIGRATIONS } from "./registry.js";

const hosting = () => import("./hosting.js");

/** `tryOut` comes from whoever assembles the plugins, since only they know the whole set. */
export function installerPlugin(
  tryOut: TryOut,
): Plugin<readonly ReturnType<typeof operationsWith>[number][]> {
  return definePlugin({
    name: "installer",
    version: VERSION,
    apiVersion: PLUGIN_API_VERSION,
    description: "Adds third-party plugins, and runs the sandboxed ones",
    migrations: MIGRATIONS,
    operations: operationsWith(tryOut),
    contributions: [
      contribute(STORE_FOLDERS, () => ({ name: FOLDER })),
      contribute(PROGRAM_OPERATIONS, async (context) =>
        (await hosting()).hostedOperations(context),
      ),
      contribute(HEALTH_CHECKS, async (context) =>
        (await import("./manage.js")).checkPlugins(context),
      ),
    ],
    writePath: async () => ({ hostedHooks: (await hosting()).hostedHooks }),
  });
}
