import type { Program, ReadSql, Run, Sql } from "../../plugins/sdk/index.js";
import type { Reads } from "../runs/bundle.js";
import { isForeign } from "../spec.js";
import { settingsOf } from "../tables.js";
import { nextSlot } from "./slots.js";

/** Changes that follow a run within this time are answered by one further run. */
const REST_MS = 200;
const CLOCK_TOLERANCE_MS = 60_000;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 5 * 60_000;

/** One row for each enabled program. Its times say why and when it should run next. */
export interface AgendaRow {
  program_id: string;
  schedule: string | null;
  /** 1 if its code is somebody else's. */
  custom: number;
  /** The last journal entry that changed what it reads, and the time of the first. */
  changed_seq: number | null;
  changed_at: number | null;
  expires_at: number | null;
  slot_at: number | null;
  retry_at: number | null;
  /** Counts deriving runs, failed ones included. */
  settled: number;
  /** Failed runs in a row. */
  errors: number;
  /** When it is due for a reason other than its schedule. */
  woken_at: number;
  due_at: number;
}

export function agendaOf(sql: ReadSql, programId: string): AgendaRow | undefined {
  return sql.get("SELECT * FROM program_agenda WHERE program_id = ?", programId);
}

/** The little that a commit has to check again. */
export function progressOf(
  sql: ReadSql,
  programId: string,
): Pick<AgendaRow, "settled" | "changed_seq"> | undefined {
  return sql.get("SELECT settled, changed_seq FROM program_agenda WHERE program_id = ?", programId);
}

export function triggerOf(row: AgendaRow, now: number): Run["trigger"] | undefined {
  if (row.due_at > now) return undefined;
  if (row.slot_at !== null && row.slot_at <= now) return "schedule";
  if (row.retry_at !== null && row.retry_at <= now) return "retry";

  return row.changed_at === null ? "expiry" : "change";
}

/** One batch of entries that changed what a program reads: those past `after`, up to `seq`. */
export interface Change {
  after: number;
  seq: number;
  at: number;
}

/** Notes that a change bears on these programs. `which` is trusted SQL. */
export function wake(sql: Sql, change: Change, which: string, ...params: string[]): void {
  const { after, seq, at } = change;

  sql.run(
    `UPDATE program_agenda SET changed_seq = ?, changed_at = ifnull(changed_at, ?) WHERE ${which}`,
    ...[seq, at, ...params],
  );
  sql.run(
    `REPLACE INTO program_changes
     SELECT program_id, ?, ?, ? FROM program_agenda WHERE on_change AND ${which}`,
    ...[after, seq, at, ...params],
  );
}

/** The first change that the program has not seen, beyond a position in the journal. */
export function changeAfter(sql: ReadSql, programId: string, seq: number): Change | undefined {
  return sql.get(
    "SELECT * FROM program_changes WHERE program_id = ? AND after >= ? ORDER BY after LIMIT 1",
    programId,
    seq,
  );
}

export function noteTime(sql: Sql, now: number): void {
  sql.run("UPDATE program_settings SET clock = :now WHERE clock < :now", { now });
}

/** Times that were set while the clock was ahead would keep programs waiting long after. */
export function followClock(sql: Sql, head: number, now: number): void {
  if (settingsOf(sql).clock > now + CLOCK_TOLERANCE_MS) {
    sql.run("UPDATE program_settings SET clock = ?", now);
    sql.run("UPDATE program_changes SET at = min(at, ?)", now);
    sql.run("DELETE FROM program_workers WHERE seen_at > ?", now);
    sql.run(
      `UPDATE program_agenda SET rest_until = 0, lease_until = 0, retry_at = min(retry_at, :now),
         changed_at = :now, changed_seq = :head`,
      { now, head },
    );

    for (const row of sql.all<AgendaRow>("SELECT * FROM program_agenda WHERE slot_at > ?", now)) {
      sql.run(
        "UPDATE program_agenda SET slot_at = ? WHERE program_id = ?",
        nextSlot(JSON.parse(row.schedule ?? "{}"), now) ?? null,
        row.program_id,
      );
    }
  }

  noteTime(sql, now);
}

/** Follows a change to the program itself. A schedule that stays the same keeps its next slot. */
export function enlist(
  sql: Sql,
  programId: string,
  program: Program | undefined,
  now: number,
): void {
  if (!program?.enabled) {
    sql.run("DELETE FROM program_agenda WHERE program_id = ?", programId);
    sql.run("DELETE FROM program_changes WHERE program_id = ?", programId);

    return;
  }

  const { schedule, onChange } = program.spec;

  sql.run(
    `INSERT INTO program_agenda (program_id, custom, on_change, schedule, slot_at)
     VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET custom = excluded.custom, on_change = excluded.on_change,
       schedule = excluded.schedule,
       slot_at = iif(schedule IS excluded.schedule, slot_at, excluded.slot_at)`,
    ...[programId, Number(isForeign(program.spec)), Number(onChange)],
    schedule ? JSON.stringify(schedule) : null,
    (schedule && nextSlot(schedule, now)) ?? null,
  );
}

/** Records what the program now depends on, and that it has seen the journal up to `reads.seq`. */
export function markRead(sql: Sql, programId: string, reads: Reads): void {
  sql.run(
    `UPDATE program_agenda SET expires_at = :expiry,
       changed_at = iif(changed_seq > :seq, changed_at, NULL),
       changed_seq = iif(changed_seq > :seq, changed_seq, NULL)
     WHERE program_id = :programId`,
    { programId, seq: reads.seq, expiry: reads.nextExpiry ?? null },
  );

  sql.run("DELETE FROM program_changes WHERE program_id = ? AND after < ?", programId, reads.seq);

  const params = { programId, actors: JSON.stringify(reads.actors) };

  sql.run(
    `DELETE FROM program_actors
     WHERE program_id = :programId AND actor NOT IN (SELECT value FROM json_each(:actors))`,
    params,
  );
  sql.run(
    "INSERT OR IGNORE INTO program_actors SELECT value, :programId FROM json_each(:actors)",
    params,
  );
}

export function endLease(sql: Sql, programId: string): void {
  sql.run("UPDATE program_agenda SET lease_until = 0 WHERE program_id = ?", programId);
}

/** Closes a deriving run. A failed one is tried again, so that a passing fault loses no trip. */
export function settle(sql: Sql, program: Program, row: AgendaRow, run: Run, now: number): void {
  const { schedule } = program.spec;
  const errors = run.output ? 0 : row.errors + 1;
  const retryAt =
    errors > 0 ? now + Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** (errors - 1)) : null;

  const usedSlot = run.trigger === "schedule" ? row.slot_at : null;
  const slotAt =
    schedule && usedSlot !== null
      ? nextSlot(schedule, Math.max(now, usedSlot), usedSlot)
      : row.slot_at;

  sql.run(
    `UPDATE program_agenda SET settled = settled + 1, errors = ?, retry_at = ?, slot_at = ?,
       rest_until = ?, lease_until = 0
     WHERE program_id = ?`,
    ...[errors, retryAt, slotAt ?? null, now + REST_MS, program.id],
  );
  noteTime(sql, now);
}
