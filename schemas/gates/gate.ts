import type { CheckState, ProgramInput, ProgramResult } from "../program.js";
import { checkDoubts, checkStates, judgedIn, type Requirements } from "./completeness.js";
import { causesIn, heldDoubt, memberFailure } from "./members.js";
import { type GateStatus, newsOf, type Told } from "./news.js";
import { bounded } from "./reasons.js";
import { restoreDoubts } from "./restore.js";
import { type Score, scoreOf } from "./score.js";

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

export interface GateState {
  status: GateStatus;
  told?: Told;
}

export type GateInput = ProgramInput<GateParams, GateState>;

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

export function gate(
  input: GateInput,
): ProgramResult<Ruling & { checks: CheckState[] }, GateState> {
  const { bundle, params, state, now } = input;
  const ruling = rule(input, [
    ...checkDoubts(bundle, params, now),
    ...restoreDoubts(bundle, ({ check }) => params.require?.includes(check) ?? true),
  ]);
  const { status, score } = ruling;
  const { alert, told } = newsOf(state, status, causesIn(bundle, params.minEff));

  return {
    output: { ...ruling, checks: checkStates(bundle, params.require) },
    state: { status, told },
    alert,
    proposals: [{ slot: "witness", title: `the gate reports ${status}, with score ${score}` }],
  };
}
