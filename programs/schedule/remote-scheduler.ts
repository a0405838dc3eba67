import type * as z from "zod";
import { type Context, lazy, type Operation, type SchedulerPort } from "../../plugins/sdk/index.js";
import * as steps from "./operations.js";

/** The port for a worker whose store is on a server. */
export function remoteScheduler(context: Context): SchedulerPort {
  function asking<Input extends z.ZodObject, Output extends z.ZodType>(
    step: Operation<string, Input, Output>,
  ) {
    const output = lazy(step.output);

    return async (input?: z.input<Input>) => output().parse(await context.call(step.name, input));
  }

  const state = asking(steps.state);
  const run = asking(steps.run);
  const heartbeat = asking(steps.heartbeat);
  const leave = asking(steps.leave);

  return {
    due: asking(steps.due),
    schedules: asking(steps.schedules),
    storeId: async () => (await state()).storeId,
    scheduleRevision: async () => (await state()).revision,
    lease: asking(steps.lease),
    heartbeat: async (worker) => void (await heartbeat(worker)),
    leave: async (id) => void (await leave({ id })),
    run: (programIds) => run({ programIds }),
  };
}
