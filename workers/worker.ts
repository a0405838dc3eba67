import {
  BACKGROUND_TASKS,
  type BackgroundTask,
  type Context,
  type Issue,
  issue,
  messageOf,
  provider,
  RecallError,
  SCHEDULER,
  type WorkerLoop,
} from "../plugins/sdk/index.js";
import { consumerTasks } from "./consumers.js";
import type { Driver, DriverOptions } from "./driver.js";
import { embeddedDriver } from "./embedded.js";
import { runOnce } from "./once.js";

/** Two indexed queries each time, whatever the number of programs. */
const POLL_MS = 40;
const SERVER_POLL_MS = 150;
const HEARTBEAT_MS = 5000;
const PAUSE_AFTER_ERROR_MS = 1000;

export interface WorkerRequest {
  redis?: string;
  once: boolean;
  programs: boolean;
  concurrency: number;
  metricsPort?: number;
  metricsHost: string;
}

/** Repeats a task until the signal. A failure, such as a locked store, is logged and outlived. */
function repeat(
  context: Context,
  signal: AbortSignal,
  everyMs: number,
  task: () => unknown,
): Promise<void> {
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;

    const turn = async (): Promise<void> => {
      let pause = everyMs;
      timer = undefined;

      try {
        await task();
      } catch (error) {
        context.log("error", "worker_error", { error: messageOf(error) });
        pause = Math.max(everyMs, PAUSE_AFTER_ERROR_MS);
      }

      if (signal.aborted) resolve();
      else timer = setTimeout(turn, pause);
    };

    signal.addEventListener("abort", () => {
      if (timer) resolve(clearTimeout(timer));
    });
    void turn();
  });
}

async function startDriver(url: string | undefined, options: DriverOptions): Promise<Driver> {
  return url ? (await import("./bullmq.js")).bullmqDriver(url, options) : embeddedDriver(options);
}

export async function runWorker(
  request: WorkerRequest,
  context: Context,
  extraTask?: BackgroundTask,
): ReturnType<WorkerLoop> {
  const port = await provider(context, SCHEDULER);
  // Alerts need the channels' private files, so a server delivers its own.
  const tasks = context.server ? [] : await context.extensions(BACKGROUND_TASKS);
  tasks.push(...(await consumerTasks(context)));
  if (extraTask) tasks.push(extraTask);

  const options = { port, log: context.log, concurrency: request.concurrency };
  const signal = context.signal();
  const id = context.newId();

  // What was started is stopped in the reverse order, however the worker ends.
  const stops: (() => unknown)[] = [
    // A worker that cannot say goodbye is soon forgotten, and must not hide why it is stopping.
    () => port.leave(id).catch(() => undefined),
    ...tasks.map((task) => () => task.stop()),
  ];

  try {
    if (request.once) {
      if (request.programs) await port.heartbeat({ id, driver: "once" });
      const { programsRun = 0, notRecorded = [] } = request.programs ? await runOnce(options) : {};

      // The others' alerts go out whatever became of one run.
      const issues: Issue[] = [];

      for (const task of tasks)
        await task.drain().catch((error) => issues.push(issue("hook_failed", messageOf(error))));
      if (notRecorded[0]) throw new RecallError(notRecorded[0]);

      return { id, driver: "once", programsRun, issues };
    }

    const { metricsHost, metricsPort } = request;
    const server =
      metricsPort === undefined
        ? undefined
        : await (await import("./metrics.js")).serveMetrics(context, metricsHost, metricsPort);
    stops.push(() => server?.close().closeAllConnections());

    const redis = request.redis ?? process.env.RECALL_REDIS_URL;
    const driver = request.programs ? await startDriver(redis, options) : undefined;
    stops.push(() => driver?.stop());

    const worker = { id, driver: driver?.name ?? "none" };
    const heartbeat = () => driver && port.heartbeat(worker);
    await heartbeat();
    context.log("info", "ready", { ...worker, metrics: server?.address() ?? undefined });

    await Promise.all([
      repeat(context, signal, HEARTBEAT_MS, heartbeat),
      repeat(context, signal, context.server ? SERVER_POLL_MS : POLL_MS, () => driver?.tick()),
      ...tasks.map((task) => repeat(context, signal, POLL_MS, () => task.tick())),
    ]);
    context.log("info", "stopping", worker);

    return worker;
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
