import { dayEdge, findTimes, type Period, parseDuration } from "../../../schemas/index.js";

export interface Interval {
  start: number;
  end: number;
}

/** The past period that a question names. */
export interface QueryPeriod {
  /** What a list of changes covers. Without `until` it runs up to now. */
  since: number;
  until?: number;
  /** When the thing asked about most likely happened. */
  around: Interval;
  /** The words that name it. */
  words: string;
  /** Whether they count back from now. Such words say nothing of the subject, but a date may. */
  relative: boolean;
}

const DAY_MS = 24 * 60 * 60 * 1000;
const SEARCHED_LENGTH = 1000;

const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|" +
  "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\b";

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const A_TIME = anyOf(
  "\\b(?:today|yesterday|tonight|ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\\b",
  "\\b(?:last|past|this) (?:\\w+ )?(?:minute|hour|day|night|morning|week|weekend|month|year)s?\\b",
  "\\b\\d{4}-\\d{2}-\\d{2}",
);
const A_MONTH = anyOf(`\\b${MONTH}`);
/** Slow to compile, so it is tried only where there is a month. */
const A_MONTH_AS_DATE = anyOf(
  `\\b(?:since|in|during|last|early|late|of) ${MONTH}`,
  `\\b${MONTH}[.,]? \\d`,
  `\\d(?:st|nd|rd|th)? ${MONTH}`,
);

const SPAN = /\b(?:since|last|past) (\d{1,6} ?[a-z]{1,7})\b(?: ago)?/i;
const YEAR = /\b(in|during|of|since|early|late|spring|summer|autumn|fall|winter) (20\d\d)\b(?!-)/i;
const UP_TO_NOW = /\b(?:last|past|this) (?:\w+ )?(?:minute|hour|day|week|month|year)s?\b|\bago\b/i;
const RELATIVE = /\b(?:last|past|this|ago|today|tonight|yesterday)\b/i;
const CALENDAR_UNIT = /^(this|last) (week|month|year)$/i;
const UNITS_AGO = /(week|month|year)s? ago$/i;

/** The date parser is slow to load and eager to match, so a question must first pass this. */
function namesATime(text: string): boolean {
  return A_TIME.test(text) || (A_MONTH.test(text) && A_MONTH_AS_DATE.test(text));
}

function startOfThis(unit: string, now: number): number {
  const day = new Date(dayEdge(now, "start"));

  if (unit === "week") return day.setDate(day.getDate() - ((day.getDay() + 6) % 7));

  return unit === "month" ? day.setDate(1) : day.setMonth(0, 1);
}

function yearIn(text: string, now: number): QueryPeriod | undefined {
  const [, lead = "", words] = YEAR.exec(text) ?? [];
  const start = new Date(Number(words), 0, 1).getTime();
  if (!words || start > now) return undefined;

  const until = /since/i.test(lead) ? undefined : new Date(Number(words) + 1, 0, 1).getTime() - 1;
  const around = { start, end: until ?? now };

  return { since: start, until, around, words, relative: false };
}

/** "Last month" is the one before this in the calendar, and "two weeks ago" is give or take. */
function likeliest({ text, start, end }: Period, now: number): Interval {
  const [, which, unit = ""] = CALENDAR_UNIT.exec(text.toLowerCase()) ?? [];

  if (which) {
    const turn = startOfThis(unit, now);

    return which === "this"
      ? { start: turn, end: now }
      : { start: startOfThis(unit, turn - 1), end: turn - 1 };
  }

  const roughly = (parseDuration(`1 ${UNITS_AGO.exec(text)?.[1] ?? "ms"}`) ?? 0) / 2;
  if (/\bago$/i.test(text)) return { start: start - roughly, end: end + roughly };

  if (/weekend/i.test(text)) return { start: start - DAY_MS, end };

  return { start, end: UP_TO_NOW.test(text) ? now : end };
}

/** Finds it in a question such as "what changed since Friday" or "the outage in July 2025". */
export async function periodOf(question: string, now: number): Promise<QueryPeriod | undefined> {
  const text = question.slice(0, SEARCHED_LENGTH);
  const [words = "", span = ""] = SPAN.exec(text) ?? [];
  const duration = parseDuration(span);

  if (duration !== undefined) {
    const since = now - duration;

    return { since, around: { start: since, end: now }, words, relative: true };
  }

  const times = namesATime(text) ? await findTimes(text, { now }) : [];
  const past = times.filter((time) => time.start <= now && namesATime(`in ${time.text}`));

  // In "the last week of August 2025" it is the date that counts.
  const found = past.find((time) => /\d{4}/.test(time.text)) ?? past[0];
  if (!found) return yearIn(text, now);

  const lead = /\b(?:since|after|from) $/i.test(text.slice(0, found.index));
  const open = lead || UP_TO_NOW.test(found.text) || found.start === found.end;
  const around = likeliest(found, now);

  return {
    since: /^this |weekend/i.test(found.text) ? around.start : found.start,
    until: open ? undefined : found.end,
    around: /\bsince $/i.test(text.slice(0, found.index)) ? { ...around, end: now } : around,
    words: found.text,
    relative: RELATIVE.test(found.text),
  };
}

/** 1 for a text written in the period, and half as much for each day before or after it. */
export function nearness({ around }: QueryPeriod, written: Interval): number {
  const gapMs = Math.max(0, written.start - around.end, around.start - written.end);

  return 0.5 ** (gapMs / DAY_MS);
}
