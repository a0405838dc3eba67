import type { Context, Graph } from "../../../kernel/index.js";
import { defineExtensionPoint, type Verdict } from "../../../schemas/index.js";

/** The code that the caller has at hand: a git checkout, or what its CI run was started for. */
export interface Checkout {
  /** The commit that a tag, a branch or an id names there, or with none, the one checked out. */
  commitFor(revision?: string): string | undefined;
  /** If the tree has changes, the time of the commit that they were made on. */
  changedSince(): number | undefined;
  /** The digest of the policy that it declares, or fails to. Undefined outside a checkout. */
  policyDigest(): string | undefined;
  /** The working tree and the branch that it takes for its default one. */
  rootOf(): { root: string; defaultBranch?: string };
}

export const CHECKOUT = defineExtensionPoint<Checkout>("checkout");

/** A git working tree. The arguments are git's own. */
export interface WorkingTree {
  root: string;
  /** Throws if git fails. */
  bytes(...args: string[]): Buffer;
  /** For a command that was given -z. */
  list(...args: string[]): string[];
  /** Undefined where git answers no. */
  ask(...args: string[]): string | undefined;
  demandCommit(ref: string, field: string): string;
}

export interface CheckResult {
  verdict: Verdict;
  reason: string;
  /** Left out if what was checked is no commit. */
  commit?: string;
  excerpt?: string;
  /** Cells beyond those that the check is declared to judge. */
  cells: string[];
}

/** A plugin's own check of a working tree, posted as `checker run` would post it. */
export interface RunningCheck {
  tree: WorkingTree;
  /** The commit that the tree held at the start, if it holds just that still. */
  commit(): string | undefined;
  /** Resolves to the verdict's journal entry. */
  post(result: CheckResult): Promise<string | undefined>;
}

export const CHECKS = defineExtensionPoint<(check: string, dir: string) => RunningCheck>("checks");

/** For an id or its start: the commits that have verdicts, and the cells that those bear on. */
export const CHECKED_CELLS =
  defineExtensionPoint<(graph: Graph, commit: string) => { commits: string[]; cells: string[] }>(
    "checked-cells",
  );

/** Gives an operation's input the id of the commit that it names, and the checkout's policy. */
export async function withCheckout(
  input: Record<string, unknown>,
  context: Context,
  { orHead = true } = {},
): Promise<Record<string, unknown>> {
  const [checkout] = await context.extensions(CHECKOUT);
  const { commit } = input;
  const resolves = typeof commit === "string" || (commit === undefined && orHead);

  return {
    policyDigest: checkout?.policyDigest(),
    ...input,
    commit: (resolves ? checkout?.commitFor(commit) : undefined) ?? commit,
  };
}
