import { type JobSchedulerJson, Queue, Worker } from "bullmq";
import { fail, type Schedule, type SchedulerPort } from "../plugins/sdk/index.js";
import { type Driver, type DriverOptions, type Lane, lanesOf, leaseBatches } from "./driver.js";
import { causeOf, connectRedis, withinMs } from "./redis.js";

/** A job only says which programs to look at: a batch, or one whose slot has come. */
type JobData = { programIds: string[] } | { programId: string };

interface Channel {
  lane: Lane;
  queue: Queue<JobData>;
  worker: Worker<JobData>;
}

/** No job is tried again. A program that is still due when its lease ends gets a new one. */
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };
/** Behind the batches, which have no priority: a crowd of slots is then run in batches too. */
const SLOT_OPTIONS = { ...JOB_OPTIONS, priority: 1 };

const DISPATCH_TIMEOUT_MS = 2000;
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
async function reconcile(
  queue: Queue<JobData>,
  wanted: Schedule[],
  log: DriverOptions["log"],
): Promise<void> {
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
        opts: SLOT_OPTIONS,
      });
    } catch (error) {
      log("warn", "schedule_not_registered", { programId, error: causeOf(error) });
    }
  }

  for (const key of existing.keys()) await queue.removeJobScheduler(key);
}

/** Leases what is due and queues it, but only a little ahead of the workers: a lease is short. */
async function dispatch({ lane, queue }: Channel, port: SchedulerPort): Promise<void> {
  const query = { custom: lane.custom, limit: 1, scheduleGraceMs: SCHEDULE_GRACE_MS };
  if ((await port.due(query)).length === 0) return;

  const room = lane.concurrency - (await queue.getWaitingCount());
  const batches = await leaseBatches(port, lane, room, SCHEDULE_GRACE_MS);
  if (batches.length === 0) return;

  await queue.addBulk(
    batches.map((programIds) => ({ name: "run", data: { programIds }, opts: JOB_OPTIONS })),
  );
}

/** Shares runs among any number of workers through Redis, which may be emptied at any time. */
export async function bullmqDriver(url: string, options: DriverOptions): Promise<Driver> {
  const { port, log } = options;
  const connection = await connectRedis(url);
  const storeId = await port.storeId();

  const channels = lanesOf(options).map((lane): Channel => {
    const name = `recall-${storeId}${lane.custom ? "-custom" : ""}`;
    const queue = new Queue<JobData>(name, { connection });
    const worker = new Worker<JobData>(
      name,
      ({ data }) => lane.run("programIds" in data ? data.programIds : [data.programId]),
      {
        connection,
        concurrency: lane.concurrency,
        lockDuration: LOCK_MS,
        stalledInterval: LOCK_MS,
        runRetryDelay: 1000,
      },
    );

    return { lane, queue, worker };
  });

  let loggedAt = 0;
  const report = (error: unknown): void => {
    if (Date.now() - loggedAt < ERROR_LOG_GAP_MS) return;

    loggedAt = Date.now();
    log("warn", "redis_error", { error: causeOf(error) });
  };

  for (const { queue, worker } of channels) {
    queue.on("error", report);
    worker.on("error", report);
  }

  async function stop(force = connection.status !== "ready"): Promise<void> {
    const closing = channels.flatMap(({ queue, worker }) => [worker.close(force), queue.close()]);

    await withinMs(CLOSE_TIMEOUT_MS, Promise.all(closing)).catch(report);
    connection.disconnect();
  }

  async function reconcileAll(): Promise<void> {
    const schedules = await port.schedules();

    for (const { lane, queue } of channels) {
      const wanted = schedules.filter(({ custom }) => custom === lane.custom);
      await reconcile(queue, wanted, log);
    }
  }

  // BullMQ reconnects only once it has started. A worker whose start failed would never take a job.
  try {
    await withinMs(
      START_TIMEOUT_MS,
      Promise.all(
        channels.flatMap(({ queue, worker }) => [queue.waitUntilReady(), worker.waitUntilReady()]),
      ),
    );
  } catch (error) {
    await stop(true);
    fail("redis_unavailable", `Redis failed while the worker was starting (${causeOf(error)}).`);
  }

  let reconciled = { revision: await port.scheduleRevision(), at: Date.now() };
  let reconciling: Promise<void> | undefined;
  await reconcileAll();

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
        reconciling = reconcileAll()
          .catch(report)
          .finally(() => {
            reconciling = undefined;
          });
      }

      // A command waits for as long as Redis is away, and the worker's other duties must not.
      const dispatching = Promise.all(channels.map((channel) => dispatch(channel, port)));
      await withinMs(DISPATCH_TIMEOUT_MS, dispatching).catch(report);
    },

    stop,
  };
}
