import { createRequire } from "node:module";
import { fail, messageOf, type ProgramSpec, parseDuration } from "../../plugins/sdk/index.js";

type Schedule = NonNullable<ProgramSpec["schedule"]>;

const MIN_EVERY_MS = 100;

export const DEFAULT_TIME_ZONE = "UTC";

function nextCronSlot(cron: string, tz: string, after: number): number | undefined {
  // Loaded here so that the many writes which touch no schedule do not pay for it.
  const { Cron }: typeof import("croner") = createRequire(import.meta.url)("croner");

  return new Cron(cron, { timezone: tz }).nextRun(new Date(after))?.getTime();
}

export function everyMs({ every }: Schedule): number | undefined {
  const span = every === undefined ? undefined : parseDuration(every);

  return span === undefined ? undefined : Math.round(span);
}

/** The first slot after a time. Slots that were missed are not made up for. */
export function nextSlot(schedule: Schedule, after: number, previous = after): number | undefined {
  const span = everyMs(schedule);
  if (span !== undefined) return previous + (Math.floor((after - previous) / span) + 1) * span;

  return nextCronSlot(schedule.cron ?? "", schedule.tz ?? DEFAULT_TIME_ZONE, after);
}

export function checkSchedule(schedule: Schedule, now: number): void {
  const { every, cron, tz } = schedule;
  const refuse = (field: string, cause: string): never =>
    fail("invalid_input", `${field}: ${cause}`, { field });

  if ((every === undefined) === (cron === undefined) || (every !== undefined && tz !== undefined)) {
    refuse("schedule", "give either `every`, or `cron` with an optional `tz`");
  }

  if ((everyMs(schedule) ?? Infinity) < MIN_EVERY_MS) {
    refuse("schedule.every", `the shortest is ${MIN_EVERY_MS}ms`);
  }

  if (cron === undefined) return;
  if (!/^(?:@[a-z]+|[^\s:]+(?:\s+[^\s:]+){4,5})$/.test(cron.trim())) {
    refuse("schedule.cron", "expected five fields, or six with seconds first");
  }

  try {
    new Intl.DateTimeFormat("en", { timeZone: tz });
  } catch {
    refuse("schedule.tz", "expected a time zone such as Europe/Oslo");
  }

  let next: number | undefined;

  try {
    next = nextSlot(schedule, now);
  } catch (error) {
    refuse("schedule.cron", messageOf(error).replace(/^CronPattern: /, ""));
  }

  if (next === undefined) refuse("schedule.cron", "it names no future time");
}
