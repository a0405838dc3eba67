import * as z from "zod";
import {
  admitResultSchema,
  BACKGROUND_TASKS,
  closedObject,
  commitSchema,
  defineOperation,
  demand,
  durationSchema,
  gateAnswerSchema,
  gateBlocks,
  limitSchema,
  may,
  messageOf,
  programSchema,
  READ,
  refSchema,
  runSchema,
  shortId,
  standingSchema,
  uuidSchema,
  WRITE,
  withCheckout,
} from "../plugins/sdk/index.js";
import { board } from "./board/operation.js";
import { liveWorkers } from "./monitoring.js";
import { findProgram, listPrograms } from "./program.js";
import { listRuns, setRetention } from "./runs/history.js";
import { backtest, replay, test } from "./runs/rehearsal-operations.js";
import { outcomeBlocks, programBlocks, programTable, runTable } from "./views.js";

const installer = () => import("./install.js");
const runner = () => import("./runs/run.js");

const programRef = () => refSchema.describe("The program's name, id or id prefix");
const spec = () => z.unknown().describe("A recall.program.v1 spec");
const commit = () =>
  commitSchema.optional().describe("Judge by this commit's verdicts instead of the standing ones");

const add = defineOperation({
  name: "program.add",
  summary: "Set a program on a bundle",
  ...WRITE,
  tool: { set: "graph" },
  input: () =>
    closedObject({
      edge: refSchema.describe("The bundle's name, id or id prefix"),
      spec: spec(),
      id: uuidSchema.optional().describe("A UUID of your choice for it"),
      disabled: z.boolean().default(false).describe("Add it switched off"),
    }),
  output: () => standingSchema(programSchema()),
  run: async (input, context) => (await installer()).addProgram(context, input),
  cli: {
    arguments: ["edge"],
    document: "spec",
    examples: ["program add release --json gate.json"],
  },
  view: programBlocks,
});

const update = defineOperation({
  name: "program.update",
  summary: "Give a program a new spec, as its next version",
  ...WRITE,
  permission: "admin",
  input: () => closedObject({ program: programRef(), spec: spec() }),
  output: () => standingSchema(programSchema()),
  run: async (input, context) =>
    (await installer()).updateProgram(context, input.program, input.spec),
  cli: {
    arguments: ["program"],
    document: "spec",
    examples: ["program update deploy --json gate.json"],
  },
  view: programBlocks,
});

function switchOperation<const Verb extends "enable" | "disable">(verb: Verb, summary: string) {
  return defineOperation({
    name: `program.${verb}`,
    summary,
    ...WRITE,
    permission: "admin",
    input: () => closedObject({ program: programRef() }),
    output: () => standingSchema(programSchema()),
    run: async (input, context) =>
      (await installer()).setEnabled(context, input.program, verb === "enable"),
    cli: { arguments: ["program"], examples: [`program ${verb} deploy`] },
    view: programBlocks,
  });
}

const show = defineOperation({
  name: "program.show",
  summary: "Show a program",
  ...READ,
  tool: { set: "graph" },
  input: () => closedObject({ program: programRef() }),
  output: () => programSchema(),
  run: (input, context) =>
    context.read((graph) => findProgram(graph, input.program, context.caller.project)),
  cli: { arguments: ["program"], examples: ["program show deploy"] },
  view: programBlocks,
});

const list = defineOperation({
  name: "program.list",
  summary: "List the programs",
  ...READ,
  tool: { set: "graph" },
  input: () => closedObject({}),
  output: () => z.object({ programs: z.array(programSchema()) }),
  run: (_, context) => ({ programs: context.read((graph) => listPrograms(graph)) }),
  cli: { examples: ["program list"] },
  view: ({ programs }) => [programTable(programs)],
});

const run = defineOperation({
  name: "program.run",
  summary: "Run a program in the sandbox and record the run",
  ...WRITE,
  permission: "read",
  tool: { set: "graph" },
  input: () =>
    closedObject({
      program: programRef(),
      derive: z.boolean().default(false).describe("File its cells and advance its state"),
      commit: commit(),
    }),
  output: () => z.object({ run: runSchema(), derived: z.array(admitResultSchema()) }),
  async fromCheckout(input, context) {
    const { commit: id } = await withCheckout(input, context, { orHead: false });

    return { ...input, commit: id };
  },
  async run(input, context) {
    if (!may(context.caller, "run")) demand(context.caller, "write", "Running a program");

    const result = await (await runner()).runProgram(context, input);

    // Under plain cron there is no worker to send the alerts that the run has queued.
    if (result.run.derive && context.read(liveWorkers) === 0) {
      for (const task of await context.extensions(BACKGROUND_TASKS)) {
        // The run is committed by now, and what it queued stays queued.
        if (!task.housekeeping)
          await task.drain().catch((error) => context.notice(messageOf(error)));
      }
    }

    return result;
  },
  failure: (output) => (output.run.error === undefined ? undefined : { code: "program_failed" }),
  cli: { arguments: ["program"], examples: ["program run deploy --derive"] },
  view: (output) => [
    ...outcomeBlocks(`run ${shortId(output.run.id)}`, output.run),
    ...output.derived.map(({ node, duplicateOf }) => ({
      line: [
        node?.status === "withdrawn" ? "Withdrew" : duplicateOf ? "Already filed" : "Filed",
        node?.handle,
        node?.title,
      ],
    })),
  ],
});

const runs = defineOperation({
  name: "program.runs",
  summary: "List recorded runs, newest first",
  ...READ,
  tool: { set: "graph" },
  input: () => closedObject({ program: programRef().optional(), limit: limitSchema(50) }),
  output: () => z.object({ runs: z.array(runSchema()) }),
  run: ({ program, limit }, context) =>
    context.read((graph) => ({
      runs: listRuns(
        graph,
        program && findProgram(graph, program, context.caller.project).id,
        limit,
      ),
    })),
  cli: { arguments: ["program"], examples: ["program runs deploy --limit 10"] },
  view: (output) => [runTable(output.runs)],
});

const retention = defineOperation({
  name: "program.retention",
  summary: "Show or set how much run history is kept",
  access: "write",
  permission: "admin",
  input: () =>
    closedObject({
      runs: z.int().min(1).optional().describe("The most runs to keep for each program"),
      maxAge: durationSchema
        .or(z.literal("none"))
        .optional()
        .describe("Also drop runs older than this span; `none` for no limit"),
    }),
  output: () => z.object({ runs: z.int(), maxAgeMs: z.number().nullable(), removed: z.int() }),
  run: (input, context) =>
    context.transaction(({ sql }) => setRetention(sql, input, context.now())),
  cli: { examples: ["program retention", "program retention --runs 200 --max-age 30d"] },
  view: (output) => [
    { fields: Object.entries({ ...output, maxAgeMs: output.maxAgeMs ?? "none" }) },
  ],
});

const gate = defineOperation({
  name: "gate",
  summary: "Evaluate a gate now; exit 0 only if it passes",
  description:
    "In a checkout it asks about that commit, once any verdict on its members names one. " +
    "This is a read: it records no run and does not use up the gate's alarm.",
  ...READ,
  tool: { set: "core" },
  input: () =>
    closedObject({
      program: programRef(),
      commit: commit(),
      standing: z.boolean().default(false).describe("Ask what the board and the workers see"),
      rollback: z
        .boolean()
        .default(false)
        .describe("Pass what it released before, unless refuted since"),
      policyDigest: z.string().max(64).optional(),
      checkout: commitSchema.optional().describe("The commit that the caller has checked out"),
    }),
  output: gateAnswerSchema,
  async fromCheckout(input, context) {
    const isNamed = input.commit !== undefined || input.standing === true;
    const { commit: id, ...rest } = await withCheckout(input, context, { orHead: !isNamed });

    return { [isNamed ? "commit" : "checkout"]: id, ...rest };
  },
  run: async (input, context) =>
    (await (await import("./ask-gate.js")).askGate(context, input)).answer,
  failure: (output) => (output.passed ? undefined : { code: "gate_closed" }),
  cli: {
    arguments: ["program"],
    withoutFlag: ["checkout", "policyDigest"],
    examples: ["gate deploy && ./deploy.sh", "gate deploy --commit v4.1", "gate deploy --standing"],
  },
  view: gateBlocks,
});

export const operations = [
  add,
  update,
  switchOperation("enable", "Turn a program back on"),
  switchOperation("disable", "Turn a program off; its gate then stays shut"),
  show,
  list,
  board,
  run,
  runs,
  test,
  backtest,
  replay,
  retention,
  gate,
] as const;
