// Which commit's conclusion stands for a check, and which commits wait for it.
import {
  type Conclusion,
  cameLater,
  conclude,
  namesAsAncestor,
  type Report,
  type Tracked,
} from "./verdict-rules.js";

/** One check's reports on one cell from the tracked branch, looked up as they are needed. */
export interface ReportSource {
  newestFirst: Tracked;
  /** Those about the same code, in the order of `inLanes`. */
  beside(report: Report): Iterable<Report>;
  /** Those that name the commit among their ancestors, newest first. */
  descendants(commit: string): Report[];
}

/** Leaves out each carried verdict whose source no longer verifies the commit that earned it. */
export function* stillEarned(
  reports: Iterable<Report>,
  on: (commit: string) => Iterable<Report>,
): Generator<Report> {
  for (const report of reports) {
    const { commit } = report.reused ?? {};

    if (commit === undefined || conclude(on(commit), () => [])?.verdict === "verified")
      yield report;
  }
}

/** One report about each commit, the latest first. A commit is later than its ancestors. */
function* latestFirst(source: ReportSource): Generator<Report> {
  const seen = new Set<string>();

  function* withDescendants(report: Report): Generator<Report> {
    const { commit, code } = report;
    if (seen.has(commit ?? code)) return;

    seen.add(commit ?? code);
    for (const child of commit ? source.descendants(commit) : []) yield* withDescendants(child);
    yield report;
  }

  for (const report of source.newestFirst()) yield* withDescendants(report);
}

/**
 * The latest commit's conclusion. One that decides nothing never ends an earlier refutation, and a
 * pass on changes that nobody has committed never ends a commit's.
 */
export function standingConclusion(source: ReportSource): Conclusion | undefined {
  let latest: Conclusion | undefined;
  let changesPassed = false;

  for (const report of latestFirst(source)) {
    if (changesPassed && report.commit === undefined) continue;

    const conclusion = conclude(source.beside(report), source.newestFirst);
    latest ??= conclusion;

    if (conclusion?.verdict === "refuted") return conclusion;
    if (conclusion?.verdict !== "verified") continue;
    if (!conclusion.report.uncommitted) break;

    changesPassed = true;
  }

  return latest;
}

/**
 * Whether a check, known by its first report from the tracked branch, began only after the commit
 * that these reports are about. That commit does not wait for it: nothing later blocks a rollback.
 */
export function beganAfter(first: Report, onCommit: readonly Report[]): boolean {
  const isLater = (report: Report): boolean =>
    cameLater(first, report) && first.ordinal >= report.ordinal && !namesAsAncestor(report, first);

  return (
    first.commit !== undefined &&
    onCommit.some((report) => namesAsAncestor(first, report) || isLater(report))
  );
}
