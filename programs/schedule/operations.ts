import * as z from "zod";
import {
  type Context,
  closedObject,
  defineOperation,
  issueSchema,
  labelSchema,
  runSchema,
  type SchedulerPort,
} from "../../plugins/sdk/index.js";

// The scheduler's port as operations, for a worker that has no access to the store's file.

const MAX_BATCH = 1000;

const step = { permission: "run", remote: "store", internal: true } as const;

const id = () => labelSchema(64);
const dueQuery = () =>
  closedObject({
    limit: z.int().min(1),
    custom: z.boolean().optional(),
    scheduleGraceMs: z.int().min(0).optional(),
  });
const done = () => z.null();

async function port(context: Context): Promise<SchedulerPort> {
  return (await import("./scheduler.js")).localScheduler(context);
}

export const state = defineOperation({
  ...step,
  name: "scheduler.state",
  summary: "Identify the store, and the revision of its schedules",
  access: "read",
  input: () => closedObject({}),
  output: () => z.object({ storeId: z.string(), revision: z.int() }),
  async run(_, context) {
    const { storeId, scheduleRevision } = await port(context);

    return { storeId: await storeId(), revision: await scheduleRevision() };
  },
});

export const schedules = defineOperation({
  ...step,
  name: "scheduler.schedules",
  summary: "List the programs' schedules",
  access: "read",
  input: () => closedObject({}),
  output: () =>
    z.array(
      z.object({
        programId: z.string(),
        custom: z.boolean(),
        everyMs: z.number().optional(),
        cron: z.string().optional(),
        tz: z.string().optional(),
        nextAt: z.number(),
      }),
    ),
  run: async (_, context) => (await port(context)).schedules(),
});

export const due = defineOperation({
  ...step,
  name: "scheduler.due",
  summary: "List the programs that are due",
  access: "read",
  input: dueQuery,
  output: () => z.array(z.object({ programId: z.string(), custom: z.boolean() })),
  run: async (query, context) => (await port(context)).due(query),
});

export const lease = defineOperation({
  ...step,
  name: "scheduler.lease",
  summary: "Lease the programs that have waited longest",
  access: "write",
  input: dueQuery,
  output: () => z.array(z.string()),
  run: async (query, context) => (await port(context)).lease(query),
});

export const run = defineOperation({
  ...step,
  name: "scheduler.run",
  summary: "Run those of these programs that are due",
  description: "The server computes the runs itself, so no worker can make a result up.",
  access: "write",
  input: () => closedObject({ programIds: z.array(id()).max(MAX_BATCH) }),
  output: () =>
    z.array(
      z.union([
        z.object({ programId: z.string(), run: runSchema() }),
        z.object({ programId: z.string(), issue: issueSchema() }),
      ]),
    ),
  run: async ({ programIds }, context) => (await port(context)).run(programIds),
});

export const heartbeat = defineOperation({
  ...step,
  name: "scheduler.heartbeat",
  summary: "Say that a worker is alive",
  access: "write",
  input: () => closedObject({ id: id(), driver: id() }),
  output: done,
  run: async (worker, context) => (await port(context)).heartbeat(worker).then(() => null),
});

export const leave = defineOperation({
  ...step,
  name: "scheduler.leave",
  summary: "Say that a worker has stopped",
  access: "write",
  input: () => closedObject({ id: id() }),
  output: done,
  run: async (worker, context) => (await port(context)).leave(worker.id).then(() => null),
});

export const schedulerOperations = [state, schedules, due, lease, run, heartbeat, leave] as const;
