import * as z from "zod";
import {
  closedObject,
  contribute,
  defineBuiltIn,
  defineOperation,
  HEALTH_CHECKS,
  METRICS,
  REPLICAS,
  RESTORES,
  restoresIn,
  STATUS_WARNINGS,
  toIso,
  toned,
} from "../../sdk/index.js";
import { steps } from "./steps.js";
import { writePath } from "./stopped.js";
import { MIGRATIONS } from "./tables.js";

const monitoring = () => import("./monitoring.js");

const accept = defineOperation({
  name: "replica.accept",
  summary: "Accept a restored store as it is, so that gates open on its evidence again",
  description:
    "A refutation, a freeze or a revocation from just before the loss may be missing. Write those again first.",
  access: "write",
  permission: "admin",
  remote: "store",
  input: () => closedObject({}),
  output: () =>
    z.object({
      accepted: z.boolean(),
      /** Missing if no restore was waiting. */
      restoredAt: z.string().optional(),
    }),
  run: (_, context) =>
    context.transaction(({ graph, notePolicy }) => {
      const restores = restoresIn(graph());
      const [restore] = restores;
      if (!restore) return { accepted: false };

      const restoredAt = toIso(restore.at);
      const links = [{ target: RESTORES, role: "acceptance" }];
      notePolicy(
        "replica.accept",
        { restoredAt },
        { links, facts: { accepts: restores.map(({ id }) => id) } },
      );

      return { accepted: true, restoredAt };
    }),
  cli: { examples: ["replica accept"] },
  view: ({ restoredAt }) => [
    {
      line: restoredAt
        ? [toned("good", "Accepted"), `the restore of ${restoredAt}.`]
        : ["No restore is waiting to be accepted."],
    },
  ],
});

export const replicaPlugin = defineBuiltIn({
  name: "replica",
  description: "A copy of the store in a bucket, kept by Litestream",
  migrations: MIGRATIONS,
  operations: [accept, ...steps],
  writePath: () => writePath,
  contributions: [
    contribute(REPLICAS, async (context) => (await monitoring()).replicasOf(context)),
    contribute(HEALTH_CHECKS, async (context) => (await monitoring()).healthChecks(context)),
    contribute(STATUS_WARNINGS, async (context) => (await monitoring()).statusWarnings(context)),
    contribute(METRICS, async (context) => (await monitoring()).metrics(context)),
  ],
});
