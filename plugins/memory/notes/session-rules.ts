import type { ExtractedNote, SessionMessage } from "../../sdk/index.js";

const SPEAKERS = ["user", "human", "assistant"];
const LENGTH = { min: 16, max: 400 };

/** The first rule that a sentence meets gives its type. */
const RULES: [type: string, pattern: RegExp][] = [
  [
    "feedback",
    /^(?:no|actually|correction)[,:]|\bI (?:prefer|would rather|don['’]t (?:like|want))\b/i,
  ],
  ["bug", /\b(?:root cause|caused by|fixed|the (?:fix|bug|problem|issue|error) (?:is|was))\b/i],
  [
    "decision",
    /\b(?:decided|agreed|chose|settled on|going with|switched to|from now on|always|never(?! mind)|must)\b|\b(?:we(?:['’]ll| will)|let['’]s) use\b|^decision:/i,
  ],
  ["setting", /\b(?:is set to|configured (?:to|in|with)|(?:runs|listens) on port|defaults to)\b/i],
  ["procedure", /^to \w.{0,120}?,? (?:run|use)\b|\bfirst\b.{1,200}\bthen\b/i],
  ["context", /^(?:remember|note)(?: that\b|:)|\bturns out\b/i],
];

/** A line of a packet. Storing it again would let memory cite itself. */
const RECALLED = /\[[a-z][\w-]*:[0-9a-f]{8}[^\]]{0,32} conf:/;
const LIST_MARKER = /^(?:[-*•]|\d{1,3}[.)])\s+/;

/** The lines that are somebody's own prose: not code, quotation or recalled memory. */
function* proseLines(content: string): Generator<string> {
  let inCode = false;

  for (const line of content.split(/\r\n?|\n/).map((raw) => raw.trim())) {
    if (/^(?:```|~~~)/.test(line)) inCode = !inCode;
    else if (!inCode && !/^[>|]/.test(line) && !RECALLED.test(line)) {
      yield line.replace(LIST_MARKER, "");
    }
  }
}

function extract(sentence: string): ExtractedNote[] {
  const fits = sentence.length >= LENGTH.min && sentence.length <= LENGTH.max;
  const rule = fits && !/[?:]$/.test(sentence) && RULES.find(([, cue]) => cue.test(sentence));

  return rule ? [{ content: sentence, type: rule[0] }] : [];
}

/** Keeps the sentences that announce a correction, a fix, a decision, a setting or a procedure. */
export function extractByRules(messages: readonly SessionMessage[]): ExtractedNote[] {
  return messages
    .filter(({ role }) => SPEAKERS.includes(role))
    .flatMap(({ content }) => [...proseLines(content)])
    .flatMap((line) => line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+/))
    .flatMap(extract);
}
