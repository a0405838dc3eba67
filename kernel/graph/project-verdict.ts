import {
  commitKey,
  digestOf,
  type EntryOf,
  laneOf,
  mayRepeat,
  RETIREMENT,
  reportOf,
  type Sql,
  type VerdictData,
} from "../../schemas/index.js";

/** Verdicts that were stamped while the clock was ahead must not mask all that come after. */
function pullBack(sql: Sql, place: { cell: string; check: string; at: number; ordinal: number }) {
  sql.run(
    `UPDATE verdicts SET ordinal = max(:ordinal, ifnull(
       (SELECT max(ordinal) FROM verdicts
        WHERE cell = :cell AND check_name = :check AND ordinal <= :at), 0))
     WHERE cell = :cell AND check_name = :check AND ordinal > :at AND at > :at`,
    place,
  );
}

/** Indexes a verdict by its cells, its commit and that commit's ancestors. */
export function projectVerdict(sql: Sql, entry: EntryOf<"record">, posted: VerdictData): void {
  const { seq, at, actor, targetId, data } = entry;
  const { check, verdict, commit, detail } = posted;
  const { ordinal, arrival, ...report } = reportOf(entry, posted);
  const code = detail?.retires ? RETIREMENT : report.code;
  const said = [verdict, Number(posted.tracked), commit, ...(detail ? [digestOf(detail)] : [])];
  const shape = mayRepeat(commit, detail) ? said.join(" ") : "";

  sql.run(
    "INSERT INTO reports VALUES (?, ?, ?, ?, ?)",
    ...[seq, check, arrival, code, detail ? JSON.stringify(detail) : null],
  );

  for (const ancestor of detail?.ancestors ?? []) {
    sql.run(
      "INSERT OR IGNORE INTO verdict_ancestors VALUES (?, ?, ?)",
      ...[check, commitKey(ancestor), code],
    );
  }

  for (const cell of posted.targets) {
    if (data.skew) pullBack(sql, { cell, check, at, ordinal });

    sql.run(
      "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[cell, check, ordinal, seq, at, targetId, actor, verdict, commit ?? null],
      ...[Number(posted.tracked), arrival, code, Number(laneOf(detail ?? {}) !== ""), shape],
    );
  }
}
