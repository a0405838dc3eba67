import * as z from "zod";
import {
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
import { READ, reasonField } from "../declarations.js";
import { admitOne } from "./admit.js";

const reviewRef = () => refSchema.describe("The review's id or id prefix");

function describe({ write, targetId }: Review): string {
  if (write.type === "cell") return write.proposal.content.title ?? "";

  return write.type === "edge" ? write.edge.title : `${write.type} ${shortId(targetId)}`;
}

const list = defineOperation({
  name: "review.list",
  summary: "List the writes that are held for review",
  ...READ,
  input: () =>
    closedObject({
      all: z.boolean().default(false).describe("Include decided ones"),
      decided: z.int().min(0).optional().describe("Include this many of the latest decided ones"),
    }),
  output: () => z.object({ reviews: z.array(reviewSchema()) }),
  run({ all, decided = all ? Infinity : 0 }, context) {
    const every = context.read((graph) => reviews(graph));
    const latest = new Set(every.filter(({ status }) => status !== "pending").slice(0, decided));

    return { reviews: every.filter((review) => review.status === "pending" || latest.has(review)) };
  },
  cli: { examples: ["review list"] },
  view: (output) => [
    {
      columns: ["review", "status", "actor", "write", "why"],
      rows: output.reviews.map((review) => [
        shortId(review.id),
        review.reviewer ? `${review.status} by ${review.reviewer}` : review.status,
        review.actor,
        describe(review),
        review.reviewerReason ?? review.reasons.map((reason) => reason.message).join(" "),
      ]),
      empty: "Nothing is waiting for review.",
    },
  ],
});

const show = defineOperation({
  name: "review.show",
  summary: "Show a held write in full",
  ...READ,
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
    input: () => closedObject({ id: reviewRef(), reason: reasonField() }),
    output: admitResultSchema,
    run: ({ id, reason }, context) =>
      admitOne(context, { type: "review", review: id, decision, reason }),
    failure: (output) => output.issues[0],
    cli: { arguments: ["id"], examples: [`review ${verb} 7d1f03b2`] },
    view({ accepted, node, ...findings }) {
      const line = [toned("good", `Review ${decision}.`), node?.handle, node?.title];

      return [...(accepted ? [{ line }] : []), ...findingBlocks(findings)];
    },
  });
}

export const reviewOperations = [
  list,
  show,
  decisionOperation("approve", "Commit a held write, as its author"),
  decisionOperation("reject", "Turn a held write down"),
] as const;
