import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, damaged, forAll, outcomeOf } from "../../testing/properties.js";
import { checkSchedule, nextSlot } from "./slots.js";

const MINUTE = 60_000;
const instant = fc.noBias(fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2040, 0) }));

/** A field of a cron line, with the test of whether a number is in it. */
function field(max) {
  const number = fc.nat(max);

  return fc.oneof(
    fc.constant({ text: "*", has: () => true }),
    fc.integer({ min: 1, max }).map((step) => ({ text: `*/${step}`, has: (n) => n % step === 0 })),
    fc
      .tuple(number, number)
      .map(([a, b]) => ({ text: `${a},${b}`, has: (n) => n === a || n === b })),
    fc.tuple(number, number).map(([a, b]) => ({
      text: `${Math.min(a, b)}-${Math.max(a, b)}`,
      has: (n) => (n - a) * (n - b) <= 0,
    })),
  );
}

const fields = fc.tuple(field(59), field(23), field(6));
const cronOf = ([minute, hour, weekday]) => `${minute.text} ${hour.text} * * ${weekday.text}`;

test("a cron line's next slot is the first minute that fits it", () =>
  forAll({ fields, after: instant }, ({ fields, after }) => {
    const [minute, hour, weekday] = fields;
    const fits = (at) =>
      minute.has(at.getUTCMinutes()) && hour.has(at.getUTCHours()) && weekday.has(at.getUTCDay());

    let expected = after - (after % MINUTE) + MINUTE;
    while (!fits(new Date(expected))) expected += MINUTE;

    checkSchedule({ cron: cronOf(fields) }, after);
    expect(nextSlot({ cron: cronOf(fields) }, after)).toBe(expected);
  }));

test("the next slot lies ahead while the clocks change", () => {
  const changes = [Date.UTC(2026, 2, 29, 1), Date.UTC(2026, 9, 25, 1)];

  return forAll(
    {
      cron: fc.constantFrom("*/15 * * * *", "30 2 * * *", "0 * * * *", "* * * * *"),
      change: fc.constantFrom(...changes),
      minutes: fc.noBias(fc.integer({ min: -90, max: 90 })),
    },
    ({ cron, change, minutes }) => {
      const after = change + minutes * MINUTE;

      expect(nextSlot({ cron, tz: "Europe/Oslo" }, after)).toBeGreaterThan(after);
    },
  );
});

test("an interval's next slot keeps its rhythm, however many were missed", () =>
  forAll(
    { seconds: fc.integer({ min: 1, max: 9999 }), previous: instant, late: fc.nat() },
    ({ seconds, previous, late }) => {
      const next = nextSlot({ every: `${seconds}s` }, previous + late, previous);

      expect((next - previous) % (seconds * 1000)).toBe(0);
      expect(next - (previous + late)).toSatisfy((wait) => wait > 0 && wait <= seconds * 1000);
    },
  ));

test("any cron text is refused, or has a next slot", () =>
  forAll(
    { cron: fc.oneof(anyText, damaged(fields.map(cronOf))), now: instant },
    async ({ cron, now }) => {
      const { refusal } = await outcomeOf(() => checkSchedule({ cron }, now));

      if (refusal) expect(refusal.field).toBe("schedule.cron");
      else expect(nextSlot({ cron }, now)).toBeGreaterThan(now);
    },
  ));
