import {
  ARCHIVED_TABLES,
  COPY_FINDERS,
  contribute,
  defineBuiltIn,
  HEALTH_CHECKS,
  METRICS,
  type Plugin,
  PROGRAMS,
  SANDBOX,
  SCHEDULER,
  STATUS_COUNTS,
  STATUS_WARNINGS,
  STORE_FOLDERS,
} from "../plugins/sdk/index.js";
import { programMetrics, statusCounts, statusWarnings } from "./monitoring.js";
import { operations as programOperations } from "./operations.js";
import { PLUGIN } from "./program.js";
import { CONSENT_FOLDER, Consent } from "./sandbox/consent.js";
import { guarded } from "./sandbox/guarded.js";
import { consentOperations } from "./sandbox/operations.js";
import type { Sandbox } from "./sandbox/sandbox.js";
import { schedulerOperations } from "./schedule/operations.js";
import { MIGRATIONS } from "./tables.js";

const operations = [...programOperations, ...schedulerOperations] as const;

/** Each instance owns one sandbox, whose processes start on first use. */
export function programsPlugin(): Plugin<
  readonly ((typeof operations)[number] | ReturnType<typeof consentOperations>[number])[]
> {
  const consent = new Consent();
  let started: Promise<Sandbox> | undefined;

  const sandbox = (): Promise<Sandbox> => {
    started ??= import("./sandbox/sandbox.js").then((module) => new module.Sandbox());

    return started;
  };

  return defineBuiltIn({
    name: PLUGIN,
    description: "Sandboxed programs that stand on bundles of claims",
    migrations: MIGRATIONS,
    families: ["program"],
    operations: [...operations, ...consentOperations(consent)],
    contributions: [
      contribute(SANDBOX, async (context) => guarded(await sandbox(), consent, context)),
      contribute(STORE_FOLDERS, () => ({ name: CONSENT_FOLDER })),
      contribute(PROGRAMS, async (context) =>
        (await import("./standing.js")).programsService(context),
      ),
      contribute(SCHEDULER, async (context) =>
        context.server
          ? (await import("./schedule/remote-scheduler.js")).remoteScheduler(context)
          : (await import("./schedule/scheduler.js")).localScheduler(context),
      ),
      contribute(STATUS_COUNTS, (context) => context.read(statusCounts)),
      contribute(STATUS_WARNINGS, (context) => context.read(statusWarnings)),
      contribute(METRICS, (context) => context.read(programMetrics)),
      contribute(COPY_FINDERS, async (context) => {
        const { derivedCopies } = await import("./runs/copies.js");

        return (cellIds) => context.read((graph) => derivedCopies(graph, cellIds));
      }),
      contribute(ARCHIVED_TABLES, async () =>
        (await import("./runs/archived.js")).archivedTables(),
      ),
      contribute(HEALTH_CHECKS, async (context) => [
        await (await import("./health.js")).checkSandbox(await sandbox(), consent.given(context)),
      ]),
    ],
    writePath: async () => (await import("./write-path.js")).writePath,
    close: async () => (await started)?.close(),
  });
}
