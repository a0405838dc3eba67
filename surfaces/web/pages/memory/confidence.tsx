import type { VNode } from "preact";
import { round } from "../../../../schemas/rounding.js";
import type { OutputOf } from "../../../library/recall.js";
import { Actor } from "../../actor.js";
import { Badge, Banner, Bar, CellLink, CommitLink, figure, Time, type Tone } from "../../parts.js";
import { Table } from "../../table.js";
import { plainWord } from "./words.js";

export type Why = OutputOf<"explain">;
export type Voice = Why["supporters"][number];

// The formula of docs/claims.md. The result that is shown is the server's own.
const SUPPORT_GAIN = 0.15;
const CHALLENGE_COST = 0.6;

/** The sum, as steps along the scale from 0 to 1. */
export function Confidence(why: Why): VNode {
  const { stated, trust, support, challenge, effective, status } = why;
  const raised = stated * trust + SUPPORT_GAIN * Math.tanh(support);

  // Steps are differences of rounded levels, so that the figures shown add up.
  const base = round(stated * trust);
  const gain = round(raised) - base;
  const cost = round(raised) - round(raised - CHALLENGE_COST * Math.tanh(challenge));

  const step = (name: string, how: string, amount: string, bar: Parameters<typeof Bar>[0]) => (
    <li>
      <span>
        {name} <small>{how}</small>
      </span>
      <Bar {...bar} />
      <span>{amount}</span>
    </li>
  );

  return (
    <>
      <ol class="sum">
        {step("Stated × trust", `${stated} × ${trust}`, figure(base), { to: base, tone: "muted" })}
        {step("Support", `${SUPPORT_GAIN} · tanh(${support})`, `+${figure(gain)}`, {
          from: base,
          to: base + gain,
          tone: "good",
        })}
        {step("Challenge", `${CHALLENGE_COST} · tanh(${challenge})`, `−${figure(cost)}`, {
          from: base + gain - cost,
          to: base + gain,
          tone: "bad",
        })}
        {step(
          "Effective",
          status === "active" ? "kept within 0 and 1" : `0 while it is ${plainWord(status)}`,
          figure(effective),
          { to: effective, tone: why.broken ? "bad" : "info" },
        )}
      </ol>
      {why.fallenPremises.map(({ id, reason }) => (
        <Banner key={id} tone="warn">
          It depends on <CellLink id={id}>a premise</CellLink> that is {plainWord(reason)}.
        </Banner>
      ))}
    </>
  );
}

/** Every edge that bears on the cell, with the reason for each that does not count. */
export function Voices({ supporters, challengers, leftOut }: Why): VNode | null {
  const rows: (Voice & { tone: Tone; effect: string; reason?: string })[] = [
    ...challengers.map((voice) => ({ ...voice, tone: "bad" as const, effect: `−${voice.weight}` })),
    ...supporters.map((voice) => ({ ...voice, tone: "good" as const, effect: `+${voice.weight}` })),
    ...leftOut.map((voice) => ({ ...voice, tone: "muted" as const, effect: "left out" })),
  ];
  if (rows.length === 0) return null;

  return (
    <details>
      <summary>
        All the evidence: {rows.length - leftOut.length} counted, {leftOut.length} left out
      </summary>
      <Table
        rows={rows}
        keyOf={({ kind, id, at }) => `${kind} ${id} ${at}`}
        columns={[
          { name: "Weight", draw: ({ tone, effect }) => <Badge tone={tone}>{effect}</Badge> },
          { name: "Says", draw: ({ verdict, kind }) => plainWord(verdict ?? kind) },
          {
            name: "From",
            kind: "wide",
            draw: ({ id, kind, title, commit, reason }) => (
              <>
                <CellLink id={kind === "verdict" ? undefined : id}>{title}</CellLink>{" "}
                {commit && <CommitLink commit={commit} />}
                {reason && <small>{reason}</small>}
              </>
            ),
          },
          { name: "Actor", draw: ({ actor }) => <Actor name={actor} /> },
          { name: "When", draw: ({ at }) => <Time at={at} /> },
        ]}
      />
    </details>
  );
}
