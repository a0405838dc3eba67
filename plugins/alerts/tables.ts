/** All operational, and none holds a channel's URL or its key. */
export const MIGRATIONS = [
  `
  CREATE TABLE alert_channels (
    name       TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    disabled   TEXT,
    wait_until INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE alert_deliveries (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    channel    TEXT NOT NULL,
    program_id TEXT NOT NULL,
    cause      TEXT NOT NULL,
    status     TEXT NOT NULL,
    state      TEXT NOT NULL,
    queued_at  INTEGER NOT NULL,
    next_at    INTEGER,
    attempts   INTEGER NOT NULL DEFAULT 0,
    log        TEXT NOT NULL DEFAULT '[]',
    alert      TEXT NOT NULL
  ) STRICT;
  CREATE INDEX alert_deliveries_due ON alert_deliveries (channel, next_at) WHERE next_at IS NOT NULL;
  CREATE INDEX alert_deliveries_in_line ON alert_deliveries (channel, program_id, state);
  CREATE INDEX alert_deliveries_by_state ON alert_deliveries (state, queued_at);

  CREATE TABLE alert_totals (
    channel  TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    PRIMARY KEY (channel, outcome)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE alert_silences (
    id         TEXT PRIMARY KEY,
    program_id TEXT,
    channel    TEXT,
    until      INTEGER NOT NULL,
    actor      TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  `,
  "ALTER TABLE alert_channels ADD COLUMN timed_at INTEGER NOT NULL DEFAULT 0",
  `
  ALTER TABLE alert_channels ADD COLUMN project TEXT;
  ALTER TABLE alert_channels ADD COLUMN dashboard TEXT;

  CREATE TABLE alert_commits (
    channel   TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    heard_at  INTEGER NOT NULL,
    seq       INTEGER NOT NULL,
    due_at    INTEGER NOT NULL,
    turn      INTEGER NOT NULL DEFAULT 0,
    stale     INTEGER NOT NULL DEFAULT 0,
    said      TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (channel, commit_id)
  ) STRICT;
  `,
  "CREATE TABLE alert_dashboard (url TEXT NOT NULL) STRICT",
];

/** The kind of channel that `--github` adds. */
export const COMMIT_STATUS = "commit-status";

export interface ChannelRow {
  name: string;
  kind: string;
  created_at: number;
  /** Why it is off. */
  disabled: string | null;
  /** A sender's lease, the endpoint's Retry-After, or the pause between two messages. */
  wait_until: number;
  /** The latest time from which a wait was counted, for it or for one of its deliveries. */
  timed_at: number;
  /** If it takes commit statuses, and so no alerts: whose gates they are, and where they link to. */
  project: string | null;
  dashboard: string | null;
}

/** A commit whose statuses a channel keeps true. */
export interface CommitRow {
  channel: string;
  commit_id: string;
  /** The time and the position of its latest verdict or act. */
  heard_at: number;
  seq: number;
  due_at: number;
  /** It rises with every change, so that an answer from before that is not used. */
  turn: number;
  /** 1 if the channel was replaced since `said`. */
  stale: number;
  /** JSON: for each gate, the last status that was queued. */
  said: string;
}

export const DELIVERY_STATES = ["pending", "silenced", "delivered", "failed", "dropped"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];

/** The states of a delivery that may yet be sent, as SQL. */
export const OPEN = "('pending', 'silenced')";

export interface DeliveryRow {
  seq: number;
  id: string;
  channel: string;
  program_id: string;
  cause: string;
  status: string;
  state: DeliveryState;
  queued_at: number;
  /** Null once closed, and while an earlier alert of the same program is ahead of it. */
  next_at: number | null;
  attempts: number;
  log: string;
  alert: string;
}

export interface SilenceRow {
  id: string;
  program_id: string | null;
  channel: string | null;
  until: number;
  actor: string;
}
