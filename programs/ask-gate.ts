import {
  type Bundle,
  CHECKOUT,
  type Checkout,
  type Context,
  DECLARATION,
  digestOf,
  EDGE,
  fail,
  type Graph,
  gateAnswerSchema,
  type Judgement,
  lazy,
  ownPolicy,
  type Program,
  releaseOf,
  tellDrift,
} from "../plugins/sdk/index.js";
import { FAMILY, findProgram, labelOf } from "./program.js";
import { snapshot } from "./runs/bundle.js";
import { evaluate } from "./runs/evaluate.js";
import { type Moment, startOf } from "./runs/start.js";
import { gateStatusOf } from "./runs/state.js";
import { veil } from "./runs/veil.js";
import { judgesCommits } from "./spec.js";

export interface GateQuestion {
  program: string;
  commit?: string;
  standing?: boolean;
  rollback?: boolean;
  /** That of the caller's `recall.checks.json`. */
  policyDigest?: string;
  /** The commit that the caller has checked out. */
  checkout?: string;
}

/** A verdict on changes that nobody had committed speaks only for a tree that still has them. */
function isCheckedByCommit(graph: Graph, { spec, hyperedgeId }: Program, tree?: Checkout): boolean {
  if (releaseOf(spec)) return true;

  const members = judgesCommits(spec) ? (graph.records.get(EDGE, hyperedgeId)?.links ?? []) : [];
  const checks = members.flatMap(({ target }) => graph.checks(target));
  if (checks.some((reports) => reports.latest({ withCommit: true }))) return true;

  const since = lazy(() => tree?.changedSince());

  return checks.some((reports) => {
    const latest = reports.latest();
    const stands = () => reports.conclusion()?.reports.some(({ id }) => id === latest?.id);

    return latest?.uncommitted && !(latest.ordinal === since() && stands());
  });
}

/** The commit that all of the standing verdicts are about, if there is one. */
function standingCommit({ members, release }: Bundle): string | null {
  if (release) return release.commit ?? null;

  const [only, another] = new Set(
    members.flatMap(({ checks }) => checks.map((c) => c.commit ?? "")),
  );

  return another === undefined ? only || null : null;
}

/** Evaluates a gate as a read: no run is recorded and no state moves. */
export async function askGate(
  context: Context,
  question: GateQuestion,
  moment?: Moment,
): Promise<Judgement> {
  if (question.standing && question.commit !== undefined) {
    fail("usage", "Ask about a commit or about what stands, not both.", { field: "standing" });
  }

  const [tree] =
    question.checkout && !context.caller.remote ? await context.extensions(CHECKOUT) : [];

  const { program, input, veiled, commit, head, reads } = context.read((graph) => {
    const found = findProgram(graph, question.program, context.caller.project);
    if (graph.records.get(EDGE, found.hyperedgeId)?.verdict) {
      fail("usage", `${labelOf(found)} stands on a verdict's hyperedge, which nothing guards.`, {
        remedy: "Set it on a bundle of the same cells.",
      });
    }

    const project = releaseOf(found.spec)?.project;
    const policy = project && question.policyDigest ? ownPolicy(graph, context) : undefined;
    if (policy?.project === project) tellDrift(context, policy, question.policyDigest);

    const isImplied =
      !question.standing && question.checkout && isCheckedByCommit(graph, found, tree);
    const about = question.commit ?? (isImplied ? question.checkout : undefined);

    return startOf(graph, { program: found.id, commit: about }, "request");
  }, moment);

  const { project } = releaseOf(program.spec) ?? {};
  const { remote, scoped } = context.caller;

  if (project && scoped && (remote || context.locate(context.cwd).project !== project)) {
    input.params = Object.assign({ project }, input.params);
  }

  if (question.rollback) {
    if (!releaseOf(program.spec) || commit === undefined) {
      fail("usage", `--rollback needs a commit, and a gate that ${DECLARATION} declares.`, {
        field: "rollback",
      });
    }

    input.params = Object.assign({ rollback: true }, input.params);
  }

  const evaluation = await evaluate(context, program.spec, input);
  if ("error" in evaluation && evaluation.refusal) throw evaluation.refusal;

  const result = veiled ? veil(evaluation) : evaluation;
  if ("error" in result) fail("program_failed", `${labelOf(program)} failed: ${result.error}`);

  const status = gateStatusOf(result.output);

  if (!status) {
    fail("usage", `${labelOf(program)} neither passes nor fails: its output has no \`passed\`.`, {
      remedy: "Use `recall program run` for it.",
    });
  }

  const answer = gateAnswerSchema().parse({
    reasons: [],
    ...result.output,
    status,
    commit: commit ?? standingCommit(input.bundle),
    standing: commit === undefined,
    programId: program.id,
    name: program.name,
  });
  const holdsIn = (graph: Graph): boolean =>
    graph.journal.head().seq === head ||
    (graph.records.get(FAMILY, program.id)?.journalId === program.journalId &&
      digestOf(snapshot(graph.from({ commit }), program).bundle) === digestOf(input.bundle));

  return { answer, bundle: input.bundle, at: input.now, changesAt: reads.nextExpiry, holdsIn };
}
