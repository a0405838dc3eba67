import type { BundleMember, ProgramInput, ProgramResult } from "../program.js";
import { type GateStatus, newsOf, type Told } from "./news.js";
import { bounded, nameOf, whyBroken } from "./reasons.js";
import { restoreDoubts } from "./restore.js";

const MAX_LISTED = 1000;
const MAX_NAMED = 20;

export const QUORUM_DEFAULTS = { k: 2, minEff: 0.7, distinctActors: true };

export interface QuorumParams {
  k: number;
  minEff: number;
  role?: string;
  actors?: string[];
  distinctActors: boolean;
}

interface QuorumOutput {
  status: GateStatus;
  passed: boolean;
  reasons: string[];
  k: number;
  approving: { nodeId: string; actor: string; effective: number }[];
  approverCount: number;
  shortfall: number;
  current: number;
  tripped: boolean;
}

interface QuorumState {
  passed: boolean;
  told?: Told;
}

function statusOf({ passed }: QuorumState): "pass" | "fail" {
  return passed ? "pass" : "fail";
}

function objection(member: BundleMember, { minEff, actors }: QuorumParams): string | undefined {
  if (member.actor.startsWith("program:")) return "was written by a program";
  // A writer can install a pack under any name, which would give it as many voices as it liked.
  if (member.actor.startsWith("plugin:")) return "was written by a plugin";
  if (actors && !actors.includes(member.actor)) return `is by ${member.actor}, who may not approve`;
  if (member.broken) return whyBroken(member);

  return member.effective < minEff
    ? `has effective confidence ${member.effective}, below minEff ${minEff}`
    : undefined;
}

export function quorum({
  bundle,
  params,
  state,
}: ProgramInput<QuorumParams, QuorumState>): ProgramResult<QuorumOutput, QuorumState> {
  const { k, role, distinctActors } = params;
  const inRole = bundle.members.filter((member) => member.roles.includes(role ?? "approval"));
  const eligible = role === undefined && inRole.length === 0 ? bundle.members : inRole;

  const approvals = eligible.filter((member) => !objection(member, params));
  const approvers = [...new Set(approvals.map((member) => member.actor))].sort();
  const approverCount = distinctActors ? approvers.length : approvals.length;
  const isMet = approverCount >= k;
  const doubts = restoreDoubts(bundle, () => false);
  const passed = isMet && doubts.length === 0;
  const tripped = state !== null && state.passed !== passed;
  const status = isMet && !passed ? "inconclusive" : statusOf({ passed });
  const { alert, told } = newsOf(state && { ...state, status: statusOf(state) }, status);

  const tally = `${approverCount} of ${k} approvals${distinctActors ? " by distinct actors" : ""}`;
  const objections = eligible.flatMap((member) => {
    const reason = objection(member, params);

    return reason ? [`${nameOf(member)} ${reason}`] : [];
  });

  return {
    output: {
      status,
      passed,
      reasons: passed ? [] : bounded(isMet ? doubts : [`it has ${tally}`, ...objections]),
      k,
      approving: approvals
        .slice(0, MAX_LISTED)
        .map(({ nodeId, actor, effective }) => ({ nodeId, actor, effective })),
      approverCount,
      shortfall: Math.max(0, k - approverCount),
      current: approverCount,
      tripped,
    },
    state: { passed, told },
    proposals: [
      {
        slot: "witness",
        title: `the quorum is ${isMet ? "met" : "not met"}, with ${tally}`,
        body: `Approvers: ${approvers.slice(0, MAX_NAMED).join(", ") || "none"}.`,
      },
    ],
    alert,
  };
}
