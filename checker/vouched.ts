// What a CI job that signed in by OIDC may speak for. Anybody who can push a branch can make its
// workflow say anything, and a gate takes a commit's verdicts from every branch.
import { createHash } from "node:crypto";
import {
  type AppliedChange,
  type AppliedPolicy,
  appliedPolicies,
  type Caller,
  type Context,
  type Decision,
  fail,
  type Graph,
  RELEASE,
  sameCommit,
  USUAL_DEFAULT_BRANCHES,
} from "../plugins/sdk/index.js";
import { recorded } from "./ledger.js";
import { policyFor } from "./policy.js";
import { Known, UNKNOWN } from "./tracking.js";
import type { Result } from "./verdict.js";

const WIDER_TRUST = "An admin can trust such jobs with `recall oidc add --any-commit`.";

/** By what the store knows, and never by what the job says. */
function trackedFor(graph: Graph, caller: Caller, policy?: AppliedPolicy, check?: string): string {
  const checks = policy?.checks.filter(({ trackedBranch }) => trackedBranch) ?? [];
  const known = new Known(graph, caller.projects ?? []);

  return (
    (checks.find(({ name }) => name === check) ?? checks[0])?.trackedBranch ??
    known.tracked(check) ??
    known.tracked() ??
    USUAL_DEFAULT_BRANCHES.find((name) => name === caller.branch) ??
    UNKNOWN
  );
}

function isOn(graph: Graph, { projects }: Caller, branch: string, commit: string): boolean {
  for (const { entry } of recorded(graph, { commit, projects })) {
    if (entry.branch === branch && commit.startsWith(entry.commit ?? "-")) return true;
  }

  return false;
}

/** A commit's id is the hash of its text, so a job cannot make up the parents of its token's. */
function parentsOf(commit: string, merge = ""): string[] {
  const text = Buffer.from(merge, "base64");
  const hash = createHash(commit.length > 40 ? "sha256" : "sha1");
  if (hash.update(`commit ${text.length}\0`).update(text).digest("hex") !== commit) return [];

  const [header = ""] = text.toString().split("\n\n");

  return header.match(/(?<=^parent )\w+$/gm) ?? [];
}

function commitFor(context: Context, graph: Graph, sent: Result, tracked: string): string {
  const { caller } = context;
  const { commit: own, base, anyCommit } = caller.job ?? {};
  const { commit = own, surroundings } = sent;

  if (commit === undefined) {
    fail("forbidden", `The token of this job, on ${caller.branch}, vouches for no commit.`, {
      remedy: `Post from a job that a push or a pull request started. ${WIDER_TRUST}`,
    });
  }

  // In full, since another commit can be made to share a short id.
  if (own && sameCommit(own, commit)) return own;
  if (anyCommit || (caller.branch === tracked && isOn(graph, caller, tracked, commit)))
    return commit;

  const [, tip] = own ? parentsOf(own, surroundings?.merge) : [];

  if (own && tip && sameCommit(tip, commit)) {
    if (base === tracked) return tip;

    // Its author may have made this merge, or its other side, and so written the workflow.
    context.notice(
      `This job's token does not show a merge into ${tracked}, so the verdict is on ${own} and not on its tip.`,
    );

    return own;
  }

  return fail(
    "forbidden",
    `The token of this job, on ${caller.branch}, vouches for ${own ?? "no commit"}, and not for ${commit}.`,
    {
      field: "commit",
      remedy: `Check out the commit that the job was started for, and leave out --commit. ${WIDER_TRUST}`,
    },
  );
}

/** A job's result, at the place that its token vouches for. Anybody else's is left as it is. */
export function vouched(context: Context, graph: Graph, sent: Result): Result {
  const { caller } = context;
  if (caller.branch === undefined) return sent;

  const { check, commit } = sent;
  const { policy } = policyFor(graph, context, { check, commit, isAdrift: false });
  const tracked = trackedFor(graph, caller, policy, check);

  return {
    ...sent,
    commit: caller.job ? commitFor(context, graph, sent, tracked) : commit,
    branch: caller.branch,
    trackedBranch: tracked,
    surroundings: {
      ...{ inRepository: true, ancestors: [], ...sent.surroundings },
      ...{ defaultBranch: tracked, trackedBranchExists: true },
    },
  };
}

/** Who commits a result that has been `vouched`, and so gets past `guardJobs`. */
export function posterOf({ branch: _branch, job: _job, ...caller }: Caller): Caller {
  return caller;
}

function mayRelease(graph: Graph, caller: Caller, id: string): boolean {
  const [first] = graph.entriesAbout(id, { rollbacks: false });
  const { project, facts } = first?.action === "record" ? first.data : {};
  const tracked = trackedFor(graph, caller, appliedPolicies(graph, project)[0]);
  const { commit, anyCommit = false } = caller.job ?? {};

  // Such as a tag's job: the workflow is that of a commit which the tracked branch has had.
  const isReviewed = !!commit && facts?.commit === commit && isOn(graph, caller, tracked, commit);

  return anyCommit || caller.branch === tracked || isReviewed;
}

/** All jobs of a trust are one actor, so one could otherwise undo what another branch's has said. */
export function guardJobs({ effects, caller, graph }: AppliedChange): Decision | undefined {
  if (caller.branch === undefined) return undefined;

  const denial = { decision: "deny", code: "forbidden" } as const;

  for (const [id, family] of effects.records) {
    if (
      graph
        .entriesAbout(id, { rollbacks: false })
        .some((entry) => entry.action === "record" && entry.data.verdict)
    ) {
      return {
        ...denial,
        message: "A job that signed in by OIDC posts verdicts only by `checker`, and undoes none.",
        remedy: "Use `recall checker report`, or ask an admin.",
      };
    }

    if (family === RELEASE && !mayRelease(graph, caller, id)) {
      return {
        ...denial,
        message: `A job on ${caller.branch} may ask a gate, but not record its decision or act on it.`,
        remedy: `Do it from the tracked branch, or from a tag of one of its commits. ${WIDER_TRUST}`,
      };
    }
  }

  return undefined;
}
