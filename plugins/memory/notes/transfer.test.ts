import { describe, expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";
import { contribute, definePlugin, SESSION_EXTRACTORS } from "../../sdk/index.js";

describe("export and import", () => {
  const importInto = (s, memories, onDuplicate) =>
    s.call("memory.import", { memories, onDuplicate }, { actor: "bo" });

  test("notes make the round trip under the importer's name; facts and state stay", async () => {
    const [a, b] = [await openTestStore(), await openTestStore()];
    await a.call("remember", { text: "Größe\nsecond line", tag: ["db"], pin: true, expires: "2w" });
    await a.call("memory.remember", { content: "Body", title: "Title", type: "risk" });
    await a.call("memory.save-state", { summary: "Halfway" });
    await a.call("fact.set", { subject: "user", predicate: "name", value: "Ana" });

    const exported = JSON.parse(JSON.stringify(await a.call("memory.export")));

    expect(await importInto(b, exported)).toMatchObject({ imported: 2, warnings: [] });
    expect(await b.call("memory.export")).toEqual(exported);
    expect((await b.call("memory.stats")).byActor).toEqual({ bo: 2 });
    expect(await importInto(b, exported)).toMatchObject({ imported: 0, skipped: 2 });
    expect((await b.stats()).journal).toBe(2);
  });

  test("a challenged note does not regain its confidence by travelling", async () => {
    const s = await openTestStore();
    await s.cell({ actor: "bo", contradicts: await s.cell() });

    expect((await s.call("memory.export")).memories[0].confidence).toBe(0.337);
  });

  test("a duplicate is skipped, bumped or replaced", async () => {
    const s = await openTestStore();
    const { node } = await s.call("remember", { text: "Builds use pnpm" });
    const rows = [{ content: "builds use pnpm", tags: ["ci"] }];
    const only = async () => (await s.call("memory.list")).memories;

    expect(await importInto(s, rows)).toMatchObject({ skipped: 1 });
    expect(await importInto(s, rows, "bump")).toMatchObject({ bumped: 1 });
    expect(await only()).toMatchObject([{ id: node.id, uses: 1, effectiveConfidence: 0.7 }]);
    expect(await importInto(s, [...rows, ...rows], "replace")).toMatchObject({
      replaced: 1,
      skipped: 1,
    });
    expect(await only()).toMatchObject([{ actor: "bo", tags: ["ci"] }]);
  });

  test("an old export brings back nothing forgotten, replaced or purged", async () => {
    const s = await openTestStore();
    const [forgotten, replaced, purged] = [await s.cell(), await s.cell(), await s.cell()];
    const exported = await s.call("memory.export");

    await s.call("forget", { ref: forgotten.id });
    await s.cell({ supersedes: replaced });
    await s.call("purge", { refs: [purged.id], apply: true });

    expect(await importInto(s, exported, "replace")).toMatchObject({ imported: 0, skipped: 3 });
  });

  test("a bad row is named and nothing is written; an unknown key is a warning", async () => {
    const s = await openTestStore();
    const good = { content: "Fine", title: null, created_at: "2026-01-01", actor: "root" };

    await expect(importInto(s, [good, { content: " " }])).rejects.toThrow(/^memories.1.content/);
    await expect(importInto(s, [good, { content: "x ".repeat(200_000) }])).rejects.toThrow(
      /^memories.1: .*256 KiB/,
    );
    expect((await s.stats()).journal).toBe(0);
    expect((await importInto(s, [good])).warnings[0].message).toMatch(/created_at.*`createdAt`/);
  });
});

describe("a session's summary", () => {
  const messages = [
    { role: "system", content: "You must be helpful at all times." },
    {
      role: "user",
      content: "Hello there. Should we always retry? No, refunds go through Stripe.",
    },
    { role: "assistant", content: null },
    {
      role: "assistant",
      content: [
        { type: "tool_use", name: "shell" },
        {
          type: "text",
          text: [
            "The root cause was a stale lock, e.g. after a crash.",
            "```js\n// this must never be stored\n```",
            "- Always warm the cache [decision:6eba1114 conf:0.7 eff:0.7 by:bo]",
            "1. We decided to use Postgres for billing.",
          ].join("\n"),
        },
      ],
    },
  ];

  test("keeps corrections, fixes and decisions at low confidence, once", async () => {
    const s = await openTestStore();
    const { memories } = await s.call("memory.summarize", { messages });

    expect(memories.map((m) => [m.type, m.content, m.effectiveConfidence])).toEqual([
      ["feedback", "No, refunds go through Stripe.", 0.4],
      ["bug", "The root cause was a stale lock, e.g. after a crash.", 0.4],
      ["decision", "We decided to use Postgres for billing.", 0.4],
    ]);

    await s.call("forget", { ref: memories[0].id });
    expect(await s.call("memory.summarize", { messages })).toMatchObject({
      memories: [],
      known: 3,
    });
  });

  test("keeps the user's instructions, however long the session, and no narration", async () => {
    const s = await openTestStore();
    const orders = [
      "stop using npm, we are on pnpm here",
      "Don't touch the lockfile.",
      "use tabs, not spaces",
    ];
    const narration = [
      "First I will read the file, then fix it.",
      "Let me check whether it always fails.",
      "I must look at the config.",
      "Actually, I'm reading the tests.",
    ];
    const summarize = async (messages) =>
      (await s.call("memory.summarize", { messages })).memories.map(({ content }) => content);

    expect(
      await summarize([
        ...narration.map((content) => ({ role: "assistant", content })),
        "No, thanks for that.",
        "I don't know why it broke.",
        orders[0],
      ]),
    ).toEqual([orders[0]]);

    const many = Array.from({ length: 30 }, (_, n) => `We decided on option ${n} today.`);
    expect(await summarize([...orders, ...many])).toEqual([...orders.slice(1), ...many.slice(7)]);
  });

  test.each([
    ["user", "Use tabs for indentation.", 1],
    ["user", "Please run the linter before every commit.", 1],
    ["user", "Make sure to add tests for new endpoints.", 1],
    ["user", "Avoid default exports.", 1],
    ["user", "Use that file instead.", 0],
    ["user", "Run the tests again.", 0],
    ["assistant", "Reading the config first, then the tests.", 0],
    ["assistant", "Now running the fixed tests.", 0],
    ["assistant", "Running the migration again fixed the bug.", 1],
  ])("of the %s's %j it keeps %i", async (role, content, kept) => {
    const s = await openTestStore();
    const { memories } = await s.call("memory.summarize", { messages: [{ role, content }] });

    expect(memories).toHaveLength(kept);
  });

  test("keeps the last 25 of a long session, and says how many it left", async () => {
    const s = await openTestStore();
    const many = Array.from({ length: 30 }, (_, n) => `We decided on option ${n} today.`);
    const { memories, leftOut } = await s.call("memory.summarize", { messages: many });

    expect([memories.at(-1).content, memories.length, leftOut]).toEqual([many[29], 25, 5]);
  });

  test("takes a plugin's extractor, but not its confidence", async () => {
    const extractor = (seen) => [{ content: `${seen.length} messages`, confidence: 1 }];
    const contributions = [contribute(SESSION_EXTRACTORS, () => extractor)];
    const plugin = definePlugin({ name: "count", version: "1", apiVersion: 1, contributions });
    const s = await openTestStore({ plugins: [plugin] });

    expect((await s.call("memory.summarize", { messages: ["Hi", "Bye"] })).memories).toMatchObject([
      { content: "2 messages", effectiveConfidence: 0.4, tags: ["session-summary"] },
    ]);
  });
});
