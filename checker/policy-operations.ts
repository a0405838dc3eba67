// The commands that a declared check's `metrics` and `paths` call for.
import * as z from "zod";
import {
  checkName,
  closedObject,
  commitSchema,
  DECLARATION,
  defineOperation,
  fail,
  limitSchema,
  metricNameSchema,
  ownPolicy,
  parse,
  parseTime,
  READ,
  toned,
  WRITE,
} from "../plugins/sdk/index.js";
import { dirField, resultFields } from "./fields.js";
import { refsOf } from "./rules.js";
import {
  declaredSchema,
  judgedCellsSchema,
  postedSchema,
  reuseSchema,
  surroundingsSchema,
} from "./verdict.js";
import { postedBlocks } from "./views.js";

const MEASUREMENT = /^([^=]*)=\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*$/i;

function metricsIn(values: string[]): Record<string, number> {
  const metrics = new Map<string, number>();

  for (const [at, text] of values.entries()) {
    const [, typed, number] = MEASUREMENT.exec(text) ?? [];
    const field = `values.${at}`;

    if (!Number.isFinite(Number(number))) {
      fail("invalid_input", `${field}: expected NAME=NUMBER, with a decimal point and no unit`, {
        field,
      });
    }

    const name = parse(metricNameSchema, typed?.trim(), "values", at);
    if (metrics.has(name)) fail("invalid_input", `${field}: \`${name}\` is given twice`, { field });

    metrics.set(name, Number(number));
  }

  return Object.fromEntries(metrics);
}

export const measure = defineOperation({
  name: "checker.measure",
  summary: "Record numbers, which the check's `metrics` judge",
  description: "It exits 0 once they are recorded, whatever the verdict.",
  access: "write",
  permission: "verdict",
  local: true,
  input: () =>
    closedObject({
      ...resultFields(),
      values: z.array(z.string()).min(1).max(100).describe("Each as NAME=VALUE"),
      dir: dirField(),
    }),
  output: postedSchema,
  async run(input, context) {
    const metrics = metricsIn(input.values);
    const { check, origin } = await (await import("./collect.js")).declaredAndFound(context, input);
    const { judge, tallyFor } = await import("./judge.js");
    const { part, shard, durationMs } = input;
    const found = { ...(await judge(tallyFor(check), check)), tests: undefined, metrics };

    return (await import("./step-summary.js")).postFromHere(
      { check: input.check, part, shard, durationMs, ...origin, ...found },
      context,
    );
  },
  cli: {
    arguments: ["check", "values"],
    examples: ["checker measure canary errorRate=0.002 p99=180"],
  },
  view: postedBlocks,
});

const originFields = () => {
  const { cell: _cell, part: _part, shard: _shard, durationMs: _ms, ...fields } = resultFields();

  return fields;
};

export const reuse = defineOperation({
  name: "checker.reuse",
  summary: "Carry a verified verdict over, if the check's `paths` are unchanged",
  description: "It exits 0 if it did, and otherwise 1: then run the tests.",
  access: "write",
  permission: "verdict",
  local: true,
  input: () => closedObject({ ...originFields(), dir: dirField() }),
  output: reuseSchema,
  async run(input, context) {
    const { declaredAndFound } = await import("./collect.js");
    const { check, origin } = await declaredAndFound(context, { ...input, cell: [] });
    const no = (reason: string) => ({
      reused: false,
      check: input.check,
      commit: origin.commit,
      reason,
    });

    if (!check.paths) return no(`it has no \`paths\` in ${DECLARATION}`);
    if (!origin.commit) return no("this tree is no commit");

    const cells = refsOf(check).map((ref) => ({ ref, verdict: "verified" }));

    return reuseSchema().parse(
      await context.call("checker.carry", { check: input.check, ...origin, cells }),
    );
  },
  failure: ({ reused }) => (reused ? undefined : { code: "not_reused" }),
  cli: {
    arguments: ["check"],
    examples: ["checker reuse api-e2e || recall checker ingest api-e2e -- make e2e"],
  },
  view: ({ reused, check, reason }) => [
    {
      line: [
        reused ? toned("good", "Reused") : toned("warn", "Not reused"),
        toned("strong", check),
        `(${reason})`,
      ],
    },
  ],
});

export const carry = defineOperation({
  name: "checker.carry",
  summary: "Find a verdict on the same inputs, and record it for this commit",
  ...WRITE,
  permission: "verdict",
  internal: true,
  input: () =>
    closedObject({
      ...originFields(),
      commit: commitSchema,
      cells: judgedCellsSchema(),
      surroundings: surroundingsSchema(),
      declared: declaredSchema().optional(),
    }),
  output: reuseSchema,
  run: async (request, context) => (await import("./reuse.js")).carry(context, request),
});

export const flaky = defineOperation({
  name: "checker.flaky",
  summary: "List the tests that both failed and passed on one commit, the most frequent first",
  ...READ,
  tool: { set: "checker" },
  input: () =>
    closedObject({
      check: checkName().optional().describe("Only this check"),
      since: z.string().default("30d").describe("How far back to look"),
      limit: limitSchema(50),
    }),
  output: () =>
    z.object({
      flaky: z.array(
        z.object({
          test: z.string(),
          check: z.string(),
          project: z.string(),
          commits: z.int(),
          lastCommit: z.string(),
          lastAt: z.string(),
        }),
      ),
    }),
  async run({ check, limit, ...input }, context) {
    const since = await parseTime(input.since, { now: context.now(), field: "since" });
    const { flakyTests } = await import("./flaky.js");

    const all = context.read((graph) => {
      const policy = ownPolicy(graph, context);

      return flakyTests(graph, { check, since, projects: policy && [policy.project] });
    });

    return { flaky: all.slice(0, limit) };
  },
  cli: { examples: ["checker flaky", "checker flaky --check unit --since 1w"] },
  view: (output) => [
    {
      columns: ["commits", "check", "test", "last on", "when"],
      rows: output.flaky.map((row) => [
        row.commits,
        row.check,
        row.test,
        row.lastCommit.slice(0, 10),
        row.lastAt,
      ]),
      empty: "No test has both failed and passed on one commit.",
    },
  ],
});
