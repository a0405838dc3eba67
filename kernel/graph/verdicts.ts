import {
  type BarredVoice,
  type Conclusion,
  cameLater,
  commitKey,
  conclude,
  inLanes,
  RETIREMENT,
  type ReadSql,
  type Report,
  type ReportDetail,
  sameCommit,
  standingConclusion,
  stillEarned,
  type VerdictRow,
  verdictVoice,
} from "../../schemas/index.js";

const OF_CHECK = "cell = :cell AND check_name = :check AND at <= :until AND seq <= :upTo";
const TRACKED = "verdicts INDEXED BY verdicts_tracked";

/** What is needed of `Rules`. */
interface Standing {
  until: number;
  upTo: number;
  edgeBar(row: VerdictRow): string | undefined;
  verdictBar(row: VerdictRow): string | undefined;
  detailOf(seq: number): ReportDetail;
}

/** One check's reports on one cell, read from a viewpoint. The rules for them are in `schemas`. */
export class CheckReports {
  readonly check: string;
  readonly #sql: ReadSql;
  readonly #rules: Standing;
  readonly #params: Record<string, string | number>;
  /** The retirement that is in force, before which nothing counts. */
  readonly #retirement: Report | undefined;

  constructor(sql: ReadSql, rules: Standing, cell: string, check: string) {
    this.check = check;
    this.#sql = sql;
    this.#rules = rules;
    this.#params = { cell, check, until: rules.until, upTo: rules.upTo };

    const [retirement] = this.#about(RETIREMENT);
    this.#retirement = retirement;
  }

  /** What it says of that commit, on any branch, or else what stands. */
  conclusion(commit?: string): Conclusion | undefined {
    const newestFirst = () => this.#tracked("ORDER BY ordinal DESC, seq DESC");
    if (commit !== undefined) return conclude(this.#onCommit(commit), newestFirst);

    return standingConclusion({
      newestFirst,
      beside: ({ commit, code }) =>
        commit === undefined
          ? this.#about(code, "AND tracked")
          : this.#onCommit(commit, "AND tracked"),
      descendants: (ancestor) => this.#descendants(ancestor),
    });
  }

  /** Its earliest report from the tracked branch. */
  first(): Report | undefined {
    const [first] = this.#tracked("ORDER BY ordinal, seq");

    return first;
  }

  /** Its latest report, from any branch. */
  latest({ withCommit = false } = {}): Report | undefined {
    const condition = withCommit ? "commit_id IS NOT NULL" : `code <> '${RETIREMENT}'`;
    const [report] = this.#select("verdicts", `AND ${condition} ORDER BY ordinal DESC, seq DESC`);

    return report;
  }

  /**
   * A report about each commit, by the commits' dates from the latest, or from `ordinal` back. A
   * commit comes up again if another's reports lie between its own.
   */
  *commits({ tracked = false, ordinal = Number.MAX_SAFE_INTEGER } = {}): Generator<Report> {
    const [from, condition] = tracked ? [TRACKED, "AND tracked"] : ["verdicts", ""];
    let last = { ordinal, seq: Number.MAX_SAFE_INTEGER, commit: "" };

    for (;;) {
      const [report] = this.#select(
        from,
        `${condition} AND commit_id <> :commit AND (ordinal, seq) < (:ordinal, :seq)
         ORDER BY ordinal DESC, seq DESC`,
        last,
      );
      if (!report?.commit) return;

      last = { ordinal: report.ordinal, seq: report.seq, commit: report.commit };
      yield report;
    }
  }

  /** What it has said, the latest first. */
  voices(limit = Infinity): BarredVoice[] {
    const query = `SELECT * FROM verdicts WHERE ${OF_CHECK} ORDER BY ordinal DESC, seq DESC LIMIT :limit`;
    const params = { ...this.#params, limit: Number.isFinite(limit) ? limit : -1 };

    return this.#sql.all<VerdictRow>(query, params).map((row) => ({
      ...verdictVoice(this.check, { ...row, id: row.edge_id, commit: row.commit_id ?? undefined }),
      bar: this.#isRetired(row) ? "its check was retired" : this.#rules.verdictBar(row),
    }));
  }

  #isRetired(row: VerdictRow): boolean {
    return this.#retirement !== undefined && !cameLater(this.#toReport(row), this.#retirement);
  }

  #tracked(order: string): Iterable<Report> {
    return this.#select(TRACKED, `AND tracked AND code <> '${RETIREMENT}' ${order}`);
  }

  /** In the order of `inLanes`. Of those that repeat each other, only the first and the last. */
  #about(code: string, condition = ""): Iterable<Report> {
    const ofShape = (shape: string, order = "DESC"): Iterable<Report> =>
      this.#select(
        "verdicts INDEXED BY verdicts_by_code",
        `AND code = :code AND shape = :shape ${condition}
         ORDER BY laned ${order}, arrival ${order}, seq ${order}`,
        { code, shape },
      );
    const ends = new Map<number, Report>();

    for (let shape = this.#nextShape(code, ""); shape; shape = this.#nextShape(code, shape)) {
      for (const [end] of [ofShape(shape), ofShape(shape, "ASC")]) if (end) ends.set(end.seq, end);
    }

    return ends.size === 0 ? ofShape("") : inLanes([...ofShape(""), ...ends.values()]);
  }

  #nextShape(code: string, after: string): string | undefined {
    return this.#sql.get<{ shape: string }>(
      `SELECT shape FROM verdicts INDEXED BY verdicts_by_code
       WHERE cell = :cell AND check_name = :check AND code = :code AND shape > :after ORDER BY shape`,
      { ...this.#params, code, after },
    )?.shape;
  }

  #onCommit(commit: string, condition?: string): Iterable<Report> {
    return stillEarned(this.#postedOn(commit, condition), (source) => this.#postedOn(source));
  }

  *#postedOn(commit: string, condition?: string): Generator<Report> {
    for (const report of this.#about(commitKey(commit), condition)) {
      if (sameCommit(report.commit, commit)) yield report;
    }
  }

  #descendants(ancestor: string): Report[] {
    const codes = this.#sql.all<{ code: string }>(
      "SELECT code FROM verdict_ancestors WHERE check_name = ? AND ancestor = ?",
      this.check,
      commitKey(ancestor),
    );

    return codes
      .flatMap(({ code }) => [...this.#about(code, "AND tracked")])
      .filter(({ ancestors = [] }) => ancestors.some((named) => sameCommit(named, ancestor)))
      .sort((a, b) => b.ordinal - a.ordinal || b.seq - a.seq);
  }

  *#select(from: string, rest: string, params = {}): Generator<Report> {
    const rows = this.#sql.iterate<VerdictRow>(
      `SELECT * FROM ${from} WHERE ${OF_CHECK} AND arrival >= :since ${rest}`,
      { ...this.#params, ...params, since: this.#retirement?.arrival ?? Number.MIN_SAFE_INTEGER },
    );

    for (const row of rows) {
      if (!this.#isRetired(row) && !this.#rules.edgeBar(row)) yield this.#toReport(row);
    }
  }

  #toReport(row: VerdictRow): Report {
    const { edge_id: id, actor, verdict, commit_id, code, ordinal, at, arrival, seq } = row;
    const place = { commit: commit_id ?? undefined, code, ordinal, at, arrival, seq };

    return { ...this.#rules.detailOf(seq), id, actor, verdict, ...place };
  }
}
