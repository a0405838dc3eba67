import {
  type CellRow,
  type Explanation,
  type ReadSql,
  type RelationRow,
  sameCommit,
  type VerdictRow,
} from "../../schemas/index.js";
import { type Evidence, type TestimonyRow, verdictVoice } from "./evidence.js";

type LeftOut = Explanation["leftOut"];

function leftOutTestimony(
  sql: ReadSql,
  evidence: Evidence,
  cellId: string,
  counted: Set<string>,
): LeftOut {
  const leftOut: LeftOut = [];
  const edges = sql.all<TestimonyRow>(
    `SELECT * FROM relations
     WHERE target = ? AND kind IN ('supports', 'contradicts', 'concerns') AND at <= ?
     ORDER BY seq DESC`,
    cellId,
    evidence.rules.until,
  );

  for (const edge of edges.filter((each) => evidence.rules.includes(each))) {
    const bar =
      evidence.rules.testimonyBar(edge) ??
      (evidence.expired(edge) ? "its source has expired" : undefined);
    if (!bar && counted.delete(`${edge.kind} ${edge.source}`)) continue;

    const reason = bar ?? "one voice each: this actor has another edge at least as heavy";
    leftOut.push({ ...evidence.testimonyVoice(edge), reason });
  }

  return leftOut;
}

function leftOutVerdicts(
  sql: ReadSql,
  evidence: Evidence,
  cellId: string,
  counted: Set<string>,
): LeftOut {
  const leftOut: LeftOut = [];
  const rows = sql.all<VerdictRow>(
    "SELECT * FROM verdicts WHERE cell = ? AND at <= ? ORDER BY ordinal DESC, seq DESC",
    cellId,
    evidence.rules.until,
  );

  const checks = new Map(evidence.rules.checksOn(cellId).map((each) => [each.check, each]));
  const deciding = new Map(evidence.rules.conclusions(cellId).map((each) => [each.check, each]));

  for (const row of rows.filter((each) => evidence.rules.includes(each))) {
    const { check_name: check, edge_id: id, commit_id: commit } = row;
    const retired = checks.get(check)?.isRetired(row) ? "its check was retired" : undefined;
    const bar = retired ?? evidence.rules.verdictBar(row);
    if (!bar && counted.delete(`verdict ${id}`)) continue;

    const voice = verdictVoice(check, { ...row, id, commit: commit ?? undefined });
    const addsUp = commit !== null && sameCommit(deciding.get(check)?.report.commit, commit);
    const otherwise = !voice.weight
      ? "it neither verifies nor refutes"
      : addsUp
        ? "it adds up with this check's other reports on its commit"
        : "this check has a later verdict";

    leftOut.push({ ...voice, reason: bar ?? otherwise });
  }

  return leftOut;
}

/** The cells that this one depends on and that are now broken. */
export function fallenPremises(
  sql: ReadSql,
  evidence: Evidence,
  cellId: string,
): Explanation["fallenPremises"] {
  const fallen = new Map<string, string>();
  const edges = sql.all<RelationRow>(
    "SELECT * FROM relations WHERE source = ? AND kind = 'depends_on' AND at <= ?",
    cellId,
    evidence.rules.until,
  );

  for (const edge of edges) {
    const premise = evidence.rules.edgeBar(edge) ? undefined : evidence.rules.row(edge.target);
    const state = premise && evidence.assess(premise);
    if (!state?.broken) continue;

    const refuted = state.challengers.some((voice) => voice.kind === "verdict");
    const challenge = refuted ? "refuted" : "contradicted";
    fallen.set(edge.target, state.status === "active" ? challenge : state.status);
  }

  return Array.from(fallen, ([id, reason]) => ({ id, reason }));
}

/** The assessment, plus every edge that it left out and why. */
export function explain(sql: ReadSql, evidence: Evidence, cell: CellRow): Explanation {
  const assessment = evidence.assess(cell);
  const counted = new Set(
    [...assessment.supporters, ...assessment.challengers].map(({ kind, id }) => `${kind} ${id}`),
  );

  return {
    ...assessment,
    leftOut: [
      ...leftOutVerdicts(sql, evidence, cell.id, counted),
      ...leftOutTestimony(sql, evidence, cell.id, counted),
    ],
    fallenPremises: fallenPremises(sql, evidence, cell.id),
  };
}
