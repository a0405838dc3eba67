import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  damaged,
  forAll,
  misshapen,
  outcomeOf,
  phrase,
  saving,
} from "../../../testing/properties.js";
import { locomoHistories } from "./locomo.js";
import { longMemEvalHistories } from "./longmemeval.js";

const AT = Date.UTC(2023, 4, 8, 13, 56);

const locomo = (text) => ({
  sample_id: "one",
  conversation: {
    session_1: [{ speaker: "user", text }],
    session_1_date_time: "1:56 pm on 8 May, 2023",
  },
  qa: [{ question: text, evidence: ["D1:1"], category: 1 }],
});

const longMemEval = (text) => ({
  question_id: "one",
  question_type: "single",
  question: text,
  question_date: "2023/05/08 (Mon) 13:56",
  haystack_dates: ["2023/05/08 (Mon) 13:56"],
  haystack_session_ids: ["1"],
  haystack_sessions: [[{ role: "user", content: text, has_answer: true }]],
  answer_session_ids: ["1"],
});

describe.each([
  ["LoCoMo", locomo, (file) => locomoHistories(file, AT)],
  ["LongMemEval", longMemEval, (file) => longMemEvalHistories(file, true)],
])("%s", (_, rowOf, histories) => {
  async function read(text) {
    const [file, found] = [join(homedir(), "benchmark.json"), []];

    writeFileSync(file, text);
    for await (const history of histories(file)) found.push(history);

    return found;
  }

  test("gives each history, however the file was saved", () =>
    forAll(
      { texts: fc.array(phrase, { maxLength: 3 }), save: saving },
      async ({ texts, save }) => {
        expect(await read(save(JSON.stringify(texts.map(rowOf), null, 1)))).toMatchObject(
          texts.map((text) => ({
            chats: [{ id: "1", messages: [{ text, at: AT }] }],
            questions: [{ text, askedAt: AT, gold: new Set(["1"]) }],
          })),
        );
      },
      20,
    ));

  test("reads or refuses a broken file", () => {
    const rows = phrase.map((text) => [rowOf(text)]);
    const text = fc.oneof(damaged(rows.map(JSON.stringify)), misshapen(rows).map(JSON.stringify));

    return forAll(
      { text },
      async ({ text }) => {
        const { value, refusal } = await outcomeOf(() => read(text));

        if (refusal) expect(refusal.code).toBeOneOf(["invalid_json", "invalid_input"]);
        else expect(value).toHaveLength(JSON.parse(text.replace(/^\ufeff/, "")).length);
      },
      50,
    );
  });
});
