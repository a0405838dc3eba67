import * as z from "zod";
import {
  digestOf,
  fail,
  isObject,
  normalized,
  parseIsoTime,
  parseTime,
  toIso,
} from "../../sdk/index.js";

/** As milliseconds this is 1973, and as seconds it is beyond the year 5000. */
const FIRST_MILLISECONDS = 1e11;
/** As seconds this is 1973 too. A smaller number may be a year, or a spreadsheet's day. */
const FIRST_SECONDS = 1e8;
const LAST_TIME = Date.UTC(9999, 0);
const EPOCH = /^\d+(?:\.\d+)?$/;
const CLOCK = /\d(?::\d| ?[ap]m)/i;

/** A text, or an id that was written as a number. How its file was saved makes no difference. */
export const textSchema = z
  .union([z.string(), z.number().transform(String)], {
    error: ({ input }) => (input === undefined ? "is required" : "expected text"),
  })
  .transform((text) => normalized(text).replace(/\r\n?/g, "\n").trim());

export const keywordSchema = textSchema.transform((text) => text.toLowerCase());

/** A list of texts, or one by itself. A null in it says nothing. */
export const textsSchema = z.preprocess(
  (value) => [value].flat().filter((text) => text !== null),
  z.array(textSchema),
);

export function isUuid(value: unknown): value is string {
  return typeof value === "string" && z.regexes.guid.test(value);
}

/** The same UUID for the same parts, so that a second import finds what the first wrote. */
export function idFor(...parts: unknown[]): string {
  return digestOf(parts).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-8$3-8$4-");
}

/** Without what is not set, and with `createdAt` as `created_at`: the SDKs differ in that. */
export function fieldsOf(row: unknown): Record<string, unknown> {
  if (!isObject(row)) fail("invalid_input", "It is not a JSON object.");

  const snake = (key: string): string => key.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase();
  const isSet = (value: unknown): boolean =>
    typeof value === "string" ? value.trim() !== "" : value !== null;

  return Object.fromEntries(
    Object.entries(row)
      .filter(([, value]) => isSet(value))
      .map(([key, value]) => [snake(key), value]),
  );
}

function fromEpoch(count: number): number | undefined {
  const time = Math.round(count < FIRST_MILLISECONDS ? count * 1000 : count);

  return count >= FIRST_SECONDS && time < LAST_TIME ? time : undefined;
}

async function readTime(text: string, field: string): Promise<number | undefined> {
  if (EPOCH.test(text)) return fromEpoch(Number(text));

  const iso = text
    .replace(/^(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?!\d)/, (_, year, month, day) =>
      [year, month.padStart(2, "0"), day.padStart(2, "0")].join("-"),
    )
    // Java and Neo4j add the zone's name, which says no more than an offset does.
    .replace(/(Z|[+-]\d\d:\d\d)\[[\w/+-]+\]$/, "$1")
    .replace(/^(\d{4}-.*\d) ?(?:UTC|GMT|\[(?:Etc\/)?(?:UTC|GMT)\])$/, "$1Z");

  // Without its year, a date would depend on the day of the import.
  const dated = /(?<!\d)\d{4}(?!\d| ?[a-z])|^\d\d?[/.]\d/i.test(iso);

  return parseIsoTime(iso) ?? (dated ? parseTime(iso, { now: Date.now(), field }) : undefined);
}

/** ISO 8601, seconds or milliseconds since 1970, or a date in English with its year. */
export async function timeIn(
  row: Record<string, unknown>,
  field: string,
): Promise<number | undefined> {
  const value = row[field] ?? "";
  if (value === "") return undefined;

  const text = textSchema.safeParse(value).data;

  return (
    (text === undefined ? undefined : await readTime(text, field)) ??
    fail("invalid_input", `${field} is not a date. Use ISO 8601, such as 2026-03-01T09:00:00Z.`)
  );
}

/** As `timeIn`, but a day with no time lasts to its end in UTC. */
export async function deadlineIn(
  row: Record<string, unknown>,
  field: string,
): Promise<number | undefined> {
  const time = await timeIn(row, field);
  const text = String(row[field]).trim();
  if (time === undefined || EPOCH.test(text) || CLOCK.test(text)) return time;

  const day = new Date(time);

  return Date.UTC(day.getFullYear(), day.getMonth(), day.getDate() + 1) - 1;
}

export function isoOf(time: number | undefined): string | undefined {
  return time === undefined ? undefined : toIso(time);
}
