import { closeSync, openSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyText, forAll, misshapen, phrase, saving } from "../../../../testing/properties.js";
import { claudeRow, codexRows, jsonLines } from "../../../../testing/transcripts.js";
import { linesOf } from "./lines.js";
import { readRow } from "./rows.js";

const ROWS = {
  claude: (text) => claudeRow("user", [{ type: "text", text }, { type: "tool_result" }]),
  codex: (text) => codexRows("chat", [text])[1],
  cursor: (text) => ({
    role: "user",
    message: { content: [{ type: "text", text: `context <user_query>${text}</user_query>` }] },
  }),
};

const agent = fc.constantFrom(...Object.keys(ROWS));

function linesIn(bytes, start) {
  const path = join(homedir(), "chat.jsonl");
  writeFileSync(path, bytes);
  const file = openSync(path, "r");

  try {
    return [...linesOf(file, start, bytes.length)];
  } finally {
    closeSync(file);
  }
}

test("a transcript gives each message once, wherever its writer had got to at the first read", () =>
  forAll(
    { agent, texts: fc.array(phrase, { minLength: 1 }), save: saving, at: fc.noBias(fc.nat()) },
    ({ agent, texts, save, at }) => {
      const bytes = Buffer.from(save(jsonLines(texts.map(ROWS[agent]))));
      const first = linesIn(bytes.subarray(0, at % bytes.length), 0).filter(({ closed }) => closed);
      const lines = [...first, ...linesIn(bytes, first.at(-1)?.end ?? 0)];

      expect(lines.map(({ text }) => readRow(agent, text).message.text)).toEqual(texts);
    },
  ));

test("injected text is dropped, and the words around it stay", () =>
  forAll(
    {
      agent,
      before: phrase,
      injected: anyText,
      after: phrase,
      tag: fc.constantFrom("recall", "system-reminder", "bash-stdout"),
    },
    ({ agent, before, injected, after, tag }) => {
      const row = ROWS[agent](`${before}<${tag}>${injected}</${tag}>${after}`);

      expect(readRow(agent, JSON.stringify(row)).message.text).toBe(before + after);
    },
  ));

test("no row can fail, or tell anything but text and a time", () => {
  const sound = fc.constantFrom(
    ...Object.values(ROWS).map((row) => row("hello")),
    codexRows("chat", [])[0],
  );

  return forAll(
    { row: misshapen(sound) },
    ({ row }) => {
      for (const agent of Object.keys(ROWS)) {
        const { at = 0, message, ...labels } = readRow(agent, JSON.stringify(row));
        const texts = Object.values({ ...labels, ...message }).filter((told) => told !== undefined);

        expect(new Date(at).getTime()).toBe(at);
        expect(texts.filter((text) => typeof text !== "string")).toEqual([]);
      }
    },
    1000,
  );
});
