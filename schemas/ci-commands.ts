// A CI runner takes orders from a job's output. GitHub's takes a line that starts with `::` after
// any white space, and `##[` anywhere; Azure's `##vso[`, and TeamCity's `##teamcity[`. GitLab's
// section markers need a carriage return and an escape sequence, which no output of ours keeps.
import { lazy } from "./lazy.js";

/** .NET's comparisons can skip these, so they neither hide a command nor serve to break one. */
const IGNORED = String.raw`\p{Cf}\p{M}\p{Default_Ignorable_Code_Point}`;

/** Each matches the second character of a marker. They are built on first use: that takes a while. */
const secondHash = lazy(
  () => new RegExp(String.raw`#(?<=#[${IGNORED}]*#)(?=[\w${IGNORED}]*\[)`, "gu"),
);
const secondColon = lazy(
  () => new RegExp(String.raw`:(?<=^[\t\p{Zs}${IGNORED}]*:[${IGNORED}]*:)`, "gmu"),
);

/** Most output has no marker, and need not pay for the patterns. */
const MAY_HOLD_ONE = /[#:][#:\u0080-\uffff]/;

/** Puts a space into each marker, in text that has no control character but our own. */
export function inertText(text: string): string {
  if (!MAY_HOLD_ONE.test(text)) return text;

  return text.replace(secondHash(), "# ").replace(secondColon(), " :");
}

/** It parses to the same value: a `#` is always in a string, and no line starts with a colon. */
export function inertJson(json: string): string {
  return MAY_HOLD_ONE.test(json) ? json.replace(secondHash(), "\\u0023") : json;
}
