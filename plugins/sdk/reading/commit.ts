import { fail } from "../../../schemas/index.js";

/** The longest form of an id, among the verdicts or acts that it fits. */
export function completedCommit(typed: string, about: { commit?: string }[]): string {
  const known = about
    .flatMap(({ commit = "" }) => (commit.length > typed.length ? commit : []))
    .sort((a, b) => b.length - a.length);
  const [longest = typed] = known;

  if (!known.every((commit) => longest.startsWith(commit))) {
    fail("ambiguous_ref", `Several commits start with ${typed}.`, { field: "commit" });
  }

  return longest;
}
