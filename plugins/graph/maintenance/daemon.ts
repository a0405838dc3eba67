import * as z from "zod";
import {
  type BackgroundTask,
  type Context,
  closedObject,
  defineOperation,
  durationSchema,
  failIfAny,
  issueBlocks,
  issueSchema,
  OPERATING_STEPS,
  parseDuration,
  periodicTask,
  plural,
  provider,
  type Step,
  stepSchema,
  toned,
  WORKER_LOOP,
} from "../../sdk/index.js";
import { demandUpkeep, fileReports, maintenance } from "./operations.js";

const RETRY_MS = 60_000;

/** A pass at the start, and then one every so often, on the worker's own ticks. */
function passTask(context: Context, everyMs: number): BackgroundTask {
  async function pass(): Promise<void> {
    const derived = context.server
      ? maintenance.output().parse(await context.call(maintenance.name, { derive: true })).derived
      : await fileReports(context);

    failIfAny(derived.flatMap(({ issues }) => issues));
    if (derived.length > 0) context.log("info", "maintenance", { reports: derived.length });
  }

  return periodicTask("maintenance", everyMs, context.log, pass, Math.min(everyMs, RETRY_MS));
}

const run = defineOperation({
  name: "daemon.run",
  summary: "Run a worker that also files maintenance reports",
  description: "It logs JSON lines to stderr, and stops gracefully on SIGINT or SIGTERM.",
  access: "write",
  permission: "run",
  local: true,
  input: () =>
    closedObject({
      every: durationSchema.default("1h").describe("The time between maintenance passes"),
      redis: z.string().optional().describe("As for `recall worker`"),
      metricsPort: z.int().optional().describe("As for `recall worker`"),
    }),
  output: () => z.object({ id: z.string(), driver: z.string() }),
  run: async ({ every, ...request }, context) =>
    (await provider(context, WORKER_LOOP))(
      { ...request, once: false },
      passTask(context, parseDuration(every) ?? 0),
    ),
  cli: { untilStopped: true, examples: ["daemon run", "daemon run --every 15m"] },
  view: () => [{ text: "Stopped." }],
});

const roundSchema = () =>
  z.object({
    programsRun: z.int(),
    /** The background tasks and journal consumers that failed. */
    issues: z.array(issueSchema()),
    maintenance: maintenance.output(),
  });

const runOnce = defineOperation({
  name: "daemon.run-once",
  summary: "Run the programs that are due, deliver alerts, and file maintenance reports",
  access: "write",
  permission: "read",
  remote: "store",
  tool: { set: "graph", openWorld: true },
  input: () => closedObject({}),
  output: roundSchema,
  async run(_, context) {
    demandUpkeep(context.caller);

    const loop = await provider(context, WORKER_LOOP);
    const { programsRun = 0, issues = [] } = await loop({ once: true });
    const input = maintenance.input().parse({ derive: true });

    return { programsRun, issues, maintenance: await maintenance.run(input, context) };
  },
  failure: (round) => round.issues[0] ?? maintenance.failure?.(round.maintenance),
  cli: { examples: ["daemon run-once"] },
  view: async (round) => [
    { line: [`Ran ${plural(round.programsRun, "due program")}.`] },
    ...issueBlocks("error", round.issues),
    ...((await maintenance.view?.(round.maintenance)) ?? []),
  ],
});

const operate = defineOperation({
  ...runOnce,
  name: "operate.once",
  summary: "Process the mailbox and run the eval suites, then do what `daemon run-once` does",
  output: () => roundSchema().extend({ steps: z.array(stepSchema()) }),
  async run(input, context) {
    demandUpkeep(context.caller);

    const steps: Step[] = [];
    for (const step of await context.extensions(OPERATING_STEPS)) steps.push(await step());

    return { steps, ...(await runOnce.run(input, context)) };
  },
  failure: (round) =>
    round.steps.every((step) => step.ok) ? runOnce.failure?.(round) : { code: "step_failed" },
  cli: { examples: ["operate once"] },
  view: async ({ steps, ...round }) => [
    ...steps.map(({ name, ok, summary }) => ({
      line: [toned(ok ? "good" : "bad", `${name}:`), summary],
    })),
    ...((await runOnce.view?.(round)) ?? []),
  ],
});

export const daemonOperations = [run, runOnce, operate] as const;
