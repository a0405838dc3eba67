import {
  type Block,
  issueBlocks,
  type Span,
  shortId,
  toned,
  type Verdict,
} from "../plugins/sdk/index.js";
import type { LedgerEntry, Posted } from "./verdict.js";

const SHORT_COMMIT = 10;

export function verdictSpan(verdict: Verdict): Span {
  return toned(verdict === "verified" ? "good" : verdict === "refuted" ? "bad" : "warn", verdict);
}

/** No line starts with users' text, which a CI runner might take for a command. */
export function postedBlocks(posted: Posted): Block[] {
  const { verdict, check, reason, cells, excerpt, duplicateOf } = posted;
  const judged = cells.map((cell) => `${shortId(cell.id)} ${cell.verdict}`).join(", ");
  const log =
    excerpt && (posted.reported ?? verdict) !== "verified"
      ? [{ text: excerpt.replace(/^/gm, "  | ") }]
      : [];

  return [
    { line: [verdictSpan(verdict), toned("strong", check), reason && `(${reason})`] },
    {
      fields: [
        ["commit", posted.commit],
        ["branch", posted.branch],
        ["part", [posted.part, posted.shard].filter(Boolean).join(" ") || undefined],
        ["this report", posted.reported],
        ["flaky", posted.flaky?.join(", ")],
        ["cells", judged || undefined],
        ["run", posted.runUrl],
        ["entry", `${shortId(posted.journalId)}${duplicateOf ? " (already recorded)" : ""}`],
      ],
    },
    ...log,
    ...issueBlocks("warning", posted.warnings),
  ];
}

export function ledgerTable(entries: LedgerEntry[]): Block {
  return {
    columns: ["entry", "when", "verdict", "check", "commit", "branch", "actor", "reason"],
    rows: entries.map((entry) => [
      shortId(entry.journalId),
      entry.createdAt,
      entry.retires ? toned("muted", "retired") : verdictSpan(entry.verdict),
      [entry.check, entry.part, entry.shard].filter(Boolean).join(" "),
      entry.commit?.slice(0, SHORT_COMMIT),
      entry.branch,
      entry.actor,
      entry.reason,
    ]),
    empty: "No verdicts.",
  };
}
