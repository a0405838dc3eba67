import * as z from "zod";
import {
  type Block,
  closedObject,
  defineOperation,
  READ,
  requirementBlocks,
  type Span,
  statusSpan,
  toned,
  withCheckout,
} from "../../sdk/index.js";
import { checkoutFields, demandCommit, gateField } from "../fields.js";
import { type CommitGates, commitGatesSchema, gateCommitsSchema, type Ruling } from "./schemas.js";

const SHORT_COMMIT = 10;

function rulingSpan({ status, override }: Ruling): Span {
  return override ? toned("warn", "OVERRIDDEN") : statusSpan(status);
}

function unmetIn({ requirements }: Ruling): string {
  const names = requirements
    .filter(({ status }) => status !== "pass")
    .map(({ kind, name }) => (kind === "check" || kind === "after" ? name : kind));

  return [...new Set(names)].join(", ");
}

function gateBlocks(gate: CommitGates["gates"][number]): Block[] {
  const { name, project, reasons } = gate;

  return [
    { line: [rulingSpan(gate), toned("strong", name)] },
    ...(project && gate.enabled
      ? requirementBlocks(gate)
      : reasons.map((reason) => ({ line: ["-", reason] }))),
  ];
}

export const commits = defineOperation({
  name: "release.commits",
  summary: "List a gate's latest commits, with what it says of each now",
  ...READ,
  tool: { set: "checker" },
  input: () =>
    closedObject({
      gate: gateField(),
      allBranches: z.boolean().default(false).describe("Not only the tracked branch's"),
      limit: z.int().min(1).max(100).default(20).describe("The most commits to return"),
      offset: z.int().min(0).max(1000).default(0).describe("How many to pass over first"),
    }),
  output: gateCommitsSchema,
  run: async (input, context) => (await import("./recent.js")).recentCommits(context, input),
  cli: { arguments: ["gate"], examples: ["release commits production"] },
  view: (output) => [
    {
      columns: ["commit", "branch", "status", "unmet", "released"],
      rows: output.commits.map((each) => [
        each.commit.slice(0, SHORT_COMMIT),
        each.branch,
        rulingSpan(each),
        unmetIn(each),
        each.acts.find(({ act }) => act === "release")?.at,
      ]),
      empty: "No commit has a verdict or an act yet.",
    },
  ],
});

export const show = defineOperation({
  name: "release.show",
  summary: "Show what every gate says of one commit, and what people did about it",
  description: "It exits 0 whatever they say. Deploy on `recall gate`.",
  ...READ,
  tool: { set: "checker" },
  input: () =>
    closedObject({
      ...checkoutFields(),
      gate: gateField()
        .optional()
        .describe("Also this gate, though it has not heard of the commit"),
    }),
  output: commitGatesSchema,
  fromCheckout: withCheckout,
  async run(input, context) {
    const { gatesOnCommit } = await import("./one.js");

    return gatesOnCommit(context, { ...input, commit: demandCommit(input.commit) });
  },
  cli: { withoutFlag: ["policyDigest"], examples: ["release show", "release show --commit v4.2"] },
  view: ({ commit, gates }) => [
    { line: [gates.length > 0 ? "The commit" : "No gate has heard of the commit", commit] },
    ...gates.flatMap((gate) => [{ text: "" }, ...gateBlocks(gate)]),
  ],
});
