import { correctsAgent, type ExtractedNote, type SessionMessage } from "../../sdk/index.js";

const SPEAKERS = ["user", "human", "assistant"];
/** An order can be as short as `never use npm`. */
const LENGTH = { order: 12, min: 16, max: 400 };

/** The first rule that a sentence meets gives its type. */
const RULES: [type: string, pattern: RegExp][] = [
  ["bug", /\b(?:root cause|caused by|fixed|the (?:fix|bug|problem|issue|error) (?:is|was))\b/i],
  [
    "decision",
    /\b(?:decided|agreed|chose|settled on|going with|switched to|from now on|always|never(?! mind)|must)\b|\b(?:we(?:['’]ll| will)|let['’]s) use\b|^decision:/i,
  ],
  ["setting", /\b(?:is set to|configured (?:to|in|with)|(?:runs|listens) on port|defaults to)\b/i],
  ["procedure", /^to \w.{0,120}?,? (?:run|use)\b|\bfirst\b.{1,200}\bthen\b/i],
  ["context", /^(?:remember|note)(?: that\b|:)|\bturns out\b/i],
];

/** An agent saying what it is about to do, or is doing. That is true only for the moment. */
const NARRATION =
  /\b(?:I(?:['’]ll| will| am going to|['’]m going to| need to| must| should| can| want to)|let me|let['’]s (?!use\b)\w+|I(?:['’]m| am) (?:now )?\w+ing)\b|^(?:first|next|now|then),? I\b/i;

/** The same with no `I`: `Now running the tests`, but not `Running it twice fixed the bug`. */
const PROGRESS =
  /^(?:(?:first|next|now|then),? \w+ing|reading|checking|looking|searching|opening|inspecting|running)\b(?!.*\b(?:fixed (?:it|the)|showed|shows|causes?|caused)\b)/i;

/** An order that corrects nothing, and is for more than the task in hand. */
const STANDING_ORDER =
  /^(?:(?:please|also|and),? ){0,2}(?:(?:use|only use|prefer|avoid|make sure|be sure|remember to)\b(?! (?:it|this|that|these|those)\b)|(?:add|ask|keep|put|run|update|write)\b.*\b(?:every|whenever|each time|before (?:you|committing|pushing))\b)/i;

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

function extract(sentence: string, role: string): ExtractedNote[] {
  const isAgent = role === "assistant";
  if (sentence.length > LENGTH.max || /[?:]$/.test(sentence)) return [];
  if (isAgent && (NARRATION.test(sentence) || PROGRESS.test(sentence))) return [];

  const rule = RULES.find(([, cue]) => sentence.length >= LENGTH.min && cue.test(sentence));
  const isOrder = correctsAgent(sentence) || STANDING_ORDER.test(sentence);
  const instructs = !isAgent && sentence.length >= LENGTH.order && isOrder;
  const type = instructs ? "feedback" : rule?.[0];

  return type ? [{ content: sentence, type }] : [];
}

/** Keeps the user's instructions, and what announces a fix, a decision, a setting or a procedure. */
export function extractByRules(messages: readonly SessionMessage[]): ExtractedNote[] {
  return messages
    .filter(({ role }) => SPEAKERS.includes(role))
    .flatMap(({ role, content }) =>
      [...proseLines(content)]
        .flatMap((line) => line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+/))
        .flatMap((sentence) => extract(sentence, role)),
    );
}
