// The rule of a gate that `recall.checks.json` declares.
import type { Act, CheckState, ProgramInput, ProgramResult } from "../program.js";
import { CLOCK_TOLERANCE_MS, checkStates, judgedIn } from "./completeness.js";
import { type GateParams, type GateState, gate, type Ruling } from "./gate.js";
import { causesIn } from "./members.js";
import { type GateStatus, newsOf } from "./news.js";
import { bounded } from "./reasons.js";
import type { ReleaseParams, Requirement } from "./release-params.js";
import { type Asked, actsBy, type Row, releaseRows, rollbackRows, word } from "./requirements.js";
import { restoreDoubts } from "./restore.js";
import { scoreOf } from "./score.js";

type Input = ProgramInput<
  GateParams & {
    release?: ReleaseParams;
    rollback?: boolean;
    /** Set where the caller had to name it, as the commands in the answer then must. */
    project?: string;
  },
  GateState
>;

export interface ReleaseRuling extends Ruling {
  checks: CheckState[];
  requirements?: Requirement[];
  /** It passes only by `override`. */
  overridden?: true;
  override?: { id: string; by: string; reason?: string; until: string };
}

function statusOf(rows: Row[]): GateStatus {
  const statuses = rows.map(({ status }) => status);

  return (["fail", "inconclusive"] as const).find((each) => statuses.includes(each)) ?? "pass";
}

/**
 * One that was given under a laxer policy, or while the clock was ahead, gains nothing by it. What
 * ended one from before a restore may have been lost. Nor does one answer a rejection or a freeze
 * that came after it, which its author never saw.
 */
function overrideIn({
  own,
  bundle,
  gate: { override, approvals },
  now,
}: Asked): ReleaseRuling["override"] {
  const objections = [...actsBy(own, "reject", approvals?.from), ...actsBy(own, "freeze")];
  const since = Math.max(bundle.restore?.at ?? -Infinity, ...objections.map(({ at }) => at));
  const endOf = ({ at, until = 0 }: Act): number => Math.min(until, at + override.maxForMs);
  const act = actsBy(own, "override", override.by).findLast(
    (each) => since <= each.at && each.at <= now + CLOCK_TOLERANCE_MS && now < endOf(each),
  );

  return (
    act && {
      id: act.id,
      by: act.actor,
      reason: act.reason,
      until: new Date(endOf(act)).toISOString(),
    }
  );
}

/** An earlier gate's checks count too, since a refutation there shuts this one. */
function restoreRows({ bundle, gate: { checks, after } }: Asked): Row[] {
  const doubts = restoreDoubts(
    bundle,
    ({ check }, { nodeId }) =>
      checks.some((rules) => rules.check === check && rules.cell === nodeId) ||
      after.some(({ cells }) => cells.includes(nodeId)),
  );

  return doubts.map((detail) => ({
    ...{ kind: "restore", name: "replica", status: "inconclusive", detail, isTrouble: true },
    evidence: bundle.restore ? [bundle.restore.id] : [],
  }));
}

/** Only for whoever asks about a commit. What stands is told to agents unasked, and is no order to them. */
function withCommand({ detail, command, status, kind }: Row): string {
  const isObjection = status === "fail" && kind !== "check";
  if (command === undefined) return detail;

  return `${detail}. ${isObjection ? "Once that is dealt with, run" : "Run"}: ${command}`;
}

function declaredGate(
  input: Input,
  release: ReleaseParams,
): ProgramResult<ReleaseRuling, GateState> {
  const { bundle, params, state, now } = input;
  const { acts = [], windows = [], commit } = bundle.release ?? {};
  const own = acts.filter((act) => !release.after.some(({ program }) => program === act.program));
  const asked = { bundle, gate: release, minEff: params.minEff, now, acts, own, windows, commit };
  const score = scoreOf(judgedIn(bundle), bundle.members);
  const rows = [
    ...(params.rollback ? rollbackRows(asked) : releaseRows(asked)),
    ...restoreRows(asked),
  ];
  const isLow = score.score < params.threshold && !params.rollback && statusOf(rows) !== "fail";

  if (isLow || !bundle.members.some(({ nodeId }) => nodeId === release.cell)) {
    rows.push({
      ...{ kind: "claim", name: "score", status: "fail", evidence: [bundle.id], isTrouble: true },
      detail: isLow
        ? `the score ${score.score} is below the threshold ${params.threshold}`
        : "its bundle was changed",
      command: isLow ? `recall hyperedge show ${bundle.id}` : "recall release apply",
    });
  }

  for (const row of params.project ? rows : []) {
    row.command &&= `recall --project ${word(release.project)}${row.command.slice("recall".length)}`;
  }

  const unmet = ["fail", "inconclusive"].flatMap((each) =>
    rows.filter((row) => row.status === each),
  );
  const override = unmet.length > 0 && bundle.commit !== undefined ? overrideIn(asked) : undefined;
  const status = override ? "pass" : statusOf(rows);

  // Every new commit waits for its checks and approvals, and people's acts send their own alerts.
  const trouble = unmet.filter(({ isTrouble }) => isTrouble);
  const causes = [
    ...causesIn(bundle, params.minEff),
    ...trouble.map(({ kind, name }) => `${kind} ${name}`),
  ];
  const { alert, told } = newsOf(state, statusOf(trouble), causes);

  return {
    output: {
      status,
      passed: status === "pass",
      reasons: bounded(
        unmet.map((row) => (bundle.commit === undefined ? row.detail : withCommand(row))),
      ),
      ...(override && { overridden: true, override }),
      requirements: rows.map(({ isTrouble: _, ...row }) => row),
      ...score,
      tripped: state !== null && state.status !== status,
      checks: checkStates(
        bundle,
        release.checks.map(({ check }) => check),
      ),
    },
    state: { status, told },
    alert,
  };
}

/** The operation `gate`. */
export function anyGate(input: Input): ProgramResult<ReleaseRuling, GateState> {
  return input.params.release ? declaredGate(input, input.params.release) : gate(input);
}
