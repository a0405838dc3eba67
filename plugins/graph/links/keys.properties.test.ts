import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, forAll, word } from "../../../testing/properties.js";
import { mentionKey, mentionsIn, sourceOf } from "./keys.js";

test("each mention is found amid any text, with the key of its cell", () => {
  const mention = fc.record({
    id: fc.uuid(),
    lead: fc.constantFrom("", "decision:", "recall://cell/"),
    label: fc.constantFrom("", "|the plan"),
    between: anyText,
  });

  return forAll(
    { mentions: fc.uniqueArray(mention, { selector: ({ id }) => id }) },
    ({ mentions }) => {
      const body = mentions.map(
        ({ id, lead, label, between }) => `${between}[[${lead}${id}${label}]]`,
      );

      expect(mentionsIn(body.join("")).map(mentionKey)).toEqual(
        mentions.map(({ id }) => id.slice(0, 6)),
      );
    },
  );
});

test("every place in one file or page is one source", () =>
  forAll(
    {
      name: word,
      form: fc.constantFrom("src/NAME.ts", "C:\\NAME.py", "https://NAME.test:8443/guide.html"),
      place: fc.constantFrom("", ":41", ":41:7", ":10-20", "#L41", "#setup"),
    },
    ({ name, form, place }) => {
      const source = form.replace("NAME", name);

      expect(sourceOf(` ${source}${place}\n`)).toBe(source);
    },
  ));
