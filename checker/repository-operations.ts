import * as z from "zod";
import {
  type Block,
  closedObject,
  defineOperation,
  VERDICTS,
  type Verdict,
} from "../plugins/sdk/index.js";
import { checksField, dirField, revision } from "./fields.js";
import { type Posted, postedSchema, standingsSchema } from "./verdict.js";
import { postedBlocks, verdictSpan } from "./views.js";

const runner = () => import("./run.js");

const runOutput = () => z.object({ verdict: z.enum(VERDICTS), results: z.array(postedSchema()) });

function runBlocks({ results }: { results: Posted[] }): Block[] {
  return results.flatMap(postedBlocks);
}

function unlessVerified({ verdict }: { verdict: Verdict }): { code: string } | undefined {
  return verdict === "verified" ? undefined : { code: "not_verified" };
}

export const run = defineOperation({
  name: "checker.run",
  summary: "Run the checks in recall.checks.json and record their verdicts",
  description: "It exits 0 only if all are verified. A dirty tree's verdicts name no commit.",
  access: "write",
  permission: "verdict",
  local: true,
  input: () =>
    closedObject({ checks: checksField("The checks to run (default: all)"), dir: dirField() }),
  output: runOutput,
  run: async (input, context) => (await runner()).runChecks(context, input),
  failure: unlessVerified,
  cli: { arguments: ["checks"], untilStopped: true, examples: ["checker run", "checker run unit"] },
  view: runBlocks,
});

export const verifyCommit = defineOperation({
  name: "checker.verify-commit",
  summary: "Run the checks on a clean checkout of a commit",
  description: "It refuses a dirty tree, and verifies nothing if the tree changes meanwhile.",
  access: "write",
  permission: "verdict",
  local: true,
  input: () =>
    closedObject({
      commit: revision().default("HEAD").describe("The commit, which must be checked out"),
      check: checksField("A check to run (default: all)"),
      dir: dirField(),
    }),
  output: runOutput,
  run: async ({ check, ...input }, context) =>
    (await runner()).runChecks(context, { ...input, checks: check }),
  failure: unlessVerified,
  cli: { arguments: ["commit"], untilStopped: true, examples: ["checker verify-commit"] },
  view: runBlocks,
});

export const gate = defineOperation({
  name: "checker.gate",
  summary: "Exit 0 only if every check has verified a commit",
  description: "It reads the ledger and runs nothing.",
  access: "read",
  permission: "read",
  local: true,
  input: () =>
    closedObject({
      ref: revision().default("HEAD").describe("A commit, branch or tag"),
      check: checksField("The checks to ask for (default: all declared or recorded)"),
      dir: dirField(),
    }),
  output: () =>
    z.object({
      verdict: z.enum(VERDICTS),
      passed: z.boolean(),
      commit: z.string(),
      checks: standingsSchema(),
    }),
  run: async (input, context) => (await import("./gate.js")).checkCommit(context, input),
  failure: unlessVerified,
  cli: { examples: ["checker gate --ref main && ./deploy.sh"] },
  view: ({ verdict, commit, checks }) => [
    { line: ["Commit", commit, verdictSpan(verdict)] },
    {
      columns: ["verdict", "check", "reason"],
      rows: checks.map((each) => [verdictSpan(each.verdict), each.check, each.reason]),
      empty: "It declares no check, and none has a verdict on it.",
    },
  ],
});

export const installHook = defineOperation({
  name: "checker.install-hook",
  summary: "Install a pre-push hook that lets only verified commits through",
  description: "A hook that is already there is kept, and runs first.",
  access: "write",
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      check: checksField("The checks to ask for (default: as `checker gate`)"),
      remove: z.boolean().default(false).describe("Take it out, and put the earlier hook back"),
      dir: dirField(),
    }),
  output: () => z.object({ path: z.string(), installed: z.boolean(), kept: z.string().optional() }),
  run: async (input, context) => (await import("./hook.js")).setHook(context, input),
  cli: { examples: ["checker install-hook", "checker install-hook --check unit"] },
  view: ({ path, installed, kept }) => [
    { line: [installed ? "Pushes are gated by" : "Pushes are not gated by", path] },
    { fields: [["runs first", kept]] },
  ],
});
