import { type JobSchedulerJson, Queue, Worker } from "bullmq";
import { fail, type Schedule, type SchedulerPort } from "../plugins/sdk/index.js";
import { type Driver, type DriverOptions, runAndLog } from "./driver.js";
import { causeOf, connectRedis, withinMs } from "./redis.js";

/** A job only says which program to look at. Everything else is in SQLite. */
interface JobData {
  programId: string;
}

const JOB_OPTIONS = {
  attempts: 5,
  backoff: { type: "exponential", delay: 500 },
  removeOnComplete: true,
  removeOnFail: true,
};

const DISPATCH_BATCH = 500;
/** A program that is still due after this is queued again, in case Redis lost its job. */
const REQUEUE_MS = 2000;
/** A slot is left to its job scheduler for this long before it is queued like any other run. */
const SCHEDULE_GRACE_MS = 500;
const RECONCILE_MS = 10_000;
const LOCK_MS = 10_000;
const START_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 10_000;
const ERROR_LOG_GAP_MS = 10_000;

function matches(existing: JobSchedulerJson | undefined, schedule: Schedule): boolean {
  if (schedule.everyMs === undefined)
    return existing?.pattern === schedule.cron && existing?.tz === schedule.tz;

  return Number(existing?.every) === schedule.everyMs;
}

/** Makes Redis's job schedulers agree with the schedules in SQLite. */
async function reconcile(queue: Queue<JobData>, { port, log }: DriverOptions): Promise<void> {
  const wanted = await port.schedules();
  const existing = new Map(
    (await queue.getJobSchedulers()).map((scheduler) => [scheduler.key, scheduler]),
  );

  for (const schedule of wanted) {
    const { programId, everyMs, cron, tz, nextAt } = schedule;
    const current = existing.get(programId);
    existing.delete(programId);
    if (matches(current, schedule)) continue;

    // Starting on the store's next slot keeps the two in step.
    const startDate =
      everyMs && nextAt + Math.max(0, Math.ceil((Date.now() - nextAt) / everyMs)) * everyMs;
    const repeat = everyMs ? { every: everyMs, startDate } : { pattern: cron, tz };

    try {
      if (current) await queue.removeJobScheduler(programId);
      await queue.upsertJobScheduler(programId, repeat, {
        name: "slot",
        data: { programId },
        opts: JOB_OPTIONS,
      });
    } catch (error) {
      log("warn", "schedule_not_registered", { programId, error: causeOf(error) });
    }
  }

  for (const key of existing.keys()) await queue.removeJobScheduler(key);
}

/** Queues each due program once, and again only if it stays due. */
function dispatcher(queue: Queue<JobData>, port: SchedulerPort) {
  const queuedAt = new Map<string, number>();

  return {
    finished: (programId: string) => queuedAt.delete(programId),

    async dispatch(): Promise<void> {
      const due = new Set(
        await port.due({ limit: DISPATCH_BATCH, scheduleGraceMs: SCHEDULE_GRACE_MS }),
      );
      const now = Date.now();

      for (const [id, at] of queuedAt)
        if (!due.has(id) || now - at >= REQUEUE_MS) queuedAt.delete(id);

      const fresh = [...due].filter((id) => !queuedAt.has(id));
      if (fresh.length === 0) return;

      for (const id of fresh) queuedAt.set(id, now);

      // The id lapses, so that the job of a killed worker does not block its successor.
      await queue.addBulk(
        fresh.map((programId) => ({
          name: "run",
          data: { programId },
          opts: {
            ...JOB_OPTIONS,
            deduplication: { id: `${programId}-${Math.floor(now / REQUEUE_MS)}` },
          },
        })),
      );
    },
  };
}

/** Shares runs among any number of workers through Redis, which may be emptied at any time. */
export async function bullmqDriver(url: string, options: DriverOptions): Promise<Driver> {
  const { port, log, concurrency } = options;
  const connection = await connectRedis(url);
  const name = `recall-${await port.storeId()}`;

  const queue = new Queue<JobData>(name, { connection });
  const { dispatch, finished } = dispatcher(queue, port);

  const worker = new Worker<JobData>(
    name,
    async ({ data }) => {
      await runAndLog(options, data.programId);
      finished(data.programId);
    },
    {
      connection,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS,
      runRetryDelay: 1000,
    },
  );

  let loggedAt = 0;
  const report = (error: unknown): void => {
    if (Date.now() - loggedAt < ERROR_LOG_GAP_MS) return;

    loggedAt = Date.now();
    log("warn", "redis_error", { error: causeOf(error) });
  };

  queue.on("error", report);
  worker.on("error", report);

  async function stop(force = connection.status !== "ready"): Promise<void> {
    await withinMs(CLOSE_TIMEOUT_MS, Promise.all([worker.close(force), queue.close()])).catch(
      report,
    );
    connection.disconnect();
  }

  // BullMQ reconnects only once it has started. A worker whose start failed would never take a job.
  try {
    await withinMs(
      START_TIMEOUT_MS,
      Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]),
    );
  } catch (error) {
    await stop(true);
    fail("redis_unavailable", `Redis failed while the worker was starting (${causeOf(error)}).`);
  }

  let reconciled = { revision: await port.scheduleRevision(), at: Date.now() };
  let reconciling: Promise<void> | undefined;
  await reconcile(queue, options);

  return {
    name: "bullmq",

    async tick() {
      if (connection.status !== "ready") return;

      const revision = await port.scheduleRevision();

      if (
        !reconciling &&
        (revision !== reconciled.revision || Date.now() - reconciled.at > RECONCILE_MS)
      ) {
        reconciled = { revision, at: Date.now() };
        reconciling = reconcile(queue, options)
          .catch(report)
          .finally(() => {
            reconciling = undefined;
          });
      }

      // A command waits for as long as Redis is away, and the worker's other duties must not.
      await withinMs(REQUEUE_MS, dispatch()).catch(report);
    },

    stop,
  };
}
