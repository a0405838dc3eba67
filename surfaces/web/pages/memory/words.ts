// What is stored under a short name, as a page says it.
const WORDS: Record<string, string> = {
  superseded: "replaced",
  supersedes: "replaces",
  concerns: "doubts",
  verified: "passed",
  refuted: "failed",
  partial: "incomplete",
  error: "broke off",
  unverifiable: "no result",
  admit: "written",
  withdraw: "withdrawn",
  rollback: "rolled back",
  purge: "purged",
};

/** The kinds of note that mean something to a packet or a program. */
export const KINDS = [
  "observation",
  "decision",
  "risk",
  "task",
  "constraint",
  "hypothesis",
  "preference",
];

export function plainWord(stored: string): string {
  return Object.hasOwn(WORDS, stored) ? (WORDS[stored] ?? stored) : stored.replaceAll("_", " ");
}
