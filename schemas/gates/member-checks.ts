import { beganAfter } from "../journal/standing-rules.js";
import { type Conclusion, type Report, restsOn } from "../journal/verdict-rules.js";
import type { MemberCheck, Restore } from "../program.js";
import { isReportedSince } from "./restore.js";

/** One check's reports on one member. */
export interface Reported {
  check: string;
  conclusion(commit?: string): Conclusion | undefined;
  /** The earliest from the tracked branch. */
  first(): Report | undefined;
}

type Text = Pick<MemberCheck, "reason" | "runUrl" | "failures" | "from">;

/**
 * For each member, the checks that a gate has to reckon with: those that stand, or for a commit,
 * those that judged it and those that it still waits for.
 */
export function checksOfMembers(
  members: Reported[][],
  { commit, restore }: { commit?: string; restore?: Restore },
  textOf: (conclusion: Conclusion) => Text,
): MemberCheck[][] {
  const concluded = members.map((checks) =>
    checks.map((reported) => ({ reported, conclusion: reported.conclusion(commit) })),
  );
  const everyReport = concluded.flat().flatMap(({ conclusion }) => conclusion?.reports ?? []);
  const onCommit = [...new Map(everyReport.map((report) => [report.id, report])).values()];

  function decided(check: string, conclusion: Conclusion): MemberCheck {
    const { verdict, report, missingShards, missingParts, missingCount } = conclusion;
    const { id, actor, commit: about } = report;
    const at = new Date(conclusion.at).toISOString();
    const shards = missingShards.length > 0 ? { missingShards } : {};
    const parts = missingParts.length > 0 ? { missingParts } : {};
    const policies = [...new Set(conclusion.reports.flatMap(({ policy }) => policy ?? []))].filter(
      (digest) => restsOn(conclusion, ({ policy }) => policy === digest),
    );

    return {
      check,
      verdict,
      id,
      actor,
      commit: about,
      at,
      ...shards,
      ...parts,
      ...(missingCount > 0 && { missingCount }),
      ...(policies.length > 0 && { policies }),
      ...(report.reused && { reusedFrom: report.reused.commit }),
      ...(restore && isReportedSince(conclusion, restore) && { sinceRestore: true }),
      ...textOf(conclusion),
    };
  }

  function awaited(reported: Reported): MemberCheck[] {
    const first = commit === undefined ? undefined : reported.first();
    if (!first) return [];

    const standing = reported.conclusion();
    if (standing?.verdict === "refuted" && standing.report.commit === undefined) {
      return [{ check: reported.check, refutedWithoutCommit: true }];
    }

    return beganAfter(first, onCommit) ? [] : [{ check: reported.check }];
  }

  return concluded.map((checks) =>
    checks.flatMap(({ reported, conclusion }) =>
      conclusion ? [decided(reported.check, conclusion)] : awaited(reported),
    ),
  );
}
