import * as z from "zod";
import {
  closedObject,
  contribute,
  defineBuiltIn,
  defineOperation,
  ERASERS,
  issueBlocks,
  issueSchema,
  parse,
  plural,
  STATUS_WARNINGS,
  WORKER_LOOP,
} from "../plugins/sdk/index.js";
import { consumerWarnings, eraseConsumed, MIGRATIONS } from "./consumers.js";

const worker = defineOperation({
  name: "worker",
  summary: "Run programs as the evidence changes, and deliver their alerts",
  description: "It logs JSON lines to stderr, and stops gracefully on SIGINT or SIGTERM.",
  access: "write",
  permission: "run",
  local: true,
  input: () =>
    closedObject({
      redis: z
        .string()
        .optional()
        .describe("Use BullMQ on this Redis URL (default: RECALL_REDIS_URL)"),
      once: z.boolean().default(false).describe("Do what is due now, then exit; needs no Redis"),
      programs: z.boolean().default(true).describe("Leave programs to other workers"),
      concurrency: z
        .int()
        .min(1)
        .max(64)
        .default(4)
        .describe("Batches of built-in runs in progress at once"),
      metricsPort: z.int().min(0).max(65_535).optional().describe("Serve /metrics on this port"),
      metricsHost: z.string().default("127.0.0.1").describe("The address to serve it on"),
    }),
  output: () =>
    z.object({
      id: z.string(),
      driver: z.string(),
      programsRun: z.int().optional(),
      /** With `once`, the background tasks and journal consumers that failed. */
      issues: z.array(issueSchema()).optional(),
    }),
  failure: ({ issues }) => issues?.[0],
  run: async (input, context) => (await import("./worker.js")).runWorker(input, context),
  cli: {
    untilStopped: true,
    examples: [
      "worker",
      "worker --redis redis://127.0.0.1:6379 --metrics-port 9464",
      "worker --redis redis://queue:6379 --server https://recall.example.com",
      "worker --once",
    ],
  },
  view: ({ programsRun, issues = [] }) => [
    { text: programsRun === undefined ? "Stopped." : `Ran ${plural(programsRun, "program")}.` },
    ...issueBlocks("error", issues),
  ],
});

const metrics = defineOperation({
  name: "metrics",
  summary: "Print Prometheus metrics for programs, workers and deliveries",
  access: "read",
  permission: "read",
  remote: "store",
  input: () => closedObject({}),
  output: () => z.object({ text: z.string() }),
  run: async (_, context) => ({ text: await (await import("./metrics.js")).metricsText(context) }),
  cli: { prefersText: true, examples: ["metrics > recall.prom"] },
  view: ({ text }) => [{ text: text.trimEnd() }],
});

export const workersPlugin = defineBuiltIn({
  name: "workers",
  description: "The embedded and BullMQ workers, and metrics",
  requires: ["programs"],
  migrations: MIGRATIONS,
  operations: [worker, metrics],
  contributions: [
    contribute(STATUS_WARNINGS, consumerWarnings),
    contribute(ERASERS, (context) => (since) => eraseConsumed(context, since)),
    contribute(WORKER_LOOP, async (context) => {
      const { runWorker } = await import("./worker.js");

      return (request, task) => runWorker(parse(worker.input(), request), context, task);
    }),
  ],
});
