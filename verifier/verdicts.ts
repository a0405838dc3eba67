// A cell's verdicts, from a history. It is `kernel/graph/verdicts.ts` without SQL.

import type { Reported } from "../schemas/gates/member-checks.js";
import { reportOf, type VerdictData } from "../schemas/journal/entry.js";
import { standingConclusion, stillEarned } from "../schemas/journal/standing-rules.js";
import {
  cameLater,
  conclude,
  inLanes,
  type Report,
  sameCommit,
} from "../schemas/journal/verdict-rules.js";
import type { History, RecordEntry } from "./history.js";

type Posted = Report & { tracked: boolean };

function postedOn(history: History, cellId: string): [RecordEntry, VerdictData][] {
  return history.linkedTo
    .of(cellId)
    .toSorted((a, b) => a.seq - b.seq)
    .flatMap((entry) =>
      entry.data.verdict?.targets.includes(cellId) ? [[entry, entry.data.verdict]] : [],
    );
}

/** Reports that were stamped while the clock was ahead must not mask all that come after. */
function pullBack(earlier: Posted[], { at, ordinal }: Report): void {
  const place = earlier
    .filter((report) => report.ordinal <= at)
    .reduce((latest, report) => Math.max(latest, report.ordinal), ordinal);

  for (const report of earlier) if (report.ordinal > at && report.at > at) report.ordinal = place;
}

function reportedBy(check: string, inForce: Posted[]): Reported {
  const retirements = inForce.filter((report) => report.retires);
  const live = inForce.filter((report) => retirements.every((end) => cameLater(report, end)));
  const tracked = live
    .filter((report) => report.tracked)
    .sort((a, b) => b.ordinal - a.ordinal || b.seq - a.seq);

  const postedAbout = (reports: Posted[], commit: string): Report[] =>
    inLanes(reports.filter((report) => sameCommit(report.commit, commit)));
  const onCommit = (reports: Posted[], commit: string): Iterable<Report> =>
    stillEarned(postedAbout(reports, commit), (source) => postedAbout(live, source));

  return {
    check,
    first: () => tracked.at(-1),
    conclusion: (asked) =>
      asked !== undefined
        ? conclude(onCommit(live, asked), () => tracked)
        : standingConclusion({
            newestFirst: () => tracked,
            beside: ({ commit, code }) =>
              commit === undefined
                ? inLanes(tracked.filter((report) => report.code === code))
                : onCommit(tracked, commit),
            descendants: (commit) =>
              tracked.filter(({ ancestors = [] }) =>
                ancestors.some((id) => sameCommit(id, commit)),
              ),
          }),
  };
}

export function checksOn(history: History, cellId: string): Reported[] {
  const byCheck = new Map<string, Posted[]>();
  const inForce = new Set<number>();

  for (const [entry, posted] of postedOn(history, cellId)) {
    const reports = byCheck.get(posted.check) ?? [];
    const report = { ...reportOf(entry, posted), tracked: posted.tracked };

    if (entry.data.skew) pullBack(reports, report);
    if (history.inForce(entry)) inForce.add(entry.seq);

    reports.push(report);
    byCheck.set(posted.check, reports);
  }

  return Array.from(byCheck, ([check, reports]) =>
    reportedBy(
      check,
      reports.filter(({ seq }) => inForce.has(seq)),
    ),
  );
}

/** By `recall.trust.v1`, a check's latest verdict alone stands, and any id has short forms. */
export function firstRulesVerdicts(history: History, cellId: string, commit?: string) {
  const standing = new Map<string, Report>();
  const isAbout = ({ commit: posted = "" }: VerdictData, asked: string): boolean =>
    posted === asked ||
    (Math.min(posted.length, asked.length) >= 7 &&
      (posted.startsWith(asked) || asked.startsWith(posted)));

  const oldestFirst = postedOn(history, cellId)
    .filter(([entry]) => history.inForce(entry))
    .filter(([, posted]) => (commit === undefined ? posted.tracked : isAbout(posted, commit)))
    .map(([entry, posted]) => ({ ...reportOf(entry, posted), check: posted.check }))
    .sort((a, b) => a.ordinal - b.ordinal || a.seq - b.seq);

  for (const report of oldestFirst) {
    const { check, verdict } = report;

    // An inconclusive verdict ends a standing support, but never a standing refutation.
    if (verdict === "verified" || verdict === "refuted") standing.set(check, report);
    else if (standing.get(check)?.verdict === "verified") standing.delete(check);
  }

  return Array.from(standing, ([check, report]) => ({ ...report, check }));
}
