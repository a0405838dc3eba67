import type { BundleMember, ProgramInput, ProgramResult } from "../program.js";
import { round } from "../rounding.js";

export interface Score {
  memberCount: number;
  averageConfidence: number;
  averageEffectiveConfidence: number;
  maxConcern: number;
  score: number;
  current: number;
}

export function mean(values: number[]): number {
  return values.length === 0 ? 0 : round(values.reduce((a, b) => a + b, 0) / values.length);
}

function isActive(member: BundleMember): boolean {
  return member.status === "active";
}

/** `averaged` sets the means. Every active member of `all` can raise the concern. */
export function scoreOf(averaged: BundleMember[], all: BundleMember[]): Score {
  const averageEffectiveConfidence = mean(averaged.map((member) => member.effective));
  const maxConcern = all.filter(isActive).reduce((most, { concern }) => Math.max(most, concern), 0);
  const score = round((averageEffectiveConfidence + 1 - maxConcern) / 2);

  return {
    memberCount: all.length,
    averageConfidence: mean(averaged.map((member) => (isActive(member) ? member.stated : 0))),
    averageEffectiveConfidence,
    maxConcern,
    score,
    current: score,
  };
}

export function score({ bundle }: ProgramInput): ProgramResult<Score> {
  const output = scoreOf(bundle.members, bundle.members);

  return { output, proposals: [{ slot: "witness", title: `the score is ${output.score}` }] };
}
