import { type Block, plural, type Span, toned } from "../../sdk/index.js";
import { type Findings, type Report, type Subject, TOPICS, type Topic } from "./findings.js";

const ACTIONS_PER_TOPIC = 3;
const HANDLES_SHOWN = 5;

const NOUNS: Record<Topic, [one: string, many?: string]> = {
  contradictions: ["open contradiction"],
  fallenPremises: ["cell on a fallen premise", "cells on fallen premises"],
  stale: ["stale cell"],
  duplicates: ["duplicate to merge", "duplicates to merge"],
  lowTrustActors: ["low-trust actor"],
};

function listed(names: (string | undefined)[]): string {
  const more = names.length - HANDLES_SHOWN;

  return names.slice(0, HANDLES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

// An action names cells by handle alone, so a filed report holds none of their text.
const ACTIONS: { [Name in Topic]: (finding: Findings[Name][number]) => string } = {
  contradictions: ({ handle }) =>
    `Settle ${handle}: see \`recall explain ${handle}\`, then forget or supersede the wrong side.`,
  fallenPremises: ({ handle, premises }) =>
    `Check ${handle} again: it depends on ${listed(premises.map((p) => `${p.handle} (${p.reason})`))}.`,
  stale: ({ handle }) => `Supersede ${handle} with what holds now, or \`recall forget ${handle}\`.`,
  duplicates: ({ handle, copies }) =>
    `Keep ${handle}, and forget ${listed(copies.map((copy) => copy.handle))}.`,
  lowTrustActors: ({ actor }) =>
    `Review what ${actor} writes: \`recall calibration\` shows it to be overconfident.`,
};

function actionsOn<Name extends Topic>(findings: Findings, topic: Name): Report["nextActions"] {
  const first: Findings[Name][number][] = findings[topic].slice(0, ACTIONS_PER_TOPIC);

  return first.map((finding) => ({ topic, action: ACTIONS[topic](finding) }));
}

export function reportOf(findings: Findings, limit: number): Report {
  const { contradictions, fallenPremises, stale, duplicates, lowTrustActors } = findings;

  return {
    counts: {
      contradictions: contradictions.length,
      fallenPremises: fallenPremises.length,
      stale: stale.length,
      duplicates: duplicates.length,
      lowTrustActors: lowTrustActors.length,
    },
    contradictions: contradictions.slice(0, limit),
    fallenPremises: fallenPremises.slice(0, limit),
    stale: stale.slice(0, limit),
    duplicates: duplicates.slice(0, limit),
    lowTrustActors: lowTrustActors.slice(0, limit),
    nextActions: TOPICS.flatMap((topic) => actionsOn(findings, topic)),
  };
}

/** Such as `1 open contradiction, 2 stale cells`. Empty if all is well. */
export function headline(counts: Report["counts"]): string {
  return TOPICS.filter((topic) => counts[topic] > 0)
    .map((topic) => plural(counts[topic], ...NOUNS[topic]))
    .join(", ");
}

export function reportBlocks(report: Report): Block[] {
  const summary = headline(report.counts);
  if (summary === "") return [{ line: [toned("good", "Nothing needs attention.")] }];

  const row = (finding: string, { handle, title }: Subject, detail: string): Span[] => [
    toned("warn", finding),
    handle,
    detail,
    title,
  ];

  return [
    { line: [toned("strong", summary)] },
    {
      columns: ["finding", "about", "detail", "title"],
      rows: [
        ...report.contradictions.map((f) =>
          row("contradicted", f, `by ${listed(f.challengers.map((c) => c.check ?? c.handle))}`),
        ),
        ...report.fallenPremises.map((f) =>
          row("fallen premise", f, listed(f.premises.map((premise) => premise.handle))),
        ),
        ...report.stale.map((f) => row("stale", f, f.reason)),
        ...report.duplicates.map((f) =>
          row("duplicated", f, listed(f.copies.map((copy) => copy.handle))),
        ),
        ...report.lowTrustActors.map((f) => [toned("warn", "low trust"), f.actor, f.trust]),
      ],
    },
    { text: "" },
    ...report.nextActions.map(({ action }) => ({ line: ["-", action] })),
  ];
}
