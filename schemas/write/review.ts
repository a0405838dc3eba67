// A held write, as the journal keeps it.

import * as z from "zod";
import { type Caller, PERMISSIONS, ROLES } from "../caller.js";
import { issueSchema } from "../issue.js";
import { type Draft, REVIEW, type RecordData } from "../journal/entry.js";
import type { StoredRecord } from "../journal/record-view.js";
import { lazy } from "../lazy.js";
import { isChallenge } from "../proposal.js";
import { type Write, writeSchemas } from "../write.js";

export const heldWriteSchema = lazy(() => {
  const { cell, edge, record, withdraw, rollback, purge } = writeSchemas();

  return z.object({
    status: z.enum(["pending", "approved", "rejected"]),
    /** Who wrote it. */
    actor: z.string(),
    role: z.enum(ROLES),
    grants: z.array(z.enum(PERMISSIONS)).optional(),
    projects: z.array(z.string()).optional(),
    checks: z.array(z.string()).optional(),
    branch: z.string().optional(),
    remote: z.boolean().optional(),
    tokenId: z.string().optional(),
    slotOwner: z.string().optional(),
    /** The hooks whose changes are in the write already. */
    changedBy: z.array(z.string()).optional(),
    write: z.discriminatedUnion("type", [cell, edge, record, withdraw, rollback, purge]),
    reasons: z.array(issueSchema()),
    reviewer: z.string().optional(),
    reviewerReason: z.string().optional(),
  });
});

export const reviewSchema = lazy(() =>
  z.intersection(
    heldWriteSchema(),
    z.object({
      id: z.string(),
      targetId: z.string(),
      createdAt: z.string(),
      decidedAt: z.string().optional(),
    }),
  ),
);

export type Review = z.infer<ReturnType<typeof reviewSchema>>;

/** The role of a review's link to a cell that its write would challenge. */
export const CHALLENGES = "challenges";

/** Nothing, once it is purged. */
export function toReview({ id, value, links, createdAt, updatedAt }: StoredRecord): Review[] {
  if (value === null) return [];

  const held = heldWriteSchema().parse(value);
  const decided = held.status !== "pending" && { decidedAt: updatedAt };

  return [{ id, targetId: links[0]?.target ?? "", ...held, createdAt, ...decided }];
}

/** An approved write is committed as its author, with the author's permissions and limits. */
export function authorOf(caller: Caller): Caller {
  const { actor, role, grants, projects, checks, branch, remote, tokenId } = caller;

  return { actor, role, grants, projects, checks, branch, remote, tokenId };
}

function challengedBy(draft: Draft): string[] {
  if (draft.action === "cell") return draft.data.relations.filter(isChallenge).map((e) => e.target);
  if (draft.action !== "record") return [];

  const { verdict, testimony } = draft.data;
  if (verdict?.verdict === "refuted") return verdict.targets;

  return testimony && isChallenge(testimony) ? testimony.targets : [];
}

/** A review links to all that its write is about, the subject first. */
export function heldData(draft: Draft): RecordData {
  const members = draft.action === "record" ? draft.data.links : [];
  const links = [
    { target: draft.targetId, role: draft.action === "cell" ? "cell" : "subject" },
    ...challengedBy(draft).map((target) => ({ target, role: CHALLENGES })),
    ...members.map(({ target }) => ({ target, role: "member" })),
  ];

  return {
    family: REVIEW,
    project: "project" in draft.data ? draft.data.project : undefined,
    links,
  };
}

/** Fixes what the write refers to, so that it means at approval what it meant when it was held. */
export function pinned(write: Write, draft: Draft): Write {
  const id = draft.targetId;

  if (write.type === "cell" && draft.action === "cell") {
    const evidence = { ...write.proposal.evidence };

    for (const { kind } of draft.data.relations) {
      evidence[kind] = draft.data.relations
        .filter((relation) => relation.kind === kind && !relation.inherited)
        .map((relation) => relation.target);
    }

    return { ...write, proposal: { ...write.proposal, id, evidence } };
  }

  if (write.type === "edge") return { ...write, edge: { ...write.edge, id } };
  if (write.type === "record") return { ...write, id };
  if (write.type === "rollback") return { ...write, entry: id };

  return write.type === "withdraw" || write.type === "purge" ? { ...write, ref: id } : write;
}
