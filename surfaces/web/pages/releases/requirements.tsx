// A gate's requirements and reasons, which are written for a terminal, in the words of a page.
import type { VNode } from "preact";
import { oneLine } from "../../../../schemas/text.js";
import { capitalised, Time } from "../../parts.js";
import { cellRoute } from "../../route.js";
import type { Requirement } from "./status.js";

/** A cell's handle before its title, or a time. */
const PARTS = /(\b[a-z_-]+:[\da-f]{8,}(?= ")|(?<=until |at |since )\d{4}-[\d-]+T[\d:.]+Z)/;

/** What follows is a test's name or a person's reason, and is shown as it is. */
const QUOTED =
  /(?:failed|refuted|incomplete|broke off|no result|(?:rejected|frozen).{0,80}? by)[^:]{0,400}: /;

type Rewrite = [jargon: RegExp, plain: string];

/** What follows a check's name. One that passed has its counts beside its parts. */
const OF_CHECKS: Rewrite[] = [
  [/^is refuted(?: on [\w.-]+)?/, "failed"],
  [/^is verified, as on ([\w.-]{1,7}).*/, "passed on $1, whose files were the same"],
  [/^is verified.*/, "passed"],
  [/^is partial/, "is incomplete"],
  [/^is error/, "broke off"],
  [/^is unverifiable/, "gave no result"],
  [/^has not checked (?:this commit|it)/, "has not reported"],
  [/^last verified at/, "last passed at"],
];

/** Each fits only a sentence's start or end, so that the text that it quotes is left alone. */
const OF_SENTENCES: Rewrite[] = [
  [/^for (\S+), the check ("[^"]*") is refuted(?: on [\w.-]+)?/, "$2 failed, which $1 requires"],
  [/^the check ("[^"]*") is refuted(?: on [\w.-]+)?/, "$1 failed"],
  [/^gate:\w+ "Nothing known [^"]*" is contradicted by (.+?) at [\d.]+: /, "a risk from $1, in "],
  [/^(it was rejected .*?) \([\da-f]{8}\)(?=: |$)/, "$1"],
  [/^(a write held for review) \([\da-f-]+\)/, "$1"],
  [/ \(effective confidence [\d.]+(?:, minEff [\d.]+)?\)$/, ""],
  [/effective (confidence [\d.]+), below minEff ([\d.]+)$/, "$1, where $2 is needed"],
  [/, past maxAge (\w+)$/, ", more than $1 ago"],
];

function rewritten(text: string, rewrites: Rewrite[]): string {
  return rewrites.reduce((sofar, [jargon, plain]) => sofar.replace(jargon, plain), text);
}

const NAMES: Record<string, string> = {
  approvals: "Approvals",
  freeze: "Freeze",
  claim: "Claims",
  restore: "Restore",
};

const WORST_FIRST: Requirement["status"][] = ["fail", "inconclusive", "pass"];

export function Sentence({ children }: { children: string }): VNode {
  const text = rewritten(oneLine(children), OF_SENTENCES);
  const lead = QUOTED.exec(text);
  const quoteAt = lead ? lead.index + lead[0].length : text.length;
  const parts = text.slice(0, quoteAt).split(PARTS);

  function draw(part: string, at: number): VNode | string {
    if (at % 2 === 0) return at === 0 ? capitalised(part) : part;
    if (!/^\d/.test(part))
      return <a href={cellRoute(part)}>{at === 1 && !parts[0] ? "The note" : "the note"}</a>;

    return Number.isNaN(Date.parse(part)) ? part : <Time at={part} exact />;
  }

  return (
    <bdi class="sentence">
      {parts.map(draw)}
      {text.slice(quoteAt)}
    </bdi>
  );
}

export function nameOf({ kind, name }: Requirement): string {
  if (kind === "claim" && name.startsWith("gate:")) return "Risks";

  return kind === "after" ? `After ${name}` : (NAMES[kind] ?? name);
}

export function detailOf({ kind, name, detail, evidence }: Requirement): string {
  const lead = `the check "${name}" `;

  if (kind === "check" && detail.startsWith(lead))
    return rewritten(detail.slice(lead.length), OF_CHECKS);

  return evidence.reduce((text, id) => text.replace(` (${id.slice(0, 8)})`, ""), detail);
}

export function worstFirst(rows: Requirement[]): Requirement[] {
  return rows.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
}

/** One row for each heading, the worst: a gate may have several freezes, rejections and claims. */
export function byHeading(rows: Requirement[]): Map<string, Requirement> {
  const keyOf = (row: Requirement): string => `${row.kind} ${nameOf(row)}`;

  return new Map([...rows, ...worstFirst(rows).reverse()].map((row) => [keyOf(row), row]));
}
