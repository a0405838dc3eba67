import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { agentHome } from "../../../../testing/agent-home.js";
import { testCli } from "../../../../testing/cli.js";
import { eventually, startReceiver } from "../../../../testing/receiver.js";
import { openTestStore } from "../../../../testing/store.js";
import { verdictIn } from "./prompts.js";
import { qaSettings } from "./settings.js";

const KEY = ["not", "a", "real", "key"].join("-");

const question = (id, type = "multi-session", more = {}) => ({
  question_id: id,
  question_type: type,
  question: `How many kayaks? (${id})`,
  question_date: "2023/05/30 (Tue) 23:40",
  answer: 3,
  haystack_dates: ["2023/05/21 (Sun) 02:21", "2023/05/20 (Sat) 02:21", "2023/05/19 (Fri) 02:21"],
  haystack_session_ids: ["answer_1", "other", "far"],
  haystack_sessions: [
    [
      { role: "user", content: "Kayaks: I own three kayaks", has_answer: true },
      { role: "assistant", content: "What a fleet" },
    ],
    [{ role: "user", content: "Where on the long river could a beginner rent a kayak" }],
    [{ role: "user", content: "A recipe for soup" }],
  ],
  answer_session_ids: ["answer_1"],
  ...more,
});

const completion = (content, finish_reason = "stop") => [
  200,
  {},
  JSON.stringify({ choices: [{ message: { role: "assistant", content }, finish_reason }] }),
];
const promptOf = ({ json }) => json.messages[0].content;
const isAbout = (request, id) => promptOf(request).includes(`(${id})`);

/** A stand-in for the API. While `state.before` returns an answer, that is sent instead. */
async function startApi() {
  const state = {};
  const { url, requests } = await startReceiver(
    (request) =>
      state.before?.(request) ?? completion(request.json.model === "reader" ? "Three" : "Yes."),
  );
  const sentTo = (model) => requests.filter(({ json }) => json.model === model);

  return { url: new URL(url).origin, requests, state, sentTo };
}

async function setUp(rows = [question("q1"), question("q2")]) {
  const home = agentHome({ "m.json": rows });
  const [s, api] = [await openTestStore(), await startApi()];
  const replies = home.path("replies.jsonl");
  const input = {
    file: home.path("m.json"),
    qa: "reader",
    judge: "judge",
    openai: api.url,
    replies,
  };

  return { ...api, ...input, run: (rest) => s.call("eval.longmemeval", { ...input, ...rest }) };
}

test("every question is answered and judged, also those whose search is not scored", async () => {
  const s = await setUp([
    question("q1"),
    question("q2"),
    question("q3_abs"),
    question("q4", "temporal-reasoning", { answer_session_ids: ["far"] }),
  ]);
  s.state.before = (request) =>
    request.json.model === "judge" && isAbout(request, "q3_abs") ? completion("no") : undefined;

  expect(await s.run({ official: true })).toMatchObject({
    questions: 2,
    dropped: 2,
    qa: {
      questions: 4,
      judged: 4,
      accuracy: 0.75,
      meanOfTypes: 0.8333,
      abstention: { questions: 1, accuracy: 0 },
      types: [
        { name: "multi-session", accuracy: 0.6667 },
        { name: "temporal-reasoning", accuracy: 1 },
      ],
    },
  });
  expect(s.requests[0]).toMatchObject({ path: "/v1/chat/completions", json: { temperature: 0 } });
});

test("the reader gets the chats that were found, whole and by date, and none of the labels", async () => {
  const s = await setUp([question("q1", "multi-session", { answer: "a trio" })]);
  const { qa } = await s.run({ official: true, judge: undefined });
  await s.run({ chats: 1, judge: undefined });

  const [all, best] = s.requests.map(promptOf);

  expect(all).toMatch(/Sat, 20 May 2023.*rent.*Sun, 21 May 2023.*three.*fleet.*Tue, 30 May 2023/s);
  expect(all).not.toMatch(/soup|answer_1|has_answer|trio/);
  expect(best).toContain("three");
  expect(best).not.toContain("rent");
  expect(qa).toMatchObject({ judge: null, accuracy: null, answers: [{ id: "q1", text: "Three" }] });
});

test("the judge is told the rule of the question's type", async () => {
  const cases = [
    ["q1", "single-session-user", /only a part of what the reference requires\.\n/],
    ["q2", "temporal-reasoning", /one too high/],
    ["q3", "knowledge-update", /earlier one/],
    ["q4", "single-session-preference", /suit this user/],
    ["q5_abs", "temporal-reasoning", /never gave/],
  ];
  const s = await setUp(cases.map(([id, type]) => question(id, type)));
  await s.run();

  const prompts = s.sentTo("judge").map(promptOf);

  for (const [at, [, , rule]] of cases.entries()) {
    expect(prompts.filter((prompt) => rule.test(prompt))).toEqual([prompts[at]]);
    expect(prompts[at]).toMatch(/"reference": "3",\s+"reply": "Three"/);
  }
});

test.each([
  ["yes", true],
  ["**No**", false],
  [' "Yes."\r\n', true],
  ["Yes, there is no mistake.", true],
  ["No - it says yes to the wrong trip", false],
  ["<think>yes?</think>\nno", false],
  ["<think>yes", undefined],
  ["No idea", undefined],
  ["yes or no", undefined],
  ["Yes. Wait, no.", undefined],
  ["Yesterday", undefined],
  ["", undefined],
])("the verdict in %j is %s", (text, verdict) => {
  expect(verdictIn(text)).toBe(verdict);
});

describe("what goes wrong for one question", () => {
  test.each([
    ["judge", completion("It depends"), '"It depends", which is not yes or no'],
    ["judge", [503, { "retry-after": "0" }], "HTTP 503"],
    ["reader", [400, {}, "The prompt is too long"], "HTTP 400: The prompt is too long"],
    ["reader", [200, {}, '{"error": "busy"}'], "no chat completion"],
    ["reader", completion(null), "not an answer"],
    ["reader", completion("Thr", "content_filter"), "content_filter"],
  ])("is neither right nor wrong, and is asked again: %s, %j", async (model, reply, problem) => {
    const s = await setUp();
    s.state.before = (request) =>
      request.json.model === model && isAbout(request, "q1") ? reply : undefined;

    const { qa } = await s.run();
    expect(qa).toMatchObject({ questions: 2, judged: 1, correct: 1, unscored: 1 });
    expect(qa.answers[0].problem).toContain(problem);

    s.state.before = undefined;
    expect((await s.run()).qa).toMatchObject({ judged: 2, reused: model === "judge" ? 3 : 2 });
  });

  test("ends the run once it has happened ten times in a row", async () => {
    const s = await setUp(Array.from({ length: 12 }, (_, at) => question(`q${at}`)));
    s.state.before = ({ json }) => (json.model === "judge" ? completion("Hm") : undefined);

    await expect(s.run()).rejects.toThrow("10 questions in a row");
    expect(s.sentTo("reader")).toHaveLength(10);
  });
});

test.each([
  [[401], 1, "HTTP 401"],
  [[404], 1, "HTTP 404"],
  [[307, { location: "/elsewhere" }], 1, "HTTP 307"],
  [[429, {}, '{"error": {"code": "insufficient_quota"}}'], 1, "quota"],
  [[429, { "retry-after": "3600" }], 1, "long wait"],
  [[429, { "retry-after": "0" }], 7, "every try"],
])("what would go wrong for every question ends the run: %j", async (reply, tries, message) => {
  const s = await setUp();
  s.state.before = () => reply;

  await expect(s.run()).rejects.toThrow(message);
  expect(s.requests).toHaveLength(tries);
});

test("a rate limit is waited out, a refused temperature dropped, and a cut answer marked", async () => {
  const s = await setUp([question("q1")]);
  const replies = [
    [429, { "retry-after": "0.01" }],
    [400, {}, "Unsupported value: 'temperature' does not support 0 with this model."],
    completion("Three, three, thr", "length"),
  ];
  s.state.before = () => replies.shift();

  expect((await s.run()).qa.answers).toMatchObject([{ correct: true, cutOff: true }]);
  expect(s.requests.map(({ json }) => json.temperature)).toEqual([0, 0, undefined, 0]);
});

test("a saved reply is used only for the very same request", async () => {
  const s = await setUp([question("q1")]);
  const other = await startApi();
  const reusedWith = async (settings) => (await s.run(settings)).qa.reused;

  expect(await reusedWith({})).toBe(0);
  expect(await reusedWith({ openai: `${s.openai}/v1/chat/completions/` })).toBe(2);
  expect(s.requests).toHaveLength(2);

  expect(await reusedWith({ judge: "another" })).toBe(1);
  expect(await reusedWith({ qa: "another" })).toBe(0);
  expect(await reusedWith({ openai: other.url })).toBe(0);
  expect(await reusedWith({ chats: 1, judge: undefined })).toBe(0);

  writeFileSync(s.file, JSON.stringify([question("q1", "multi-session", { answer: 4 })]));
  expect(await reusedWith({})).toBe(1);
});

test("a line that was cut short loses no other, before it or after", async () => {
  const s = await setUp();
  await s.run({ judge: undefined });
  appendFileSync(s.replies, Buffer.from('{"request":"ab","text":"é').subarray(0, -1));

  expect((await s.run()).qa.reused).toBe(2);

  writeFileSync(s.replies, `\ufeff${readFileSync(s.replies, "utf8").replaceAll("\n", "\r\n")}`);
  expect((await s.run()).qa.reused).toBe(4);
});

test("a mistake in the command or the file is found before anything is paid for", async () => {
  const s = await setUp([question("q1", "multi-session", { answer: undefined })]);
  const before = readFileSync(s.file, "utf8");
  vi.stubEnv("TEST_KEY", KEY);

  for (const [input, message] of [
    [{ qa: undefined }, "--judge needs --qa"],
    [{ openai: undefined }, "--qa needs --openai"],
    [{ judgeKeyEnv: "TEST_KEY" }, "--judge-key-env needs --judge-openai"],
    [{ openai: "localhost:8000" }, "not an http(s) URL"],
    [{ keyEnv: KEY }, "does not hold a key"],
    [{ replies: s.file }, "not a file of saved replies"],
    [{ replies: join(s.file, "replies.jsonl") }, "cannot be written"],
    [{}, "it has no `answer`"],
  ]) {
    await expect(s.run(input)).rejects.toThrow(message);
  }

  expect(s.requests).toEqual([]);
  expect(readFileSync(s.file, "utf8")).toBe(before);
});

test("a key is refused for an address that others could listen on", () => {
  vi.stubEnv("TEST_KEY", KEY);
  const settings = { qa: "reader", openai: "http://models.invalid/v1" };

  expect(qaSettings(settings).reader.url).toBe("http://models.invalid/v1/chat/completions");
  expect(() => qaSettings({ ...settings, keyEnv: "TEST_KEY" })).toThrow("unencrypted");
});

describe("the command", () => {
  async function command() {
    const [cli, api] = [testCli({ env: { TEST_KEY: KEY } }), await startApi()];
    const args = ["eval", "longmemeval", "m.json", "--qa", "reader", "--judge", "judge"];
    writeFileSync(join(cli.folder, "m.json"), JSON.stringify([question("q1"), question("q2")]));

    return {
      ...api,
      begin: (...more) =>
        cli.begin([...args, "--openai", api.url, "--key-env", "TEST_KEY", ...more]),
      saved: () => readFileSync(join(cli.folder, "longmemeval-replies.jsonl"), "utf8"),
    };
  }

  test("goes on after it was killed, and asks for nothing twice", async () => {
    const c = await command();
    c.state.before = () => (c.requests.length === 3 ? [] : undefined);

    const first = c.begin();
    await eventually(() => expect(c.requests).toHaveLength(4));
    first.child.kill("SIGKILL");
    expect((await first.done).stderr).toContain("Finished 1 question so far");

    expect(await c.begin().done).toMatchObject({ code: 0, json: { qa: { judged: 2, reused: 3 } } });
    expect(c.requests).toHaveLength(5);
  });

  test("saves the reply that is on its way when it is interrupted", async () => {
    const c = await command();
    const first = c.begin();

    c.state.before = () => {
      if (c.requests.length === 0) first.child.kill("SIGINT");
    };
    expect(await first.done).toMatchObject({ code: 2, error: { code: "interrupted" } });
    expect(c.saved().match(/.+/g)).toHaveLength(c.requests.length);
  });

  test("fails if a question is unscored, and shows the key to its own API alone", async () => {
    const [c, judge] = [await command(), await startApi()];
    c.state.before = (request) =>
      isAbout(request, "q1") ? [400, {}, `Bad: ${request.headers.authorization}`] : undefined;

    const { code, json, stdout, stderr } = await c.begin("--judge-openai", judge.url).done;

    expect([code, json.qa.unscored]).toEqual([2, 1]);
    expect(stderr).toContain("q1 is not scored");
    expect(stdout + stderr + c.saved()).not.toContain(KEY);
    expect(c.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(judge.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});
