// A declared gate's requirements, each with its evidence or the command that would meet it.
import { lacksOf, sameCommit } from "../journal/verdict-rules.js";
import type { Act, Bundle, BundleMember, MemberCheck, ReleaseFacts } from "../program.js";
import { judgedIn, whyStale } from "./completeness.js";
import { heldDoubt, memberFailure } from "./members.js";
import { nameOf, onCommit } from "./reasons.js";
import type { ReleaseParams, RequiredCheck, Requirement } from "./release-params.js";

export interface Asked extends ReleaseFacts {
  bundle: Bundle;
  gate: ReleaseParams;
  minEff: number;
  now: number;
  /** Those of `acts` that are on the gate itself. */
  own: Act[];
}

/** With `isTrouble` the evidence has turned, and the gate is not merely waiting or held shut. */
export type Row = Requirement & { isTrouble?: boolean };

type Finding = Omit<Row, "kind" | "name" | "evidence">;

const SHORT_ID = 8;

/** As one word for a shell. */
export function word(text: string): string {
  return /^\w[\w.:@/-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function command({ commit }: Asked, words: string, name: string, rest = ""): string {
  return `recall ${words} ${word(name)} --commit ${commit ?? "SHA"}${rest}`;
}

function overriding(asked: Asked): string {
  return command(asked, "release override", asked.gate.name, " --reason REASON");
}

function iso(time: number): string {
  return new Date(time).toISOString();
}

function told({ id, actor, reason }: Act): string {
  return `${actor} (${id.slice(0, SHORT_ID)})${reason ? `: ${reason}` : ""}`;
}

function ids(acts: { id?: string }[]): string[] {
  return acts.flatMap(({ id }) => id ?? []);
}

/** The acts of one kind by those who may, as the policy stands now. */
export function actsBy(acts: Act[], kind: Act["act"], allowed?: string[]): Act[] {
  return acts.filter(({ act, actor }) => act === kind && (allowed?.includes(actor) ?? true));
}

function refutation(state: MemberCheck): string {
  const cause = state.failures?.join(", ") ?? state.reason;

  return `the check "${state.check}" is refuted${onCommit(state)}${cause ? `: ${cause}` : ""}`;
}

function refutedOn(members: BundleMember[]): MemberCheck[] {
  return members.flatMap(({ checks }) => checks).filter(({ verdict }) => verdict === "refuted");
}

function supplying(
  asked: Asked,
  { check, metrics, shards }: RequiredCheck,
  state?: MemberCheck,
): string {
  const isCoverage = metrics.every((name) => name === "lines" || name === "branches");
  const [lane] = state?.missingShards ?? [];
  const [part] = state?.missingParts ?? [];
  const shard = lane?.split(" ").at(-1) ?? (shards && shards > 1 && `I/${shards}`);
  const flags = part ? ` --part ${word(part)}` : shard ? ` --shard ${shard}` : "";

  return isCoverage
    ? command(asked, "checker ingest", check, `${flags} [REPORT] -- COMMAND`)
    : command(asked, "checker measure", check, metrics.map((name) => ` ${name}=VALUE`).join(""));
}

function checkFinding(asked: Asked, rules: RequiredCheck, state?: MemberCheck): Finding {
  const open = (what: string, isTrouble = false): Finding => ({
    status: "inconclusive",
    detail: `the check "${rules.check}" ${what}`,
    isTrouble,
  });

  if (!state?.verdict) return open("has not checked this commit");
  if (state.verdict === "refuted")
    return { status: "fail", detail: refutation(state), isTrouble: true };

  const { verdict, reason, policies = [], reusedFrom } = state;
  const lacks = lacksOf(state);
  if (verdict === "partial" && lacks) return open(`is partial: ${lacks}`);
  if (verdict !== "verified") return open(`is ${verdict}${reason ? `: ${reason}` : ""}`, true);

  const stale = whyStale(state, rules, asked.now);
  if (stale) return open(stale, true);
  if (!asked.commit || !sameCommit(state.commit, asked.commit))
    return open("has not checked this commit");
  if (!policies.includes(rules.policy)) return open("has not been judged by its present rules");

  const source = reusedFrom ? `, as on ${reusedFrom}` : reason ? `: ${reason}` : "";

  return { status: "pass", detail: `the check "${rules.check}" is verified${source}` };
}

function checkRow(asked: Asked, rules: RequiredCheck): Row {
  const member = asked.bundle.members.find(({ nodeId }) => nodeId === rules.cell);
  const state = member?.checks.find(({ check }) => check === rules.check);
  const finding = checkFinding(asked, rules, state);

  return {
    kind: "check",
    name: rules.check,
    ...finding,
    evidence: ids(state ? [state] : []),
    runUrl: state?.runUrl,
    command: finding.status === "pass" ? undefined : supplying(asked, rules, state),
  };
}

/** An override of the earlier gate is none of this one, so a refutation counts whenever it came. */
function afterRow(
  asked: Asked,
  { gate, program, cells, from }: ReleaseParams["after"][number],
): Row {
  const { bundle, acts, commit = "" } = asked;
  const theirs = acts.filter((act) => act.program === program);
  const row = { kind: "after", name: gate } as const;
  const [rejection] = actsBy(theirs, "reject", from);
  const [release] = actsBy(theirs, "release");
  const [refuted] = refutedOn(bundle.members.filter(({ nodeId }) => cells.includes(nodeId))).filter(
    (state) => sameCommit(state.commit, commit),
  );

  if (refuted) {
    const detail = `for ${gate}, ${refutation(refuted)}`;
    // Only the earlier gate knows the check's shards and metrics, and so how to report it again.
    const again = command(asked, "gate", gate);

    // Until the commit is through the earlier gate, this is that gate's news.
    return {
      ...row,
      status: "fail",
      detail,
      evidence: ids([refuted]),
      command: again,
      isTrouble: !!release,
    };
  }

  const doubted = bundle.members.find(
    (member) => cells.includes(member.nodeId) && member.broken && refutedOn([member]).length === 0,
  );
  const doubt = doubted && claimFinding(asked, doubted);

  if (doubt) {
    return {
      ...row,
      ...doubt,
      detail: `for ${gate}, ${doubt.detail}`,
      evidence: [doubted.nodeId],
      isTrouble: !!release,
    };
  }

  if (rejection) {
    const detail = `it was rejected for ${gate} by ${told(rejection)}`;

    return {
      ...row,
      status: "fail",
      detail,
      evidence: [rejection.id],
      command: command(asked, "release approve", gate),
    };
  }

  return release
    ? {
        ...row,
        status: "pass",
        detail: `${gate} released it at ${iso(release.at)}`,
        evidence: [release.id],
      }
    : {
        ...row,
        status: "inconclusive",
        detail: `${gate} has not released this commit`,
        evidence: [],
        command: command(asked, "gate", gate, " --record"),
      };
}

function rejectionRows(asked: Asked): Row[] {
  const { own, gate } = asked;

  return actsBy(own, "reject", gate.approvals?.from).map((rejection) => ({
    kind: "approvals",
    name: rejection.actor,
    status: "fail",
    detail: `it was rejected by ${told(rejection)}`,
    evidence: [rejection.id],
    command: command(asked, "release approve", gate.name),
  }));
}

function approvalRows(asked: Asked): Row[] {
  const { own, gate } = asked;
  if (!gate.approvals) return [];

  const { count, from } = gate.approvals;
  const approvals = actsBy(own, "approve", from);
  const approvers = [...new Set(approvals.map(({ actor }) => actor))];
  const by = approvers.length > 0 ? `, by ${approvers.join(", ")}` : "";
  const others = from?.filter((actor) => !approvers.includes(actor)).join(", ");
  const isMet = approvers.length >= count;

  return [
    {
      kind: "approvals",
      name: "approvals",
      status: isMet ? "pass" : "inconclusive",
      detail: `it has ${approvers.length} of ${count} approvals${by}${!isMet && others ? `; ${others} may approve` : ""}`,
      evidence: ids(approvals),
      command: isMet ? undefined : command(asked, "release approve", gate.name),
    },
  ];
}

function freezeRows(asked: Asked): Row[] {
  const { own, gate, windows } = asked;
  const row = {
    kind: "freeze",
    name: "freeze",
    status: "fail",
    evidence: [],
  } satisfies Partial<Row>;
  const rows: Row[] = [
    ...actsBy(own, "freeze").map((freeze) => ({
      ...row,
      detail: `it is frozen${freeze.until ? ` until ${iso(freeze.until)}` : ""} by ${told(freeze)}`,
      evidence: [freeze.id],
      command: `recall release unfreeze ${word(gate.name)}`,
    })),
    ...windows.map(({ from, to, tz, end }) => ({
      ...row,
      detail: `it is frozen from ${from} to ${to} in ${tz}, which is until ${iso(end)}`,
      command: overriding(asked),
    })),
  ];

  return rows.length > 0 || gate.freeze.length === 0
    ? rows
    : [{ ...row, status: "pass", detail: "no freeze is on" }];
}

/** What closes any gate: a broken or low member, or a held write that challenges one. */
function claimFinding(asked: Asked, member: BundleMember): Finding | undefined {
  const [failure] = memberFailure(member, asked.minEff);
  const [held] = heldDoubt(member);
  const unanswered = member.checks.find(({ refutedWithoutCommit }) => refutedWithoutCommit);
  const challenge = member.challengers.find(({ handle }) => handle);

  if (failure) {
    const lifting = challenge
      ? `recall forget ${challenge.handle}`
      : `recall explain ${member.handle}`;

    return { status: "fail", detail: failure, command: lifting, isTrouble: true };
  }

  if (held)
    return { status: "inconclusive", detail: held, command: "recall review list", isTrouble: true };

  return (
    unanswered && {
      status: "inconclusive",
      detail: `the check "${unanswered.check}" refutes ${nameOf(member)}, and has no verdict on this commit`,
      command: command(
        asked,
        "checker ingest",
        unanswered.check,
        ` --cell ${member.handle} REPORT`,
      ),
    }
  );
}

/** A member that only `excused` refutations challenge has its row elsewhere, or needs none. */
function claimRows(
  asked: Asked,
  excused: (state: MemberCheck, member: BundleMember) => boolean,
): Row[] {
  const { gate, bundle } = asked;

  return judgedIn(bundle).flatMap((member): Row[] => {
    const { nodeId, status, challengers, heldChallenges } = member;
    const refuted = refutedOn([member]);
    const isExcused =
      status === "active" &&
      heldChallenges.length === 0 &&
      challengers.every(({ kind }) => kind === "verdict") &&
      refuted.length > 0 &&
      refuted.every((state) => excused(state, member));
    const finding = isExcused ? undefined : claimFinding(asked, member);
    const isCheck = gate.checks.some(({ cell }) => cell === nodeId);
    const name = nodeId === gate.cell ? `gate:${gate.name}` : member.handle;
    const detail = nodeId === gate.cell ? "no recorded risk stops it" : `${nameOf(member)} stands`;
    const row = {
      kind: "claim",
      name,
      evidence: [nodeId, ...ids(challengers)],
    } satisfies Partial<Row>;

    return finding
      ? [{ ...row, ...finding }]
      : isCheck || isExcused
        ? []
        : [{ ...row, status: "pass", detail }];
  });
}

export function releaseRows(asked: Asked): Row[] {
  const { checks, after } = asked.gate;
  const hasOwnRow = ({ check }: MemberCheck, { nodeId }: BundleMember): boolean =>
    checks.some((rules) => rules.check === check && rules.cell === nodeId);

  return [
    ...after.map((gate) => afterRow(asked, gate)),
    ...checks.map((rules) => checkRow(asked, rules)),
    ...approvalRows(asked),
    ...rejectionRows(asked),
    ...freezeRows(asked),
    ...claimRows(asked, hasOwnRow),
  ];
}

/** Going back needs an earlier release, and nothing against the commit since. */
export function rollbackRows(asked: Asked): Row[] {
  const { own, gate, bundle } = asked;
  const releases = actsBy(own, "release");
  const known = releases.flatMap(({ refuted = [] }) => refuted);
  const since = refutedOn(bundle.members).filter(({ id = "" }) => !known.includes(id));
  const [first] = releases;

  return [
    {
      kind: "rollback",
      name: gate.name,
      status: first ? "pass" : "fail",
      detail: first
        ? `${gate.name} released it at ${iso(first.at)}`
        : `${gate.name} has never released this commit`,
      evidence: ids(releases),
      command: first ? undefined : `recall release list ${word(gate.name)}`,
    },
    ...[...new Map(since.map((state) => [state.check, state])).values()].map(
      (state): Row => ({
        kind: "check",
        name: state.check,
        status: "fail",
        detail: refutation(state),
        evidence: ids([state]),
        runUrl: state.runUrl,
        command: overriding(asked),
      }),
    ),
    ...rejectionRows(asked),
    ...claimRows(asked, () => true),
  ];
}
