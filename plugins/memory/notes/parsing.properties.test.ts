import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  anyText,
  damaged,
  forAll,
  misshapen,
  outcomeOf,
  phrase,
  saving,
  word,
} from "../../../testing/properties.js";
import { readPack } from "../packs/source.js";
import { extractByRules } from "./session-rules.js";

const entry = fc.record({ title: phrase, content: phrase, tags: fc.tuple(word) });
const pack = fc.record({
  name: phrase,
  version: word,
  entries: fc.array(entry, { minLength: 1, maxLength: 3 }),
});

function read(text) {
  const path = join(homedir(), "pack.json");
  writeFileSync(path, text);

  return readPack(path);
}

test("a pack reads back, however it was saved", () =>
  forAll(
    { pack, save: saving },
    async ({ pack, save }) => {
      expect(await read(save(JSON.stringify(pack, null, 2)))).toMatchObject({ ...pack });
    },
    30,
  ));

test("a broken pack is refused, or still has entries", () =>
  forAll(
    { text: fc.oneof(damaged(pack.map(JSON.stringify)), misshapen(pack).map(JSON.stringify)) },
    async ({ text }) => {
      const { value, refusal } = await outcomeOf(() => read(text));

      if (refusal) expect(refusal.code).toBeOneOf(["invalid_json", "invalid_input"]);
      else expect(value.entries).not.toEqual([]);
    },
  ));

test("a session's decisions are taken from its prose, and never from code or quotations", () => {
  const block = fc.record({
    sentence: word.map((choice) => `We decided on ${choice}.`),
    form: fc.constantFrom("$", "- $", "2. $", "> $", "| $ |", "```sh\n$\n```", "~~~\n$\n~~~"),
  });

  return forAll({ blocks: fc.array(block), save: saving }, ({ blocks, save }) => {
    const content = save(
      blocks.map(({ sentence, form }) => form.replace("$", sentence)).join("\n"),
    );
    const prose = blocks.filter(({ form }) => /^[$\d-]/.test(form));

    expect(extractByRules([{ role: "user", content }])).toEqual(
      prose.map(({ sentence }) => ({ content: sentence, type: "decision" })),
    );
  });
});

test("what is taken from any message was said in it", () =>
  forAll({ before: anyText, after: anyText }, ({ before, after }) => {
    const content = `${before} we decided on it ${after}`;

    for (const note of extractByRules([{ role: "user", content }])) {
      expect(content).toContain(note.content);
    }
  }));
