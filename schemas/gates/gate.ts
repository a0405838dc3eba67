import type { Bundle, BundleMember, CheckState, ProgramInput, ProgramResult } from "../program.js";
import { checkDoubts, checkStates, judgedIn, type Requirements } from "./completeness.js";
import { type GateStatus, newsOf, type Told } from "./news.js";
import { bounded, nameOf, whyBroken } from "./reasons.js";
import { type Score, scoreOf } from "./score.js";

/** Keeps the state of a very large bundle inside the limit. */
const MAX_CAUSES = 5000;

export interface GateParams extends Requirements {
  minEff: number;
  threshold: number;
}

export const GATE_DEFAULTS = { minEff: 0.5, threshold: 0.5 };

export interface Ruling extends Score {
  status: GateStatus;
  passed: boolean;
  reasons: string[];
  tripped: boolean;
}

interface GateState {
  status: GateStatus;
  told?: Told;
}

export type GateInput = ProgramInput<GateParams, GateState>;

function memberFailure(member: BundleMember, minEff: number): string[] {
  const level = `effective confidence ${member.effective}`;
  const low = member.effective < minEff;

  if (member.broken) {
    return [`${nameOf(member)} ${whyBroken(member)} (${level}${low ? `, minEff ${minEff}` : ""})`];
  }

  return low ? [`${nameOf(member)} has ${level}, below minEff ${minEff}`] : [];
}

function heldDoubt(member: BundleMember): string[] {
  return member.heldChallenges.map(
    (review) => `a write held for review (${review}) challenges ${nameOf(member)}`,
  );
}

/** The gate's answer, given what is amiss with its checks. */
export function rule({ bundle, params, state }: GateInput, aboutChecks: string[]): Ruling {
  const judged = judgedIn(bundle);
  const score = scoreOf(judged, bundle.members);

  // Members are judged one by one, so that an average never hides a broken one.
  const failures = judged.flatMap((member) => memberFailure(member, params.minEff));

  if (judged.length > 0 && score.score < params.threshold) {
    failures.push(`the score ${score.score} is below the threshold ${params.threshold}`);
  }

  const doubts = [
    ...(judged.length === 0 ? ["the bundle has no member to judge"] : []),
    ...aboutChecks,
    ...bundle.members.flatMap(heldDoubt),
  ];

  const status = failures.length > 0 ? "fail" : doubts.length > 0 ? "inconclusive" : "pass";

  return {
    status,
    passed: status === "pass",
    reasons: bounded([...failures, ...doubts]),
    ...score,
    tripped: state !== null && state.status !== status,
  };
}

/** A red build is one cause however many shards fail, and each commit's is a new one. */
function causesIn(bundle: Bundle, minEff: number): string[] {
  const causes = judgedIn(bundle)
    .filter((member) => member.broken || member.effective < minEff)
    .flatMap(({ nodeId, status, checks, challengers }) => [
      ...(status === "active" && challengers.length > 0 ? [] : [nodeId]),
      ...challengers.filter(({ kind }) => kind !== "verdict").map(({ id }) => id),
      ...checks
        .filter(({ verdict }) => verdict === "refuted")
        .map(({ check, commit = "" }) => `${check} ${commit}`),
    ]);

  return [...new Set(causes)].slice(0, MAX_CAUSES);
}

export function gate(
  input: GateInput,
): ProgramResult<Ruling & { checks: CheckState[] }, GateState> {
  const { bundle, params, state, now } = input;
  const ruling = rule(input, checkDoubts(bundle, params, now));
  const { status, score } = ruling;
  const { alert, told } = newsOf(state, status, causesIn(bundle, params.minEff));

  return {
    output: { ...ruling, checks: checkStates(bundle, params.require) },
    state: { status, told },
    alert,
    proposals: [{ slot: "witness", title: `the gate reports ${status}, with score ${score}` }],
  };
}
