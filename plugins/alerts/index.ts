import {
  ALERT_SINKS,
  BACKGROUND_TASKS,
  CHANNEL_KINDS,
  contribute,
  defineBuiltIn,
  METRICS,
  STATUS_COUNTS,
  STATUS_WARNINGS,
  STORE_FOLDERS,
} from "../sdk/index.js";
import { add, enable, list, remove, writePath } from "./channels.js";
import { dashboard } from "./dashboard.js";
import { deliveries, redeliver, test } from "./deliveries.js";
import { alertMetrics, statusCounts, statusWarnings } from "./monitoring.js";
import { enqueue } from "./outbox.js";
import { silence, silences, unsilence } from "./silences.js";
import { MIGRATIONS } from "./tables.js";

export const alertsPlugin = defineBuiltIn({
  name: "alerts",
  description: "An outbox of alerts, delivered to Slack, to signed webhooks and to GitHub",
  migrations: MIGRATIONS,
  operations: [
    ...([add, list, enable, remove, test, deliveries, redeliver] as const),
    ...([silence, silences, unsilence, dashboard] as const),
  ],
  contributions: [
    contribute(ALERT_SINKS, (context) => ({
      enqueue: (sql, alert, channels) => void enqueue(sql, alert, channels, context.now()),
    })),
    // Before the courier, so that `worker --once` sends what this queues.
    contribute(BACKGROUND_TASKS, async (context) =>
      (await import("./statuses/reporter.js")).createReporter(context),
    ),
    contribute(BACKGROUND_TASKS, async (context) =>
      (await import("./courier.js")).createCourier(context),
    ),
    contribute(CHANNEL_KINDS, async () => (await import("./slack.js")).slack),
    contribute(CHANNEL_KINDS, async () => (await import("./webhook.js")).webhook),
    contribute(CHANNEL_KINDS, async () => (await import("./statuses/github.js")).github),
    contribute(STORE_FOLDERS, async () => ({ name: (await import("./endpoints.js")).FOLDER })),
    contribute(STATUS_COUNTS, (context) => context.read(statusCounts)),
    contribute(STATUS_WARNINGS, (context) => context.read(statusWarnings)),
    contribute(METRICS, (context) => context.read(alertMetrics)),
  ],
  writePath: () => writePath,
});
