import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, forAll, misshapen, outcomeOf, phrase, word } from "../../testing/properties.js";
import { parseRef } from "../ref.js";
import { parseWrite } from "./parse-write.js";

const proposal = fc.record({
  id: fc.uuid(),
  intent: fc.record({ kind: word }),
  content: fc.record({ title: phrase, body: phrase }),
  evidence: fc.record({ source_refs: fc.array(word), supports: fc.array(fc.uuid()) }),
  confidence: fc.record({ value: fc.nat(100).map((percent) => percent / 100) }),
  tags: fc.record({ topics: fc.uniqueArray(word, { minLength: 1, maxLength: 3 }) }),
  policy: fc.constant({ expires_at: "2030-01-01T00:00:00Z" }),
});

const edge = fc.record({
  kind: word,
  title: phrase,
  members: fc.array(fc.record({ nodeId: fc.uuid(), role: word }), { minLength: 1, maxLength: 3 }),
  metadata: fc.record({ note: phrase }),
});

test("every form of a reference gives its id and its selector", () =>
  forAll(
    {
      id: fc.uuid(),
      length: fc.integer({ min: 6, max: 36 }),
      lead: fc.constantFrom(
        "",
        "decision:",
        "Risk:",
        "recall://cell/",
        "recall://cell/a%2Fb/risk/",
      ),
      selector: fc.constantFrom(undefined, "content.summary"),
      upper: fc.boolean(),
    },
    ({ id, length, lead, selector, upper }) => {
      const idPrefix = id.slice(0, length);
      const ref = `${lead}${upper ? idPrefix.toUpperCase() : idPrefix}${selector ? `#${selector}` : ""}`;

      expect(parseRef(` ${ref}\r\n`)).toMatchObject({ idPrefix, selector });
    },
  ));

test("any text is a reference whose id holds no selector", () =>
  forAll({ ref: anyText }, ({ ref }) => expect(parseRef(ref).idPrefix).not.toContain("#")));

test("a proposal keeps what it says, and parsing it again changes nothing", () =>
  forAll({ proposal }, ({ proposal }) => {
    const write = parseWrite({ type: "cell", proposal });

    expect(write.proposal).toMatchObject({ ...proposal });
    expect(parseWrite(write)).toEqual(write);
  }));

test("a write with anything odd in any place is parsed or refused", () => {
  const write = fc.oneof(
    misshapen(proposal).map((proposal) => ({ type: "cell", proposal })),
    misshapen(edge).map((edge) => ({ type: "edge", edge })),
  );

  return forAll(
    { write },
    async ({ write }) => {
      const { value, refusal } = await outcomeOf(() => parseWrite(write));

      expect(value?.type ?? refusal.code).toBeOneOf([write.type, "invalid_input"]);
    },
    300,
  );
});
