import type {
  Context,
  ProgramSpec,
  ReadSql,
  Schedule,
  SchedulerPort,
} from "../../plugins/sdk/index.js";
import { runDue } from "../runs/due.js";
import { settingsOf } from "../tables.js";
import { type AgendaRow, followClock } from "./agenda.js";
import { DEFAULT_TIME_ZONE, everyMs } from "./slots.js";
import { catchUpAgenda } from "./wake.js";

/** A lease only spares a second worker the effort. The commit is what keeps a run single. */
const LEASE_MS = 3000;
const FORGET_WORKER_MS = 24 * 60 * 60_000;

type Query = Parameters<SchedulerPort["due"]>[0];

function dueRows(sql: ReadSql, now: number, { limit, custom, scheduleGraceMs = 0 }: Query) {
  return sql.all<Pick<AgendaRow, "program_id" | "custom">>(
    `SELECT program_id, custom FROM program_agenda
     WHERE due_at <= :now AND lease_until <= :now
       AND (woken_at <= :now OR slot_at <= :now - :scheduleGraceMs)
       ${custom === undefined ? "" : `AND custom = ${Number(custom)}`}
     ORDER BY due_at LIMIT :limit`,
    { now, limit, scheduleGraceMs },
  );
}

function scheduleOf(row: AgendaRow): Schedule {
  const schedule: NonNullable<ProgramSpec["schedule"]> = JSON.parse(row.schedule ?? "{}");
  const { cron, tz = DEFAULT_TIME_ZONE } = schedule;
  const timing = cron === undefined ? { everyMs: everyMs(schedule) } : { cron, tz };

  return {
    programId: row.program_id,
    custom: row.custom === 1,
    nextAt: row.slot_at ?? 0,
    ...timing,
  };
}

/** The port for a worker that has the store's file. */
export function localScheduler(context: Context): SchedulerPort {
  const due: SchedulerPort["due"] = async (query) =>
    context
      .read(({ sql, now }) => dueRows(sql, now, query))
      .map((row) => ({ programId: row.program_id, custom: row.custom === 1 }));

  return {
    due,
    storeId: async () => context.read(({ sql }) => settingsOf(sql).store_id),
    scheduleRevision: async () => context.read(({ sql }) => settingsOf(sql).programs_changed),
    run: (programIds) => runDue(context, programIds),

    schedules: async () =>
      context.read(({ sql }) =>
        sql
          .all<AgendaRow>("SELECT * FROM program_agenda WHERE slot_at IS NOT NULL")
          .map(scheduleOf),
      ),

    async lease(query) {
      // An idle worker must not take the write lock.
      if ((await due({ ...query, limit: 1 })).length === 0) return [];

      return context.transaction(({ sql }) => {
        const now = context.now();
        const ids = dueRows(sql, now, query).map((row) => row.program_id);

        sql.run(
          `UPDATE program_agenda SET lease_until = ?
           WHERE program_id IN (SELECT value FROM json_each(?))`,
          now + LEASE_MS,
          JSON.stringify(ids),
        );

        return ids;
      });
    },

    heartbeat: ({ id, driver }) =>
      context.transaction(({ sql, graph }) => {
        const [now, { seq }] = [context.now(), graph().journal.head()];

        followClock(sql, seq, now);
        sql.run("REPLACE INTO program_workers VALUES (?, ?, ?)", id, driver, now);
        sql.run("DELETE FROM program_workers WHERE seen_at < ?", now - FORGET_WORKER_MS);
        catchUpAgenda(sql, graph().whole(), seq, settingsOf(sql));
      }),

    async leave(workerId) {
      await context.transaction(({ sql }) =>
        sql.run("DELETE FROM program_workers WHERE id = ?", workerId),
      );
    },
  };
}
