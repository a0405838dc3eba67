import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { fakeCredentials } from "../../../testing/credentials.js";
import { bytesOnDisk, openTestStore } from "../../../testing/store.js";
import {
  claudeChat,
  claudePath,
  claudeRow,
  codexRows,
  jsonLines,
  zstdFrame,
} from "../../../testing/transcripts.js";
import { chatActivity } from "./reading.js";

const INDEX = ".recall/chats.sqlite3";

async function setUp(files) {
  const home = agentHome(files);
  const s = await openTestStore();

  return {
    ...s,
    home,
    index: (input) => s.call("chats.index", input),
    texts: async (id) => (await s.call("chats.read", { id })).messages.map(({ text }) => text),
    found: async (query) => (await s.call("chats.search", { query })).results.map(({ id }) => id),
  };
}

test("an index that 0.1.0 wrote is searched, and added to", async () => {
  const released = "../../store/archive/fixtures/0.1.0/home/chats.sqlite3";
  const s = await setUp({
    [INDEX]: readFileSync(new URL(released, import.meta.url)),
    ...claudeChat("new", ["The pool is larger now"]),
  });

  expect(await s.found("pool")).toEqual(["pool"]);

  await s.index();

  expect((await s.found("pool")).sort()).toEqual(["new", "pool"]);
  expect(await s.texts("pool")).toEqual(["Why is the pool so small?"]);
});

const queued = (prompt, more) => ({
  type: "attachment",
  attachment: { type: "queued_command", prompt, ...more },
});

test("an upgrade reads Claude Code's transcripts again, for what earlier releases passed over", async () => {
  const s = await setUp({
    [claudePath("c1")]: jsonLines([claudeRow("user", "one"), queued("two")]),
  });
  await s.index();

  const earlier = new Database(s.home.path(INDEX));
  earlier.exec("ALTER TABLE chats DROP COLUMN named; UPDATE chats SET messages = 1");
  earlier.exec(`DROP TABLE vectors; DROP TABLE shortcuts;
    CREATE TABLE vectors (message INTEGER, model TEXT, vector BLOB);
    INSERT INTO vectors VALUES (7, 'toy', x'00')`);
  earlier.pragma("user_version = 2");
  earlier.close();

  expect(await s.index()).toMatchObject({ chats: 1, read: 1 });
  expect(await s.texts("c1")).toEqual(["one", "two"]);

  const later = new Database(s.home.path(INDEX));
  expect(later.prepare("SELECT number, message FROM vectors").all()).toEqual([
    { number: 1, message: 7 },
  ]);
  later.close();
});

test("a rollout from before Codex wrapped its rows is read", async () => {
  const context = "<environment_context>\n  <cwd>/gone/old</cwd>\n</environment_context>";
  const items = codexRows("", [context, "Ready", "Widen the pool"]).slice(1);
  const s = await setUp({
    ".codex/sessions/rollout-old.jsonl": jsonLines([
      { id: "old", timestamp: "2025-08-01T10:00:00Z", git: { branch: "next" } },
      { record_type: "state" },
      { type: "reasoning", id: "rs_1" },
      ...items.map(({ payload }) => payload),
    ]),
  });
  await s.index();

  expect(await s.call("chats.read", { id: "old" })).toMatchObject({
    cwd: "/gone/old",
    branch: "next",
    startedAt: "2025-08-01T10:00:00.000Z",
    messages: [{ text: "Ready" }, { text: "Widen the pool" }],
  });
});

test("Cursor's tag around a query cuts nothing from another agent's message", async () => {
  const text = "My template is <user_query>{q}</user_query>, and it breaks";
  const s = await setUp(claudeChat("c1", [text]));
  await s.index();

  expect(await s.texts("c1")).toEqual([text]);
});

describe("a compressed rollout", () => {
  const file = ".codex/sessions/2026/03/02/rollout-1.jsonl";
  const rollout = (...texts) => jsonLines(codexRows("x1", texts));

  test("is read as zstd wrote it", async () => {
    const byZstd =
      "KLUv/QRYtQQAMooeHICnzQHNjZ6IWOwVy0n0jLQbGpJRXTNfNLc4cULDe8TzQD25SkxnFAubaRVVE/FMKGBLzd0d" +
      "gbmxRtEoBoCRjzf5FutaYgDy5jeZgI+RqzPyF0N8/IGk+uP4YnFN1vTI8J7VYkZW6AVZJbaU1Hyc9keRDFWvRn5T" +
      "1ksIAAcrRIdBZyaMjCrty6l+KmTAVPJfaqoMVSQBPQ==";
    const s = await setUp({ [`${file}.zst`]: Buffer.from(byZstd, "base64") });

    expect(await s.index()).toMatchObject({ added: 2, complete: true });
    expect(await s.index()).toMatchObject({ read: 0 });
    expect(await s.texts("old")).toEqual(["Why is the queue slow?", "The queue is unindexed."]);
  });

  test("goes on from the plain one, which goes on from it when the chat is resumed", async () => {
    const long = "word ".repeat(3000).trim();
    const s = await setUp({ [file]: rollout(long) });
    await s.index();

    rmSync(s.home.path(file));
    s.home.write(`${file}.zst`, zstdFrame(rollout(long, "two"), 2000));
    expect(await s.index({ prune: true })).toMatchObject({ chats: 1, added: 1, removed: 0 });

    s.home.write(file, rollout(long, "two", "three"));
    expect(await s.index()).toMatchObject({ files: 1, chats: 1, added: 1 });
    expect(await s.texts("x1")).toEqual([long, "two", "three"]);
  });

  test("with a garbled line gives the others, and is not complete", async () => {
    const garbled = rollout("one", "two", "three").replace('"two"', "tw");
    const s = await setUp({ [`${file}.zst`]: zstdFrame(garbled) });

    expect(await s.index()).toMatchObject({ skipped: 1, complete: false });
    expect(await s.texts("x1")).toEqual(["one", "three"]);
  });

  test.each([
    ["cut short", zstdFrame(rollout("one", "two"), 200).subarray(0, -20)],
    ["empty", ""],
    ["not zstd", rollout("one")],
    ["not a transcript", zstdFrame("some words")],
  ])("that is %s is a problem on every run, and costs the index nothing", async (_, bytes) => {
    const s = await setUp({ [file]: rollout("one") });
    await s.index();
    rmSync(s.home.path(file));
    s.home.write(`${file}.zst`, bytes);

    for (const prune of [false, true]) {
      expect(await s.index({ prune })).toMatchObject({
        messages: 1,
        complete: false,
        problems: [expect.stringContaining("rollout-1.jsonl.zst cannot be read")],
      });
    }
  });
});

describe("transcripts", () => {
  test("Claude Code: what was typed in the middle of a turn is kept in its place", async () => {
    const s = await setUp({
      [claudePath("c1")]: jsonLines([
        claudeRow("user", "one"),
        { type: "queue-operation", operation: "enqueue", content: "two" },
        queued("two"),
        queued([{ type: "text", text: "three" }, { type: "image" }], { commandMode: "prompt" }),
        queued("hidden", { commandMode: "task-notification" }),
        queued("hidden", { isMeta: true }),
        { type: "attachment", attachment: { type: "hook_success", prompt: "hidden" } },
        claudeRow("assistant", "four"),
      ]),
    });
    await s.index();

    expect(await s.texts("c1")).toEqual(["one", "two", "three", "four"]);
  });

  test("Claude Code: its latest title stands until the user gives one", async () => {
    const s = await setUp(claudeChat("c1", ["one"]));

    for (const [row, title] of [
      [{ type: "summary", summary: "Summary" }, "Summary"],
      [{ type: "ai-title", aiTitle: "Draft" }, "Draft"],
      [{ type: "ai-title", aiTitle: "Final" }, "Final"],
      [{ type: "custom-title", customTitle: "Mine" }, "Mine"],
      [{ type: "ai-title", aiTitle: "Late" }, "Mine"],
    ]) {
      appendFileSync(s.home.path(claudePath("c1")), jsonLines([row]));
      await s.index();

      expect((await s.call("chats.read", { id: "c1" })).title).toBe(title);
    }
  });

  test("a subagent has a chat of its own, which is excluded with its parent's", async () => {
    const said = jsonLines([claudeRow("assistant", "heron", { isSidechain: true })]);
    const s = await setUp({
      ...claudeChat("3f2a9c1e-77", ["hello"]),
      [claudePath("3f2a9c1e-77/subagents/agent-1")]: said,
      [claudePath("c2/subagents/workflows/w1/agent-1")]: said,
      [claudePath("c2/subagents/workflows/w1/journal")]: said,
      [claudePath("c2/subagents/agent-acompact-1")]: said,
      [claudePath("agent-2")]: said,
      ".cursor/projects/p/agent-transcripts/u1/subagents/u2.jsonl": jsonLines([
        { role: "assistant", message: { content: "heron" } },
      ]),
    });
    await s.index();
    const { results } = await s.call("chats.search", { query: "heron", exclude: ["3f2a9c1e"] });

    expect(results.map(({ id }) => id).sort()).toEqual(["agent-1@c2", "agent-2", "u2@u1"]);
    expect(await s.texts("chat:agent-1@3f2a9c1e-77#1")).toEqual(["heron"]);
    expect(await s.texts("3f2a9c1e")).toEqual(["hello"]);
  });

  test.each([
    ["UTF-16", (rows) => Buffer.from(`\ufeff${rows}`, "utf16le")],
    ["carriage returns", (rows) => rows.replaceAll("\n", "\r")],
    ["zeros", () => Buffer.alloc(100)],
  ])("a file of %s, in which no line is JSON, is a problem", async (_, save) => {
    const rows = jsonLines([claudeRow("user", "one"), claudeRow("user", "two")]);
    const s = await setUp({ [claudePath("c1")]: save(rows) });

    expect(await s.index()).toMatchObject({
      complete: false,
      problems: [expect.stringMatching(/UTF-8/)],
    });
  });

  test("Claude Code: what was said is kept, and nothing else", async () => {
    const s = await setUp({
      [claudePath("c1")]: jsonLines([
        { type: "summary", summary: "A summary" },
        claudeRow("user", "<system-reminder>hidden</system-reminder>Why is <recall> slow?"),
        claudeRow("user", "hidden", { isMeta: true }),
        claudeRow("user", "hidden", { isSidechain: true }),
        claudeRow("user", "<recall>\n- hidden\n</recall>"),
        claudeRow("user", "objective:\n- hidden\ncompiler_state:\n- 0 shown"),
        claudeRow("user", "<local-command-stdout>hidden</local-command-stdout>"),
        claudeRow("assistant", [
          { type: "thinking", thinking: "hidden" },
          { type: "text", text: "The pool is small." },
          { type: "tool_use", name: "Bash", input: { command: "hidden" } },
        ]),
        claudeRow("user", [{ type: "tool_result", content: [{ type: "text", text: "hidden" }] }]),
        { type: "custom-title", customTitle: "Kestrel tuning" },
        { type: "summary", summary: "A later summary" },
      ]),
    });

    expect(await s.index()).toMatchObject({ chats: 1, messages: 2, skipped: 0, complete: true });
    expect(await s.call("chats.read", { id: "c1" })).toMatchObject({
      title: "Kestrel tuning",
      agent: "claude",
      project: "/gone/api",
      branch: "main",
      messages: [
        { role: "user", text: "Why is <recall> slow?", ref: "chat:c1#1" },
        { role: "assistant", text: "The pool is small.", at: "2026-03-02T10:00:00.000Z" },
      ],
    });
    expect(await s.found("kestrel")).toEqual(["c1"]);
    expect(bytesOnDisk(s.home.path(INDEX))).not.toContain("hidden");
  });

  test("Codex: instructions and events are left out, and an archived chat stays one chat", async () => {
    const [meta, ...said] = codexRows("x1", ["Rename the flag", "Done."]);
    const injected = [
      "# AGENTS.md instructions for /w",
      "<environment_context>x</environment_context>",
    ];
    const file = ".codex/sessions/2026/03/02/rollout-1.jsonl";
    const s = await setUp({
      [file]: jsonLines([
        meta,
        ...injected.map((text) => codexRows("", [text])[1]),
        { type: "response_item", payload: { type: "message", role: "developer", content: "x" } },
        { type: "event_msg", payload: { type: "user_message", message: "Rename the flag" } },
        { type: "response_item", payload: { type: "function_call_output", output: "x" } },
        ...said,
      ]),
    });
    await s.index();

    mkdirSync(s.home.path(".codex/archived_sessions"));
    renameSync(s.home.path(file), s.home.path(".codex/archived_sessions/rollout-1.jsonl"));

    expect(await s.index()).toMatchObject({ chats: 1, messages: 2 });
    expect(await s.index({ prune: true })).toMatchObject({ chats: 1, removed: 0 });
    expect(await s.texts("x1")).toEqual(["Rename the flag", "Done."]);
    expect((await s.call("chats.list")).chats).toMatchObject([
      { branch: "next", cwd: "/gone/web" },
    ]);
  });

  test("Cursor: the query is unwrapped, and the project is found from the folder's name", async () => {
    const s = await setUp({
      "my-app/.git/config": '[remote "origin"]\nurl = git@host.test:a/b.git\n',
    });
    const slug = s.home.path("my-app").replace(/\W/g, "-").slice(1);
    const row = (role, text) => ({ role, message: { content: [{ type: "text", text }] } });

    // It ends without a line break.
    s.home.write(
      `.cursor/projects/${slug}/agent-transcripts/u1/u1.jsonl`,
      jsonLines([
        row("user", "<os>x</os><user_query>\nFix it\n</user_query>"),
        row("assistant", "Fixed"),
      ]).trim(),
    );
    await s.index();

    expect(await s.texts("u1")).toEqual(["Fix it", "Fixed"]);
    expect((await s.call("chats.list", { project: s.home.path("my-app") })).chats).toMatchObject([
      { agent: "cursor", project: "host.test/a/b", title: "Fix it" },
    ]);
  });

  test("odd rows, a byte order mark, CRLF and an overlong line lose nothing else", async () => {
    const odd = [null, 7, [], { type: "user" }, { type: "user", message: { content: [null, 3] } }];
    const lines = [
      `\ufeff${JSON.stringify(claudeRow("user", "première"))}`,
      ...odd.map((row) => JSON.stringify(row)),
      "",
      "{not json",
      JSON.stringify(claudeRow("user", "x".repeat(17 * 1024 * 1024))),
      JSON.stringify(claudeRow("assistant", "last", { timestamp: "soon", cwd: 5 })),
    ];
    const s = await setUp({ [claudePath("c1")]: `${lines.join("\r\n")}\r\n` });

    expect(await s.index()).toMatchObject({ skipped: 2, complete: true });
    expect(await s.texts("c1")).toEqual(["première", "last"]);
  });

  test("a file that cannot be read is reported, and the others are indexed", async () => {
    const s = await setUp(claudeChat("c1", ["hello"]));
    symlinkSync(s.home.path(claudePath("loop")), s.home.path(claudePath("loop")));

    expect(await s.index()).toMatchObject({
      chats: 1,
      complete: false,
      problems: [expect.stringContaining("loop.jsonl")],
    });
  });

  test("no credential reaches the index, which only its owner can read", async () => {
    const fakes = Object.values(fakeCredentials());
    const straddling = `${"word ".repeat(12_796)}${fakes[0].text}`;
    const s = await setUp({
      [claudePath("c1")]: jsonLines([
        { type: "custom-title", customTitle: `${"t".repeat(70)} ${fakes[0].text}` },
        ...fakes.map(({ text }) =>
          claudeRow("user", `use ${text} here`, { gitBranch: fakes[2].text }),
        ),
        claudeRow("user", straddling),
      ]),
    });

    expect(await s.index()).toMatchObject({ redacted: fakes.length + 1 });

    const bytes = bytesOnDisk(s.home.path(INDEX)).toLowerCase();
    for (const { secret } of fakes) expect(bytes).not.toContain(secret.slice(0, 10).toLowerCase());
    expect(statSync(s.home.path(INDEX)).mode & 0o077).toBe(0);
  });
});

describe("a later run", () => {
  test("reads only what is new, and a half-written line once it is whole", async () => {
    const s = await setUp({ ...claudeChat("c1", ["one"]), ...claudeChat("c2", ["other"]) });
    const line = Buffer.from(jsonLines([claudeRow("assistant", "twø")]));
    const cut = line.indexOf("ø") + 1;

    expect(await s.index()).toMatchObject({ read: 2, added: 2 });
    expect(await s.index()).toMatchObject({ read: 0, added: 0 });

    appendFileSync(s.home.path(claudePath("c1")), line.subarray(0, cut));
    expect(await s.index()).toMatchObject({ read: 1, added: 0, skipped: 0 });

    appendFileSync(s.home.path(claudePath("c1")), line.subarray(cut));
    expect(await s.index()).toMatchObject({ read: 1, added: 1, skipped: 0 });
    expect(await s.texts("c1")).toEqual(["one", "twø"]);
  });

  test.each([["ox"], ["heron"], ["albatross, which is longer"]])(
    "replaces a chat that was rewritten to say %s",
    async (text) => {
      const s = await setUp(claudeChat("c1", ["otter"]));
      await s.index();
      s.home.write(claudePath("c1"), claudeChat("c1", [text])[claudePath("c1")]);
      await s.index();

      expect(await s.texts("c1")).toEqual([text]);
      expect([await s.found("otter"), await s.found(text)]).toEqual([[], ["c1"]]);
    },
  );

  test("goes on where one was stopped, and two at once add nothing twice", async () => {
    const texts = Array.from({ length: 300 }, (_, n) =>
      `note ${n} ${"filler ".repeat(400)}`.trim(),
    );
    const s = await setUp(claudeChat("c1", texts));

    const stopped = await s.recall.call("chats.index", {}, { signal: AbortSignal.abort() });
    expect(stopped.complete).toBe(false);
    expect(stopped.messages).toBeLessThan(texts.length);

    await Promise.all([s.index(), s.index()]);
    expect(await s.index()).toMatchObject({ messages: texts.length, read: 0 });
    expect(await s.texts("chat:c1#300")).toEqual(texts.slice(-1));
  });

  test("keeps a chat whose transcript is gone, until --prune erases it", async () => {
    const s = await setUp({ ...claudeChat("c1", ["zebrafish"]), ...claudeChat("c2", ["kept"]) });
    await s.index();
    rmSync(s.home.path(claudePath("c1")));

    expect(await s.index()).toMatchObject({ chats: 2 });
    expect(await s.index({ prune: true })).toMatchObject({ chats: 1, removed: 1 });
    expect(bytesOnDisk(s.home.path(INDEX))).not.toContain("zebrafish");
  });

  test("is made by the worker, but only once the user has made the first", async () => {
    const s = await setUp(claudeChat("c1", ["one"]));
    await s.call("worker", { once: true });
    expect(s.home.has(INDEX)).toBe(false);

    await s.index();
    appendFileSync(s.home.path(claudePath("c1")), jsonLines([claudeRow("user", "two")]));
    await s.call("worker", { once: true });

    expect(await s.texts("c1")).toEqual(["one", "two"]);
  });
});

test("a missing index is a notice, and a damaged one an error", async () => {
  const s = await setUp();

  expect(await s.found("anything")).toEqual([]);
  expect(s.notices).toEqual([expect.stringContaining("recall chats index")]);
  expect(s.home.has(INDEX)).toBe(false);

  s.home.write(INDEX, "not a database, ".repeat(100));
  await expect(s.found("anything")).rejects.toMatchObject({ code: "store_invalid" });
});

test("activity counts chats by project, folder, agent and day", async () => {
  const s = await setUp({
    ...claudeChat("c1", ["a", "b"]),
    [claudePath("c2")]: jsonLines([
      claudeRow("user", "c"),
      claudeRow("user", "d", { timestamp: "2026-03-03T10:00:00Z" }),
    ]),
  });
  await s.index();

  const place = { project: "/gone/api", cwd: "/gone/api", agent: "claude" };

  expect(await chatActivity(await s.context())).toEqual([
    { ...place, day: "2026-03-02", chats: 2, started: 2, messages: 3 },
    { ...place, day: "2026-03-03", chats: 1, started: 0, messages: 1 },
  ]);
});
