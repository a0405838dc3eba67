import { contribute, definePlugin } from "../kernel/index.js";
import { CHECKOUT, COPY_FINDERS, PLUGIN_API_VERSION, VERSION } from "../schemas/index.js";
import { failures, ingest, ledger, post, report, retire, standing } from "./operations.js";
import { gate, installHook, run, verifyCommit } from "./repository-operations.js";
import { MIGRATIONS } from "./tables.js";

export type { Repository } from "./git.js";

export const loadCheckerToolkit = () => import("./toolkit.js");

export const checkerPlugin = definePlugin({
  name: "checker",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Verdicts of tests and CI as evidence, tied to a commit",
  requires: ["firewall"],
  migrations: MIGRATIONS,
  operations: [
    ...([run, verifyCommit, report, ingest, gate, ledger, retire, installHook] as const),
    ...([post, standing, failures] as const),
  ],
  contributions: [
    contribute(CHECKOUT, async (context) => (await import("./checkout.js")).checkoutOf(context)),
    contribute(COPY_FINDERS, async (context) => {
      const { otherEdgesOf } = await import("./stored.js");

      return (ids) => context.read((graph) => ids.flatMap((id) => otherEdgesOf(graph, id)));
    }),
  ],
  writePath: async () => (await import("./write-path.js")).writePath,
});
