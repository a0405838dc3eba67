import {
  CHECKED_CELLS,
  CHECKOUT,
  CHECKS,
  COPY_FINDERS,
  contribute,
  defineBuiltIn,
  VERDICT,
} from "../plugins/sdk/index.js";
import { compare } from "./compare/operation.js";
import { failures, ingest, ledger, post, report, retire, rules, standing } from "./operations.js";
import { carry, flaky, measure, reuse } from "./policy-operations.js";
import { gate, installHook, run, verifyCommit } from "./repository-operations.js";
import { show } from "./show/operation.js";
import { MIGRATIONS } from "./tables.js";

export { uploadSchema } from "./fields.js";

/** For the server, which takes a report as a request's body. */
export const loadUpload = () => import("./upload.js");

export const checkerPlugin = defineBuiltIn({
  name: "checker",
  description: "Verdicts of tests and CI as evidence, tied to a commit",
  requires: ["firewall"],
  migrations: MIGRATIONS,
  families: [VERDICT],
  operations: [
    ...([
      run,
      verifyCommit,
      report,
      ingest,
      measure,
      compare,
      reuse,
      gate,
      show,
      ledger,
      flaky,
      retire,
      installHook,
    ] as const),
    ...([post, standing, failures, rules, carry] as const),
  ],
  contributions: [
    contribute(CHECKOUT, async (context) => (await import("./checkout.js")).checkoutOf(context)),
    contribute(CHECKS, async (context) => {
      const { beginCheck } = await import("./running-check.js");

      return (check, dir) => beginCheck(check, dir, context);
    }),
    contribute(CHECKED_CELLS, async () => (await import("./ledger.js")).checkedCells),
    contribute(COPY_FINDERS, async (context) => {
      const { otherEdgesOf } = await import("./stored.js");

      return (ids) => context.read((graph) => ids.flatMap((id) => otherEdgesOf(graph, id)));
    }),
  ],
  writePath: async () => (await import("./write-path.js")).writePath,
});
