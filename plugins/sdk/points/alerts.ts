import { defineExtensionPoint } from "../../../schemas/extension.js";
import type { CheckState } from "../../../schemas/program.js";
import type { Sql } from "../../../schemas/sql.js";

/** What a channel is told. As JSON, it is the `data` of a webhook. */
export interface Alert {
  id: string;
  /** A `firing` alert is followed by a `resolved` one on recovery. A `notice` stands alone. */
  status: "firing" | "resolved" | "notice";
  /** Only a `commit-status` channel gets a `status`. */
  cause: "evidence" | "errors" | "test" | "status" | "replica";
  at: string;
  summary: string;
  reasons: string[];
  program: { id: string; name: string; operation: string };
  runId?: string;
  /** The commit that a declared gate judged, or that somebody approved, rejected or let through. */
  commit?: string;
  /** Its page on the dashboard, if a server has said where that is. */
  url?: string;
  /** The program's value. */
  before?: number;
  after?: number;
  /** The member that moved most. */
  member?: { id: string; handle: string; title: string; before: number; after: number };
  /** What moved it, and who wrote that. */
  evidence: { id: string; actor: string; action: string; title: string }[];
  /** A gate's checks, with those that keep it shut first. */
  checks?: CheckState[];
}

export interface AlertSink {
  /** Called inside the run's transaction. `channels` is the spec's `alerts`. */
  enqueue(sql: Sql, alert: Alert, channels: string[] | undefined): void;
}

export const ALERT_SINKS = defineExtensionPoint<AlertSink>("alert-sinks");

export interface ChannelRequest {
  alert: Alert;
  /** The same on every attempt, so that a receiver can drop repeats. */
  deliveryId: string;
  url: string;
  secret?: string;
  signal: AbortSignal;
}

/** `detail` goes into the delivery log, so it must not quote the URL. */
export type ChannelResult =
  | { outcome: "delivered"; detail: string; afterMs?: number }
  | { outcome: "retry"; detail: string; afterMs?: number }
  /** `gone` also disables the channel. */
  | { outcome: "failed" | "gone"; detail: string };

export interface ChannelKind {
  kind: string;
  /** Whether a channel of this kind gets a signing key. */
  signed?: boolean;
  /** The least time between two messages to one channel. */
  minIntervalMs?: number;
  /** A rejection counts as a reason to retry. */
  send(request: ChannelRequest): Promise<ChannelResult>;
}

export const CHANNEL_KINDS = defineExtensionPoint<ChannelKind>("channel-kinds");
