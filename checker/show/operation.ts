import * as z from "zod";
import {
  type Block,
  closedObject,
  commitSchema,
  defineOperation,
  fail,
  READ,
  toned,
  withCheckout,
} from "../../plugins/sdk/index.js";
import { verdictSpan } from "../views.js";
import { type ShownCheck, shownCheckSchema } from "./schemas.js";

function checkBlocks({ check, verdict, reason, reports }: ShownCheck): Block[] {
  return [
    { line: [verdictSpan(verdict), toned("strong", check), reason && `(${reason})`] },
    {
      columns: ["part", "verdict", "when", "failing", "run"],
      rows: reports.map((each) => [
        [each.part, each.shard].filter(Boolean).join(" ") || undefined,
        each.cleared ? toned("muted", `${each.verdict}, since cleared`) : verdictSpan(each.verdict),
        each.createdAt,
        each.failing.join(", "),
        each.runUrl,
      ]),
    },
  ];
}

export const show = defineOperation({
  name: "checker.show",
  summary: "Show each check on one commit, with its parts, failing tests and metrics",
  ...READ,
  tool: { set: "checker" },
  input: () =>
    closedObject({
      commit: commitSchema.optional().describe("A tag, branch or id (default: the checkout's)"),
    }),
  output: () => z.object({ commit: z.string(), checks: z.array(shownCheckSchema()) }),
  fromCheckout: async (input, context) => ({
    ...input,
    commit: (await withCheckout(input, context)).commit,
  }),
  async run(input, context) {
    const { checksOn } = await import("./checks.js");
    const commit =
      input.commit ??
      fail("usage", "There is no checkout here, so name the commit.", { field: "commit" });

    return context.read((graph) => checksOn(graph, commit));
  },
  cli: { examples: ["checker show", "checker show --commit 9fceb02"] },
  view: ({ commit, checks }) => [
    { line: [checks.length > 0 ? "The commit" : "No check has reported on the commit", commit] },
    ...checks.flatMap((check) => [{ text: "" }, ...checkBlocks(check)]),
  ],
});
