import { type Graph, type Issue, type Metric, plural } from "../sdk/index.js";
import { allChannels, channelNames } from "./outbox.js";
import type { DeliveryState } from "./tables.js";

const STUCK_MS = 60_000;

interface Group {
  channel: string;
  count: number;
  oldest: number;
}

function byChannel({ sql }: Graph, state: DeliveryState): Group[] {
  return sql.all(
    `SELECT channel, count(*) AS count, min(queued_at) AS oldest FROM alert_deliveries
     WHERE state = ? AND cause <> 'test' GROUP BY channel`,
    state,
  );
}

export function statusCounts(graph: Graph): Record<string, number> {
  return {
    pendingDeliveries: byChannel(graph, "pending").reduce((sum, { count }) => sum + count, 0),
  };
}

export function statusWarnings(graph: Graph): Issue[] {
  const channels = allChannels(graph.sql);
  const remedy = "See `recall alert deliveries`.";
  const alerts = (count: number): string => plural(count, "alert");

  const disabled = channels
    .filter((channel) => channel.disabled !== null)
    .map(({ name, disabled: cause }) => ({
      code: "channel_disabled",
      message: `The channel ${name} is off, since it answered ${cause}. Its alerts are not sent.`,
      remedy: `Run \`recall alert enable ${name}\`, or add it again with --replace.`,
    }));

  const waiting = byChannel(graph, "pending").flatMap(({ channel, count, oldest }) => {
    if (!channels.some(({ name }) => name === channel)) {
      const message = `The channel ${channel} does not exist, and has ${alerts(count)} waiting.`;

      return [{ code: "channel_missing", message, remedy: "Add it." }];
    }

    const message = `The channel ${channel} has ${alerts(count)} waiting, for over a minute.`;

    return graph.now - oldest > STUCK_MS ? [{ code: "deliveries_waiting", message, remedy }] : [];
  });

  const failed = byChannel(graph, "failed").map(({ channel, count }) => ({
    code: "deliveries_failed",
    message: `The channel ${channel} never received ${alerts(count)}.`,
    remedy,
  }));

  return [...disabled, ...waiting, ...failed];
}

export function alertMetrics(graph: Graph): Metric[] {
  const pending = new Map(byChannel(graph, "pending").map((group) => [group.channel, group]));
  const channels = [...new Set([...channelNames(graph.sql), ...pending.keys()])];
  const perChannel = (measure: (group?: Group) => number): Metric["samples"] =>
    channels.map((channel) => ({ labels: { channel }, value: measure(pending.get(channel)) }));

  return [
    {
      name: "recall_alert_deliveries_total",
      help: "Delivery attempts, by outcome",
      type: "counter",
      samples: graph.sql
        .all<{ channel: string; outcome: string; attempts: number }>("SELECT * FROM alert_totals")
        .map(({ attempts, ...labels }) => ({ labels, value: attempts })),
    },
    {
      name: "recall_alert_deliveries_pending",
      help: "Alerts in the outbox",
      type: "gauge",
      samples: perChannel((group) => group?.count ?? 0),
    },
    {
      name: "recall_alert_lag_seconds",
      help: "How long the oldest of them has waited",
      type: "gauge",
      samples: perChannel((group) => (graph.now - (group?.oldest ?? graph.now)) / 1000),
    },
  ];
}
