// In a run of rollbacks each cancels the one before, so every second one stands. Whether one does
// follows from its distance to the top, and no stack is walked.
import type { Entry, ReadSql, RollbackRow, Sql } from "../../schemas/index.js";

const BY_ID = "SELECT subject, run, depth FROM rollbacks WHERE entry_id = ?";
const EXISTS = "(at <= :until AND seq <= :upTo)";

/** Which entries exist. */
interface Horizon {
  present: boolean;
  until: number;
  upTo: number;
}

export function projectRollback(sql: Sql, { id, seq, at, targetId }: Entry): void {
  const below = sql.get<RollbackRow>(BY_ID, targetId);
  const isTaken =
    below && sql.get("SELECT 1 FROM rollbacks WHERE run = ? AND depth > ?", below.run, below.depth);
  const place =
    below && !isTaken
      ? [below.run, below.depth + 1, null, null]
      : [seq, 0, below?.run ?? null, below?.depth ?? null];

  sql.run(
    "INSERT INTO rollbacks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    ...[id, seq, at, below?.subject ?? targetId, ...place],
  );
}

function standsAt(sql: ReadSql, horizon: Horizon, run: number, depth: number): boolean {
  const params = { run, depth, until: horizon.until, upTo: horizon.upTo };
  const above = "SELECT depth FROM rollbacks WHERE run = :run AND depth > :depth";
  const missing = horizon.present
    ? undefined
    : sql.get<RollbackRow>(`${above} AND NOT ${EXISTS} ORDER BY depth`, params);
  const top = missing
    ? missing.depth - 1
    : (sql.get<RollbackRow>(`${above} ORDER BY depth DESC`, params)?.depth ?? depth);

  // A fork that stands cancels its rollback, whatever lies above that one in the run.
  const cancelled = sql
    .all<{ run: number; depth: number }>(
      `SELECT run, fork_at AS depth FROM rollbacks
       WHERE fork_of = :run AND fork_at BETWEEN :depth AND :top AND ${EXISTS} ORDER BY fork_at`,
      { ...params, top },
    )
    .find((fork) => standsAt(sql, horizon, fork.run, 0));

  return ((cancelled ? cancelled.depth + 1 : top) - depth) % 2 === 0;
}

export function rollbackStands(sql: ReadSql, horizon: Horizon, entryId: string): boolean {
  const place = sql.get<RollbackRow>(BY_ID, entryId);

  return !place || standsAt(sql, horizon, place.run, place.depth);
}
