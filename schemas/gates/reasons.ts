import type { BundleMember, CheckState, MemberVoice } from "../program.js";

const MAX_REASONS = 50;
const SHORT_COMMIT = 10;

export function nameOf(cell: Pick<MemberVoice, "handle" | "title">): string {
  return `${cell.handle} "${cell.title}"`;
}

export function onCommit({ commit }: CheckState): string {
  return commit === undefined ? "" : ` on ${commit.slice(0, SHORT_COMMIT)}`;
}

/** Why a broken member is broken. */
export function whyBroken(member: BundleMember): string {
  if (member.status !== "active") return `is ${member.status.replace("_", " ")}`;

  const refutation = member.challengers.find((voice) => voice.kind === "verdict");

  if (refutation) {
    // A quorum's input that was recorded under the first rules has no `checks`.
    const state = member.checks?.find(({ check }) => check === refutation.check);
    const tests = state?.failures ? `: ${state.failures.join(", ")}` : "";
    const by = `is refuted by the check "${refutation.check}" (${refutation.actor})`;

    return `${by}${state ? onCommit(state) : ""}${tests}`;
  }

  const [strongest] = member.challengers
    .filter((voice) => voice.kind === "contradicts")
    .sort((a, b) => (b.stated ?? 0) - (a.stated ?? 0));

  return strongest
    ? `is contradicted by ${strongest.actor} at ${strongest.stated}: ${nameOf(strongest)}`
    : "is contradicted";
}

/** Keeps the output of a very large bundle inside the limit. */
export function bounded(reasons: string[]): string[] {
  const more = reasons.length - MAX_REASONS;

  return more > 0 ? [...reasons.slice(0, MAX_REASONS), `and ${more} more`] : reasons;
}
