import {
  type Alert,
  type ChannelResult,
  digestOf,
  type ReadSql,
  type Sql,
  toIso,
} from "../sdk/index.js";
import { linkFor } from "./dashboard.js";
import {
  type ChannelRow,
  type DeliveryRow,
  type DeliveryState,
  OPEN,
  type SilenceRow,
} from "./tables.js";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 5 * 60_000;
const DAY_MS = 24 * 60 * 60_000;
const GIVE_UP_MS = 3 * DAY_MS;
const KEEP_CLOSED_MS = 30 * DAY_MS;
/** Short, and renewed while a request is open, so that a killed sender holds up little. */
const LEASE_MS = 3000;
const LOGGED_ATTEMPTS = 20;
const CLOCK_TOLERANCE_MS = 60_000;

type Line = Pick<DeliveryRow, "channel" | "program_id">;

export function allChannels(sql: ReadSql): ChannelRow[] {
  return sql.all("SELECT * FROM alert_channels ORDER BY name");
}

export function channelNames(sql: ReadSql): string[] {
  return allChannels(sql).map(({ name }) => name);
}

/**
 * A program's alerts reach a channel in order, so that `resolved` never overtakes `firing`. Only
 * the first open one in each such line has a time, which keeps the worker's poll short.
 */
function promoteNext(sql: Sql, { channel, program_id }: Line, now: number): void {
  sql.run(
    `UPDATE alert_deliveries SET next_at = :now WHERE next_at IS NULL AND seq = (
       SELECT min(seq) FROM alert_deliveries
       WHERE channel = :channel AND program_id = :program_id AND state IN ${OPEN}
     )`,
    { now, channel, program_id },
  );
}

function noteTime(sql: Sql, channel: string, now: number): void {
  sql.run("UPDATE alert_channels SET timed_at = max(timed_at, ?) WHERE name = ?", now, channel);
}

export function clockWentBack(sql: ReadSql, now: number): boolean {
  const query = "SELECT 1 FROM alert_channels WHERE timed_at > ?";

  return sql.get(query, now + CLOCK_TOLERANCE_MS) !== undefined;
}

/** Waits that were counted while the clock was ahead would hold alerts back long after. */
export function followClock(sql: Sql, now: number): void {
  sql.run(
    `UPDATE alert_deliveries SET next_at = min(next_at, :now), queued_at = min(queued_at, :now)
     WHERE state IN ${OPEN}`,
    { now },
  );
  sql.run("UPDATE alert_channels SET wait_until = 0, timed_at = :now WHERE timed_at > :now", {
    now,
  });
}

export function silencedUntil(
  sql: ReadSql,
  { channel, program_id }: Line,
  now: number,
): number | undefined {
  const silence = sql.get<SilenceRow>(
    `SELECT * FROM alert_silences
     WHERE until > :now AND ifnull(program_id = :program_id, 1) AND ifnull(channel = :channel, 1)
     ORDER BY until DESC`,
    { now, channel, program_id },
  );

  return silence?.until;
}

/** It is for its one channel, and no silence holds it back: that would leave a stale success. */
export function isDirect(cause: string): boolean {
  return cause === "test" || cause === "status";
}

/** A channel that is named but not yet added still gets its row, and is sent to once it exists. */
export function enqueue(
  sql: Sql,
  alert: Alert,
  named: string[] | undefined,
  now: number,
): string[] {
  const { cause, status } = alert;
  const json = JSON.stringify({ ...alert, url: linkFor(sql, alert) });

  const forStatuses = allChannels(sql).flatMap(({ name, project }) => (project ? name : []));
  const channels = [...new Set(named ?? channelNames(sql))].filter(
    (name) => isDirect(cause) || !forStatuses.includes(name),
  );

  return channels.map((channel) => {
    const id = `msg_${digestOf([alert.id, channel])}`;
    const line = { channel, program_id: alert.program.id };
    const state = !isDirect(cause) && silencedUntil(sql, line, now) ? "silenced" : "pending";

    sql.run(
      `INSERT INTO alert_deliveries (id, channel, program_id, cause, status, state, queued_at, alert)
       VALUES (:id, :channel, :program_id, :cause, :status, :state, :now, :alert)`,
      { ...line, id, cause, status, state, now, alert: json },
    );
    promoteNext(sql, line, now);
    noteTime(sql, channel, now);

    return id;
  });
}

export function setState(
  sql: Sql,
  row: DeliveryRow,
  state: DeliveryState,
  now: number,
  nextAt?: number,
): void {
  sql.run(
    "UPDATE alert_deliveries SET state = ?, next_at = ? WHERE seq = ?",
    state,
    nextAt ?? null,
    row.seq,
  );
  promoteNext(sql, row, now);
}

/** After a silence, the channel hears only how things stand, and only if that is news to it. */
export function isStillNews(sql: ReadSql, row: DeliveryRow): boolean {
  const line =
    "channel = :channel AND program_id = :program_id AND cause = :cause AND status <> 'notice'";
  const { channel, program_id, cause, seq } = row;
  const params = { channel, program_id, cause, seq };

  const overtaken = sql.get(
    `SELECT 1 FROM alert_deliveries WHERE ${line} AND state IN ${OPEN} AND seq > :seq`,
    params,
  );
  if (overtaken || row.status === "notice") return false;

  const lastHeard = sql.get<Pick<DeliveryRow, "status">>(
    `SELECT status FROM alert_deliveries WHERE ${line} AND state = 'delivered' AND seq < :seq ORDER BY seq DESC`,
    params,
  );

  return row.status === "firing" || lastHeard?.status === "firing";
}

/** One sender at a time for each channel. */
export function lease(sql: Sql, channel: string, now: number): void {
  sql.run("UPDATE alert_channels SET wait_until = ? WHERE name = ?", now + LEASE_MS, channel);
  noteTime(sql, channel, now);
}

function retryDelay(attempts: number): number {
  const full = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempts);

  return Math.round(full * (0.8 + 0.2 * Math.random()));
}

/** Logs one attempt, and decides what becomes of the delivery and its channel. */
export function recordAttempt(
  sql: Sql,
  deliveryId: string,
  result: ChannelResult,
  now: number,
  pauseMs: number,
): void {
  // It is read again: while a request is open, its lease can lapse or its channel be removed.
  const row = sql.get<DeliveryRow>("SELECT * FROM alert_deliveries WHERE id = ?", deliveryId);
  if (!row) return;

  const { outcome, detail } = result;
  const log = [...JSON.parse(row.log), { at: toIso(now), outcome, detail }].slice(-LOGGED_ATTEMPTS);
  const askedMs = Math.min(DAY_MS, ("afterMs" in result && result.afterMs) || 0);

  sql.run(
    "UPDATE alert_deliveries SET attempts = attempts + 1, log = ? WHERE seq = ?",
    JSON.stringify(log),
    row.seq,
  );
  sql.run(
    "INSERT INTO alert_totals VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET attempts = attempts + 1",
    row.channel,
    outcome,
  );
  sql.run(
    "UPDATE alert_channels SET wait_until = ?, disabled = ifnull(?, disabled) WHERE name = ?",
    ...[now + Math.max(pauseMs, askedMs), outcome === "gone" ? detail : null, row.channel],
  );

  // A late failure must not reopen what was closed, or `firing` could follow its own `resolved`.
  if (outcome === "delivered") {
    setState(sql, row, "delivered", now);
  } else if (row.state === "pending" || row.state === "silenced") {
    const retries = outcome === "retry" && now - row.queued_at < GIVE_UP_MS && row.cause !== "test";

    if (retries) setState(sql, row, "pending", now, now + (askedMs || retryDelay(row.attempts)));
    else setState(sql, row, "failed", now);
  }

  sql.run(
    "DELETE FROM alert_deliveries WHERE state IN ('delivered', 'dropped') AND queued_at < ?",
    now - KEEP_CLOSED_MS,
  );
}

/** Queues a delivery again under the same id, with a fresh allowance of time. */
export function reopen(sql: Sql, row: DeliveryRow, now: number): void {
  sql.run(
    "UPDATE alert_deliveries SET state = 'pending', queued_at = ?, next_at = ? WHERE seq = ?",
    now,
    now,
    row.seq,
  );
}

/** An alert quotes titles and tests, so one that mentions what was purged keeps only its numbers. */
export function scrub(sql: Sql, cellId: string): void {
  const rows = sql.all<DeliveryRow>(
    "SELECT * FROM alert_deliveries WHERE instr(alert, ?)",
    cellId.slice(0, 8),
  );

  for (const row of rows) {
    const alert: Alert = JSON.parse(row.alert);
    const title = "(purged)";

    alert.reasons = [];
    alert.member &&= { ...alert.member, title };
    alert.checks &&= alert.checks.map(({ check, verdict, commit }) => ({ check, verdict, commit }));
    alert.evidence = alert.evidence.map((item) => ({ ...item, title }));

    sql.run("UPDATE alert_deliveries SET alert = ? WHERE seq = ?", JSON.stringify(alert), row.seq);
  }
}
