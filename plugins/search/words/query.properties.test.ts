import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, forAll, textFrom, word } from "../../../testing/properties.js";
import { parseQuery } from "../../sdk/text/query.js";
import { contentTerms, indexTerms } from "../../sdk/text/terms.js";

const NOW = Date.UTC(2026, 2, 4, 12);
const text = fc.array(fc.oneof(anyText, word), { maxLength: 4 }).map((parts) => parts.join(""));

test("a term is never empty, and holds nothing that the index would read as syntax", () =>
  forAll(
    { text },
    ({ text }) => {
      for (const term of indexTerms(text)) expect(term).toMatch(/^(?:[a-z\d]|\P{ASCII})+$/u);
    },
    300,
  ));

test("a text is found by its own words, however its accents are encoded", () =>
  forAll(
    { text, form: fc.constantFrom("NFC", "NFD") },
    ({ text, form }) => {
      expect(indexTerms(text)).toEqual(expect.arrayContaining(contentTerms(text.normalize(form))));
    },
    300,
  ));

test("an identifier has the same terms in every naming style", () =>
  forAll(
    { parts: fc.array(word, { minLength: 2, maxLength: 5 }), joint: fc.constantFrom(..."_-./") },
    ({ parts, joint }) => {
      const pascal = parts.map((part) => part[0].toUpperCase() + part.slice(1)).join("");

      expect(indexTerms(pascal)).toEqual(indexTerms(parts.join(joint)));
      expect(indexTerms(pascal)).toEqual(indexTerms(parts.join(joint).toUpperCase()));
    },
  ));

test("a question's period has begun, and does not end before it starts", () => {
  const words = (
    "since last this past in ago to today yesterday weekend week months years friday may " +
    "december 3 29 999999 2w 2025 2099 2026-02-30 2026-03-01 deploy ("
  ).split(" ");

  return forAll(
    { question: fc.oneof(textFrom(words, 5, " "), anyText) },
    async ({ question }) => {
      const { period } = await parseQuery(question, NOW);
      if (!period) return;

      expect(period.since).toBeLessThanOrEqual(NOW);
      expect(period.until ?? NOW).toBeGreaterThanOrEqual(period.since);
      expect(period.around.end).toBeGreaterThanOrEqual(period.around.start);
    },
    400,
  );
});
