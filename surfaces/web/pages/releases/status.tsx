// How a gate, a requirement and a verdict are told: by a word and a mark, and never by colour alone.
import type { VNode } from "preact";
import type { Verdict } from "../../../../schemas/edge.js";
import type { OutputOf } from "../../../library/recall.js";
import type { Tone } from "../../parts.js";

export type Tile = OutputOf<"program.board">["programs"][number];
export type Ruling = OutputOf<"release.show">["gates"][number];
export type Act = Ruling["acts"][number];
export type Requirement = Ruling["requirements"][number];

export interface Look {
  tone: Tone;
  word: string;
  mark: string;
}

export const STATUSES: Record<Tile["status"], Look> = {
  fail: { tone: "bad", word: "Fail", mark: "✕" },
  error: { tone: "bad", word: "Error", mark: "!" },
  inconclusive: { tone: "warn", word: "Inconclusive", mark: "?" },
  tripped: { tone: "warn", word: "Tripped", mark: "!" },
  pass: { tone: "good", word: "Pass", mark: "✓" },
  watching: { tone: "info", word: "Watching", mark: "•" },
  disabled: { tone: "muted", word: "Disabled", mark: "–" },
};

export const REQUIREMENTS: Record<Requirement["status"], Look> = {
  pass: { tone: "good", word: "Met", mark: "✓" },
  fail: { tone: "bad", word: "Failed", mark: "✕" },
  inconclusive: { tone: "warn", word: "Missing", mark: "?" },
};

export const VERDICTS: Record<Verdict, Look> = {
  verified: { tone: "good", word: "Passed", mark: "✓" },
  refuted: { tone: "bad", word: "Failed", mark: "✕" },
  partial: { tone: "warn", word: "Incomplete", mark: "?" },
  error: { tone: "warn", word: "Broke off", mark: "!" },
  unverifiable: { tone: "warn", word: "No result", mark: "?" },
};

const OVERRIDDEN: Look = { tone: "forced", word: "Overridden", mark: "!" };
const UNKNOWN: Look = { tone: "muted", word: "Unknown", mark: "?" };

/** `stale` is for an answer that may no longer be true. */
export function lookOf(gate: { status: Tile["status"]; override?: object }, stale = false): Look {
  return stale ? UNKNOWN : gate.override ? OVERRIDDEN : STATUSES[gate.status];
}

export function Status({ tone, word, mark }: Look): VNode {
  return (
    <strong class={`status ${tone}`}>
      <span aria-hidden="true">{mark}</span> <span>{word}</span>
    </strong>
  );
}

export function Mark({ tone, word, mark }: Look): VNode {
  return (
    <span class={`mark ${tone}`} role="img" aria-label={word}>
      {mark}
    </span>
  );
}
