// A replica trails its store, so a restored store may lack its last entries, and one of those may
// have shut a gate. The store and the offline verifier both ask here.
import { type Entry, type EntryOf, POLICY } from "../journal/entry.js";
import { type Conclusion, laneOf, type Report, restsOn } from "../journal/verdict-rules.js";
import type { Bundle, BundleMember, MemberCheck, Restore } from "../program.js";

/** What the policy notes of restores, and of their acceptance, link to. */
export const RESTORES = "restores";

/** The restores that may have lost entries, and that no admin has accepted. The latest is first. */
export function doubtedRestores(notes: EntryOf<"record">[]): Restore[] {
  const accepted = new Set(notes.flatMap(({ data }) => data.facts?.accepts));

  return notes
    .filter(({ targetId, data }) => !data.facts?.accepts && !accepted.has(targetId))
    .map(({ targetId: id, seq, at }) => ({ id, seq, at }))
    .sort((a, b) => b.at - a.at || b.seq - a.seq);
}

/** Whether an entry notes a restore, or its acceptance. Either bears on every gate. */
export function isRestoreNote({ action, data }: Entry): boolean {
  return (
    action === "record" &&
    data.family === POLICY &&
    data.links.some(({ target }) => target === RESTORES)
  );
}

/** Whether each of a check's parts and shards has run again, in full, since the restore. */
export function isReportedSince(conclusion: Conclusion, { seq, at }: Restore): boolean {
  const isNew = (report: Report): boolean =>
    report.seq > seq && (report.reused?.at ?? report.at) >= at;
  const renewals = conclusion.reports.filter(isNew);
  const isRenewed = (old: Report): boolean =>
    renewals.some(
      (report) =>
        laneOf(report) === laneOf(old) && (report.tests?.ran ?? Infinity) >= (old.tests?.ran ?? 0),
    );

  return (
    restsOn(conclusion, isNew) &&
    conclusion.reports.every((report) => isNew(report) || isRenewed(report))
  );
}

/** Why a restore keeps a gate from opening. With no check that `counts`, only an admin can end it. */
export function restoreDoubts(
  { restore, members }: Bundle,
  counts: (check: MemberCheck, member: BundleMember) => boolean,
): string[] {
  if (!restore) return [];

  const checks = members.flatMap((member) =>
    member.checks.filter((each) => each.verdict && counts(each, member)),
  );
  const waiting = new Set(checks.flatMap((each) => (each.sinceRestore ? [] : `"${each.check}"`)));
  if (checks.length > 0 && waiting.size === 0) return [];

  const again = waiting.size > 0 ? `Run ${[...waiting].join(", ")} again, or have` : "Have";

  return [
    `the store was restored at ${new Date(restore.at).toISOString()}, and may lack its last ` +
      `writes. ${again} an admin accept it with \`recall replica accept\``,
  ];
}
