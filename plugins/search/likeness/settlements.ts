// What each way of settling a pair writes.
import {
  type Cell,
  type Context,
  fail,
  GLOBAL_PROJECT,
  type Graph,
  type ProposalInput,
  type TieReader,
  type WriteInput,
} from "../../sdk/index.js";
import { COMPATIBLE, SETTLEMENT } from "./pairs.js";

export const WAYS = ["replaces", "contradicts", "duplicate", "both"] as const;

export type Way = (typeof WAYS)[number];

interface Settling {
  graph: Graph;
  context: Context;
  ties?: TieReader;
  cell: Cell;
  other: Cell;
}

export interface Settlement {
  /** All or none. The first settles the pair. */
  writes: WriteInput[];
  /** Follows if they are accepted, and may be held on its own. */
  support?: WriteInput;
  /** An approval lands one write, so this is held in place of several. */
  forReview?: WriteInput;
}

/** The slot makes a repeat of it no new write. */
function edge(kind: string, source: Cell, target: Cell): WriteInput {
  return {
    type: "edge",
    edge: {
      kind,
      title: `${source.handle} ${kind} ${target.handle}`,
      slot: `settle/${kind}/${source.id}/${target.id}`,
      members: [
        { nodeId: source.id, role: "source" },
        { nodeId: target.id, role: "target" },
      ],
    },
  };
}

/** The caller's own word, in a note's project and for as long as that note lasts. It copies no text. */
function statement(
  title: string,
  { scope, policy }: Cell,
  rest: Partial<ProposalInput>,
): WriteInput {
  return {
    type: "cell",
    proposal: {
      intent: { kind: SETTLEMENT },
      content: { title },
      scope: { project: scope.project },
      ...rest,
      policy: { expires_at: policy.expires_at, ...rest.policy },
    },
  };
}

/** The caller's word that `kept` stands in for `ended`. */
function standIn(
  ended: Cell,
  kept: Cell,
  evidence: ProposalInput["evidence"],
  policy?: ProposalInput["policy"],
): WriteInput {
  return statement(`${kept.handle} takes the place of ${ended.handle}`, kept, {
    scope: { project: ended.scope.project },
    confidence: { value: Math.max(kept.confidence.value, ended.confidence.value) },
    evidence: { ...evidence, depends_on: [kept.id] },
    policy,
  });
}

/** A tie's tag is the branch's name, and then its anchor. */
function branchOf({ tags }: Cell): string | undefined {
  return tags.branch?.[0]?.split(" @")[0];
}

/** A correction holds on every branch, so it cannot rest on a note that is for one alone. */
function demandSameBranches({ graph, ties }: Settling, corrected: Cell, kept: Cell): void {
  const branch = branchOf(kept);
  if (branch === undefined || branch === branchOf(corrected)) return;
  if (ties?.bearing(graph, kept.id).merged) return;

  fail("invalid_input", `${kept.handle} is only for the branch ${branch}.`, {
    remedy:
      "Leave the pair until that is merged. Then settle it, or write the note again for every branch.",
  });
}

/** What `ended` contradicts, and `kept` takes no side on. */
function contradictionsLeft(graph: Graph, ended: Cell, kept: Cell): string[] {
  const whole = graph.whole();
  const targets = ({ id }: Cell, ...kinds: string[]): string[] =>
    whole.outgoing(id).flatMap(({ kind, target }) => (kinds.includes(kind) ? [target] : []));
  const covered = [kept.id, ...targets(kept, "contradicts", "supports")];

  return [...new Set(targets(ended, "contradicts"))].filter(
    (id) => !covered.includes(id) && whole.status(id) === "active",
  );
}

/** With `ending`, what lets `kept` stand in for `ended` everywhere, and against all that it stood against. */
function succession(settling: Settling, ending: WriteInput, ended: Cell, kept: Cell): Settlement {
  const { graph, context } = settling;
  demandSameBranches(settling, ended, kept);

  const remedy = `Write the note again with supersedes ${ended.handle}, which takes all of its place.`;
  const { project } = kept.scope;

  if (project !== GLOBAL_PROJECT && !context.projectNames(project).includes(ended.scope.project)) {
    fail("invalid_input", `${ended.handle} is seen where ${kept.handle} is not.`, { remedy });
  }

  const left = contradictionsLeft(graph, ended, kept);
  if (left.length === 0) return { writes: [ending] };

  if (!left.every((id) => graph.sees(id))) {
    fail("forbidden", `${ended.handle} contradicts a cell that you cannot see.`, { remedy });
  }

  const handOver =
    kept.actor === context.caller.actor
      ? left.map((id) => edge("contradicts", kept, graph.cell(id)))
      : [standIn(ended, kept, { contradicts: left })];

  return {
    writes: [ending, ...handOver],
    // A cell that supersedes another inherits its contradictions, as they are at the approval.
    forReview: standIn(ended, kept, { supersedes: [ended.id] }, { requires_review: true }),
  };
}

/** Whether a note is the older by its date, and was admitted after the other, as by an import. */
function cameLate({ journal }: Graph, older: Cell, newer: Cell): boolean {
  const seqOf = ({ journalId }: Cell): number => journal.get(journalId)?.seq ?? 0;

  return (
    older.createdAt < newer.createdAt &&
    older.admittedAt >= newer.admittedAt &&
    seqOf(older) > seqOf(newer)
  );
}

export const SETTLEMENTS: Record<Way, (settling: Settling) => Settlement> = {
  replaces(settling) {
    const { graph, cell, other } = settling;
    const settlement = succession(settling, edge("supersedes", cell, other), other, cell);
    if (!cameLate(graph, other, cell)) return settlement;

    // An edge supersedes only what was admitted before its source.
    return { writes: [standIn(other, cell, { supersedes: [other.id] })] };
  },

  contradicts(settling) {
    const { cell, other, context } = settling;
    demandSameBranches(settling, other, cell);

    if (cell.actor === context.caller.actor) return { writes: [edge("contradicts", cell, other)] };

    const title = `${other.handle} is wrong, going by ${cell.handle}`;
    const evidence = { contradicts: [other.id], depends_on: [cell.id] };

    return { writes: [statement(title, cell, { evidence })] };
  },

  duplicate(settling) {
    const { cell, other, context } = settling;
    const reason = `It repeats ${other.handle}`;
    const settlement = succession(
      settling,
      { type: "withdraw", ref: cell.id, reason },
      cell,
      other,
    );
    if (cell.actor !== context.caller.actor || cell.actor === other.actor) return settlement;

    // A withdrawn cell supports nothing, so its writer's support needs a cell that stays.
    const support = statement(`Confirms ${other.handle}`, cell, {
      evidence: { supports: [other.id] },
      confidence: { value: cell.confidence.value },
    });

    return { ...settlement, support };
  },

  both: ({ cell, other }) => ({ writes: [edge(COMPATIBLE, cell, other)] }),
};
