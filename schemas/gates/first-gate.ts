// The gate of `recall.trust.v1`. It decides nothing now, but runs that were recorded under those
// rules are replayed and audited by them.
import type { BundleMember, ProgramResult } from "../program.js";
import { judgedIn } from "./completeness.js";
import { type GateInput, type Ruling, rule } from "./gate.js";
import { nameOf } from "./reasons.js";

export const FIRST_GATE = "gate@1";

type Member = BundleMember & { unansweredChecks?: string[] };

function checkDoubt(check: string, { bundle, params, now }: GateInput): string[] {
  const verifiedAt = judgedIn(bundle)
    .flatMap((member) => member.supporters)
    .filter((voice) => voice.check === check)
    .map((voice) => voice.at)
    .sort()
    .at(-1);

  if (verifiedAt === undefined) return [`the required check "${check}" has verified no member`];

  return now - Date.parse(verifiedAt) > (params.maxAgeMs ?? Infinity)
    ? [`the required check "${check}" last verified at ${verifiedAt}, past maxAge ${params.maxAge}`]
    : [];
}

function unansweredDoubt(member: Member): string[] {
  return (member.unansweredChecks ?? []).map(
    (check) => `the check "${check}" refutes ${nameOf(member)}, and has no verdict on this commit`,
  );
}

export function firstGate(input: GateInput): ProgramResult<Ruling> {
  const members = input.bundle.members.map((member) => ({ ...member, checks: [] }));
  const bundle = { ...input.bundle, members };
  const doubts = [
    ...(input.params.require ?? []).flatMap((check) => checkDoubt(check, input)),
    ...judgedIn(bundle).flatMap(unansweredDoubt),
  ];

  return { output: rule({ ...input, bundle }, doubts) };
}
