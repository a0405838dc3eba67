import type { Bundle, Json, Program, ReadSql, Sql } from "../../plugins/sdk/index.js";
import { isForeign } from "../spec.js";

/** For each member: its effective confidence, its status, and the edges that counted. */
export type Seen = Record<string, [effective: number, status: string, edges: string[]]>;

/** What the last deriving run left for the next. */
export interface Standpoint {
  /** Counts the saves, so that a run can tell whether another got there first. */
  revision: number;
  /** The operation's own state. */
  state: Json;
  seen: Seen;
  value?: number;
  status?: string;
  /** Identifies the alert that the run raised, so that the next does not repeat it. */
  lastAlert?: string;
  /** The projects whose text the state may hold. */
  projects: string[];
}

type Version = Pick<Program, "id" | "version">;

interface Row {
  revision: number;
  state: string;
  seen: string;
  value: number | null;
  status: string | null;
  last_alert: string | null;
  projects: string;
}

export function standpointOf(sql: ReadSql, { id, version }: Version): Standpoint {
  const row = sql.get<Row>(
    "SELECT * FROM program_state WHERE program_id = ? AND version = ?",
    id,
    version,
  );

  return {
    revision: row?.revision ?? 0,
    state: JSON.parse(row?.state ?? "null"),
    seen: JSON.parse(row?.seen ?? "{}"),
    value: row?.value ?? undefined,
    status: row?.status ?? undefined,
    lastAlert: row?.last_alert ?? undefined,
    projects: JSON.parse(row?.projects ?? "[]"),
  };
}

export function revisionOf(sql: ReadSql, { id, version }: Version): number {
  const query = "SELECT revision FROM program_state WHERE program_id = ? AND version = ?";

  return sql.get<Pick<Row, "revision">>(query, id, version)?.revision ?? 0;
}

export function seenIn({ members }: Bundle): Seen {
  return Object.fromEntries(
    members.map(({ nodeId, effective, status, supporters, challengers }) => [
      nodeId,
      [effective, status, [...challengers, ...supporters].map((voice) => voice.id)],
    ]),
  );
}

export function currentOf(output: Record<string, unknown>): number | undefined {
  return typeof output.current === "number" ? output.current : undefined;
}

/** Anything that has a `passed` opens and closes, whatever else it calls its status. */
export function gateStatusOf({
  passed,
  status,
}: Record<string, unknown>): "pass" | "fail" | "inconclusive" | undefined {
  if (typeof passed !== "boolean") return undefined;

  return passed ? "pass" : status === "inconclusive" ? status : "fail";
}

export function saveStandpoint(
  sql: Sql,
  { id, version, spec }: Version & Pick<Program, "spec">,
  { bundle, projects }: { bundle: Bundle; projects: string[] },
  result: { output: Record<string, unknown>; state?: unknown },
  lastAlert?: string,
): void {
  const state = JSON.stringify(result.state ?? null);
  // The built-in operations keep only ids and numbers.
  const holdsText = isForeign(spec) && state.includes('"');

  sql.run(
    `INSERT INTO program_state VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET revision = revision + 1, state = excluded.state,
       seen = excluded.seen, value = excluded.value, status = excluded.status,
       last_alert = excluded.last_alert, projects = excluded.projects`,
    ...[id, version, state, JSON.stringify(seenIn(bundle))],
    ...[currentOf(result.output) ?? null, gateStatusOf(result.output) ?? null, lastAlert ?? null],
    JSON.stringify(holdsText ? projects : []),
  );
}
