import * as z from "zod";
import {
  admitResult,
  admitResultSchema,
  closedObject,
  defineOperation,
  fail,
  findingBlocks,
  payloadOf,
  REVIEW,
  type Review,
  refSchema,
  reviewSchema,
  reviews,
  shortId,
  toned,
} from "../../sdk/index.js";

const reviewRef = () => refSchema.describe("The review's id or id prefix");

function describe({ write, targetId }: Review): string {
  if (write.type === "cell") return write.proposal.content.title ?? "";

  return write.type === "edge" ? write.edge.title : `${write.type} ${shortId(targetId)}`;
}

export const reviewList = defineOperation({
  name: "review.list",
  summary: "List the writes that are held for review",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: () => closedObject({ all: z.boolean().default(false).describe("Include decided ones") }),
  output: () => z.object({ reviews: z.array(reviewSchema()) }),
  run: ({ all }, context) => ({
    reviews: context.read((graph) => reviews(graph)).filter((r) => all || r.status === "pending"),
  }),
  cli: { examples: ["review list"] },
  view: (output) => [
    {
      columns: ["review", "status", "actor", "write", "why"],
      rows: output.reviews.map((review) => [
        shortId(review.id),
        review.status,
        review.actor,
        describe(review),
        review.reasons.map((reason) => reason.message).join(" "),
      ]),
      empty: "Nothing is waiting for review.",
    },
  ],
});

export const reviewShow = defineOperation({
  name: "review.show",
  summary: "Show a held write in full",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: () => closedObject({ id: reviewRef() }),
  output: () => reviewSchema(),
  run: (input, context) =>
    context.read((graph) => {
      const { id } = graph.records.resolve(REVIEW, input.id, "id");

      return (
        reviews(graph).find((review) => review.id === id) ?? fail("not_found", "It was purged.")
      );
    }),
  cli: { arguments: ["id"], examples: ["review show 7d1f03b2"] },
  view: (review) => [
    { line: [toned("strong", `${review.write.type} by ${review.actor}`), review.status] },
    ...review.reasons.map((reason) => ({ line: ["-", reason.message] })),
    { text: JSON.stringify(payloadOf(review.write), null, 2) },
  ],
});

function decisionOperation<const Verb extends "approve" | "reject">(verb: Verb, summary: string) {
  const decision = verb === "approve" ? "approved" : "rejected";

  return defineOperation({
    name: `review.${verb}`,
    summary,
    access: "write",
    permission: "review",
    remote: "projects",
    input: () =>
      closedObject({
        id: reviewRef(),
        reason: z.string().optional().describe("Why, for the history"),
      }),
    output: admitResultSchema,
    async run({ id, reason }, context) {
      const [outcome] = await context.admit([{ type: "review", review: id, decision, reason }]);
      if (!outcome) fail("internal", "A write had no outcome.");

      return context.read((graph) => admitResult(graph, outcome));
    },
    failure: (output) => output.issues[0],
    cli: { arguments: ["id"], examples: [`review ${verb} 7d1f03b2`] },
    view: (output) => [
      ...(output.accepted
        ? [
            {
              line: [toned("good", `Review ${decision}.`), output.node?.handle, output.node?.title],
            },
          ]
        : []),
      ...findingBlocks(output),
    ],
  });
}

export const reviewApprove = decisionOperation("approve", "Commit a held write, as its author");
export const reviewReject = decisionOperation("reject", "Turn a held write down");
