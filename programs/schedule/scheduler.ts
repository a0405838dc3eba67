import type {
  Context,
  ProgramSpec,
  ReadSql,
  Schedule,
  SchedulerPort,
} from "../../plugins/sdk/index.js";
import { runIfDue } from "../runs/run.js";
import { settingsOf } from "../tables.js";
import { type AgendaRow, followClock } from "./agenda.js";
import { DEFAULT_TIME_ZONE, everyMs } from "./slots.js";
import { wakeAfterGap } from "./wake.js";

/** A lease only spares a second worker the effort. The commit is what keeps a run single. */
const LEASE_MS = 3000;
const FORGET_WORKER_MS = 24 * 60 * 60_000;

function dueIds(sql: ReadSql, now: number, limit: number, scheduleGraceMs = 0): string[] {
  return sql
    .all<Pick<AgendaRow, "program_id">>(
      `SELECT program_id FROM program_agenda
       WHERE due_at <= :now AND lease_until <= :now
         AND (woken_at <= :now OR slot_at <= :now - :scheduleGraceMs)
       ORDER BY due_at LIMIT :limit`,
      { now, limit, scheduleGraceMs },
    )
    .map((row) => row.program_id);
}

function scheduleOf(row: AgendaRow): Schedule {
  const schedule: NonNullable<ProgramSpec["schedule"]> = JSON.parse(row.schedule ?? "{}");
  const { cron, tz = DEFAULT_TIME_ZONE } = schedule;
  const timing = cron === undefined ? { everyMs: everyMs(schedule) } : { cron, tz };

  return { programId: row.program_id, nextAt: row.slot_at ?? 0, ...timing };
}

/** The port for a worker that has the store's file. */
export function localScheduler(context: Context): SchedulerPort {
  const due: SchedulerPort["due"] = async ({ limit, scheduleGraceMs }) =>
    context.read(({ sql, now }) => dueIds(sql, now, limit, scheduleGraceMs));

  return {
    due,
    storeId: async () => context.read(({ sql }) => settingsOf(sql).store_id),
    scheduleRevision: async () => context.read(({ sql }) => settingsOf(sql).programs_changed),
    runIfDue: (programId) => runIfDue(context, programId),

    schedules: async () =>
      context.read(({ sql }) =>
        sql
          .all<AgendaRow>("SELECT * FROM program_agenda WHERE slot_at IS NOT NULL")
          .map(scheduleOf),
      ),

    async lease() {
      // An idle worker must not take the write lock.
      if ((await due({ limit: 1 })).length === 0) return undefined;

      return context.transaction(({ sql }) => {
        const now = context.now();
        const [id] = dueIds(sql, now, 1);
        if (id)
          sql.run(
            "UPDATE program_agenda SET lease_until = ? WHERE program_id = ?",
            now + LEASE_MS,
            id,
          );

        return id;
      });
    },

    heartbeat: ({ id, driver }) =>
      context.transaction(({ sql, graph }) => {
        const [now, { seq }] = [context.now(), graph().journal.head()];

        followClock(sql, seq, now);
        sql.run("REPLACE INTO program_workers VALUES (?, ?, ?)", id, driver, now);
        sql.run("DELETE FROM program_workers WHERE seen_at < ?", now - FORGET_WORKER_MS);
        wakeAfterGap(sql, { seq, at: now });
      }),

    async leave(workerId) {
      await context.transaction(({ sql }) =>
        sql.run("DELETE FROM program_workers WHERE id = ?", workerId),
      );
    },
  };
}
