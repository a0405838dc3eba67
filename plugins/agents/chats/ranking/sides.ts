import type { MessageRow } from "../tables.js";

/** What a message keeps when the question is about what the other side said. */
const OTHER_SIDE = 0.65;

/** Only verbs of speech count: "how did I fix it" is as often answered by the assistant. */
const ASKED_ABOUT = {
  user: /\bdid I (?:say|ask|tell|mention)\b|\bI (?:said|asked|told|mentioned)\b/i,
  assistant:
    /\bdid you (?:say|tell|suggest|recommend|propose)\b|\byou (?:said|told|suggested|recommended|proposed)\b/i,
};

/** The factor for a message's score, given a question such as "what did you suggest". */
export function sideWeights(question: string): (message: MessageRow) => number {
  const asked = Object.entries(ASKED_ABOUT).filter(([, pattern]) => pattern.test(question));
  const side = asked.length === 1 ? asked[0]?.[0] : undefined;

  return ({ role }) => (side === undefined || role === side ? 1 : OTHER_SIDE);
}
