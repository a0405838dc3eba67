import { describe, expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { startEmbeddingServer } from "../../../testing/embedding-server.js";
import { openTestStore } from "../../../testing/store.js";
import { claudeChat } from "../../../testing/transcripts.js";
import { measure } from "./metrics.js";

async function setUp(files) {
  const home = agentHome(files);
  const s = await openTestStore();

  return {
    ...s,
    home,
    run: (name, file, rest) => s.call(`eval.${name}`, { file: home.path(file), ...rest }),
  };
}

test("the metrics of one ranking", () => {
  expect(measure(["x", "a", "y", "b", "a", "z", "c"], new Set(["a", "b", "c"]))).toMatchObject({
    "any@1": 0,
    "any@3": 1,
    "all@5": 0,
    "all@10": 1,
    "recall@5": 2 / 3,
    "ndcg@5": (1 + 1 / 2) / (1 + 1 + 1 / Math.log2(3)),
    mrr: 1 / 2,
  });
});

describe("LoCoMo", () => {
  const ask = (question, evidence, category = 4) => ({ question, evidence, category });
  const sample = {
    sample_id: "s1",
    conversation: {
      speaker_a: "A",
      session_1_date_time: "1:56 pm on 8 May, 2023",
      session_1: [{ speaker: "Ida", text: "Look at this", blip_caption: "a photo of a puppy" }],
      session_2_date_time: "9:00 am on 3 July, 2023",
      session_2: [{ speaker: "Ida", text: "We bought kayaks" }],
      session_3_date_time: "9:00 am on 4 July, 2023",
    },
    qa: [
      ask("Who did buy one kayak?", ["D2:1"]),
      ask("puppy", ["D:1:1; D02:1"], 1),
      ask("hound", ["D1:1"]),
      ask("kayaks", []),
      ask("kayaks", ["D2:1"], 5),
    ],
  };

  test("is scored by its own rules, beside the baseline, and leaves nothing on disk", async () => {
    const s = await setUp({ "l.json": `\ufeff${JSON.stringify([sample])}` });
    const report = await s.run("locomo", "l.json");

    expect(report).toMatchObject({
      questions: 3,
      dropped: 2,
      metrics: { "any@1": 0.6667, "all@5": 0.3333, "recall@5": 0.5 },
      baseline: { "all@5": 1 },
    });
    expect(report.groups.find(({ name }) => name === "category 4")).toMatchObject({
      questions: 2,
      metrics: { "any@1": 0.5 },
    });
    expect(s.home.has(".recall")).toBe(false);
  });

  test("--hybrid uses the model, and fails where a search would fall back", async () => {
    const s = await setUp({ "l.json": [sample] });
    const server = await startEmbeddingServer();
    const hybrid = () => s.run("locomo", "l.json", { hybrid: true });

    await expect(hybrid()).rejects.toThrow("No embedding model is set");
    await s.call("embedder.set", { model: "toy", ollama: server.url });
    expect(await hybrid()).toMatchObject({ model: "ollama:toy", metrics: { "any@1": 1 } });

    server.state.before = ({ json }) => (json.input[0] === "hound" ? [500] : undefined);
    await expect(hybrid()).rejects.toMatchObject({ code: "model_unavailable" });
  });
});

test("LongMemEval drops abstentions, and officially the evidence that only the assistant gave", async () => {
  const question = (id, role, answers = ["answer_1"]) => ({
    question_id: id,
    question_type: role,
    question: "kayak",
    question_date: "2023/05/30 (Tue) 23:40",
    haystack_dates: ["2023/05/20 (Sat) 02:21", "2023/05/21 (Sun) 02:21"],
    haystack_session_ids: ["answer_1", "answer_2"],
    haystack_sessions: [
      [{ role, content: "a kayak", has_answer: true }],
      [{ role: "assistant", content: "a red kayak", has_answer: true }],
    ],
    answer_session_ids: answers,
  });
  const s = await setUp({
    "m.json": [
      question("q1", "user", ["answer_1", "answer_2"]),
      question("q2", "assistant"),
      question("q3_abs", "user"),
    ],
  });

  expect(await s.run("longmemeval", "m.json")).toMatchObject({
    questions: 2,
    dropped: 1,
    metrics: { "all@1": 0.5, "all@3": 1 },
  });
  expect(await s.run("longmemeval", "m.json", { official: true })).toMatchObject({
    questions: 1,
    dropped: 2,
    metrics: { "all@1": 1 },
  });
});

test("a file that is not the benchmark gets an error that names the cause", async () => {
  const s = await setUp({
    cut: '[{"sample_id": "s',
    empty: "",
    none: [],
    other: [{ a: 1 }],
    object: {},
  });

  for (const [file, code] of [
    ["absent", "file_unreadable"],
    ["cut", "invalid_json"],
    ["empty", "invalid_json"],
    ["object", "invalid_json"],
    ["none", "invalid_input"],
    ["other", "invalid_input"],
  ]) {
    await expect(s.run("locomo", file), file).rejects.toMatchObject({ code });
  }
});

test("a user's own cases are scored on cells and chats, with paraphrases apart", async () => {
  const s = await setUp(claudeChat("chat-one", ["The gateway restarts"]));
  const cell = await s.cell({ title: "Cache TTL is 60s" });
  await s.call("chats.index");

  const cases = [
    { query: "cache ttl", paraphrases: ["how long entries live", "caching"], expect: cell.handle },
    { query: "gateway", expect: ["chat-one"] },
  ];
  const report = await s.call("eval.search", { cases });

  expect(report.groups).toMatchObject([
    { name: "queries", questions: 2, metrics: { "any@1": 1 } },
    { name: "paraphrases", questions: 2, metrics: { "any@1": 0.5 } },
  ]);
  expect(report.misses).toEqual([
    { query: "how long entries live", missing: [cell.id], found: [] },
  ]);

  const score = (expected) =>
    s.call("eval.search", { cases: { cases: [{ query: "x", expect: expected }] } });

  await expect(score(["deadbeef"])).rejects.toMatchObject({
    code: "not_found",
    field: "cases.0.expect.0",
  });
  await expect(score([cell.id, "chat:chat-one"])).rejects.toThrow("mixes");
});
