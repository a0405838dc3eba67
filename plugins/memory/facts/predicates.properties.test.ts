import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, damaged, forAll, outcomeOf } from "../../../testing/properties.js";
import { typedValue, valueKey } from "./predicates.js";

const number = fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((value) => value + 0);
const asNumber = (text) => typedValue({ name: "size", value_type: "number" }, text);

test("a number reads back from its text", () =>
  forAll({ number }, ({ number }) => expect(asNumber(String(number))).toBe(number)));

test("any other text is refused, or is the number that it starts with", () =>
  forAll({ text: fc.oneof(anyText, damaged(number.map(String))) }, async ({ text }) => {
    const { value, refusal } = await outcomeOf(() => asNumber(text));

    if (refusal) expect(refusal.field).toBe("value");
    else expect(value).toBe(Number.parseFloat(text));
  }));

test("a value is the same however its accents are encoded", () =>
  forAll({ text: anyText }, ({ text }) => {
    expect(valueKey(text.normalize("NFD"))).toBe(valueKey(text));
  }));
