import { indexTerms, type Query } from "../../sdk/index.js";
import type { MessageRow } from "./tables.js";

// Signs that a message states something, and that it holds the kind of answer asked for.

const FIRST_PERSON = 1;
const TIME = 2;
const NAME = 4;

const SIGNS: [cue: number, pattern: RegExp][] = [
  [FIRST_PERSON, /\b(?:i|my|we|our)\b/i],
  [
    TIME,
    /\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:19|20)\d\d|years|months|weeks|(?:last|next|this|past) (?:night|week|weekend|month|year|spring|summer|autumn|winter|[a-z]{3,6}day))\b/i,
  ],
  // Capitalised in the middle of a sentence, and not as a greeting's addressee.
  [NAME, /\b(?!(?:hi|hey|hello|thanks)\b)[a-z]{1,32} ["`]?[A-Z][a-z]/],
];

const ASKS_WHEN = /^\W*(?:when|how long|what (?:day|date|month|year))\b/i;
const ASKS_FOR_NAME = /^\W*(?:who|where|which)\b|\b(?:names?|named|called)\b/i;

const GAIN = { firstPerson: 0.25, time: 0.2, timeAskedFor: 0.15, nameAskedFor: 0.5 };
/** What a message keeps when the question is about what somebody else said. */
const OTHER_SPEAKER = 0.65;

const ADDRESSED: Record<string, RegExp> = {
  user: /\b(?:did|have|had) I\b|\bI (?:said|asked|told|mentioned|wrote)\b/i,
  assistant: /\b(?:did|have|had) you\b|\byou (?:said|told|suggested|recommended|proposed|wrote)\b/i,
};

export function cuesIn(text: string): number {
  return SIGNS.reduce((cues, [cue, pattern]) => (pattern.test(text) ? cues | cue : cues), 0);
}

/** A speaker's name is searched like the words that they say. `user` and `assistant` are not. */
export function speakerTerms(role: string): string[] {
  return Object.hasOwn(ADDRESSED, role) ? [] : indexTerms(role);
}

function isAskedAbout(role: string, query: Query): boolean {
  const name = speakerTerms(role);

  return name.length > 0
    ? name.some((term) => query.terms.includes(term))
    : Object.hasOwn(ADDRESSED, role) && ADDRESSED[role]?.test(query.text) === true;
}

/** The factor by which a message's score is raised or lowered for this question. */
export function cueWeights(query: Query, roles: Iterable<string>): (message: MessageRow) => number {
  const [speaker, another] = [...roles].filter((role) => isAskedAbout(role, query));
  const time = (1 + GAIN.time) * (ASKS_WHEN.test(query.text) ? 1 + GAIN.timeAskedFor : 1);
  const name = ASKS_FOR_NAME.test(query.text) ? 1 + GAIN.nameAskedFor : 1;

  return ({ role, cues }) =>
    (cues & FIRST_PERSON ? 1 + GAIN.firstPerson : 1) *
    (cues & TIME ? time : 1) *
    (cues & NAME ? name : 1) *
    (speaker === undefined || another !== undefined || role === speaker ? 1 : OTHER_SPEAKER);
}
