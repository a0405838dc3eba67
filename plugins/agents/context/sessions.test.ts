import { expect, onTestFinished, test } from "vitest";
import { openRecall } from "../../../surfaces/library/index.js";
import { agentHome } from "../../../testing/agent-home.js";
import { startServer } from "../../../testing/server.js";
import { bytesOnDisk, HOUR, openTestStore } from "../../../testing/store.js";
import { isCorrection } from "./saving.js";

async function setUp(files = {}) {
  const home = agentHome({ "api/.git/HEAD": "", ...files });
  const s = await openTestStore({ cwd: home.path("api") });

  return {
    ...s,
    home,
    remember: (content, more) => s.call("memory.remember", { content, ...more }),
    hook: async (session, more) =>
      (
        await s.call("context", {
          agent: "claude",
          dir: home.path("api"),
          session,
          markSeen: true,
          ...more,
        })
      ).text,
  };
}

test("standing preferences and constraints open every session, and leave room for news", async () => {
  const { remember, call, hook, clock } = await setUp();
  await remember("Answer briefly", { type: "preference", importance: 0.9 });
  await remember("Never push to main");
  await call("fact.set", { subject: "user", predicate: "prefers_editor", value: "Helix" });
  await remember("Node 20 only", { type: "constraint", expires: "2d" });
  await remember("The cache is warm");
  await remember("Owner is Bo", { pin: true });

  await hook("one");
  clock.now += 10 * 24 * HOUR;

  for (const text of [await hook("two"), await hook("two", { forgot: true })]) {
    expect(text).toMatch(
      /pinned:\n- Owner.*\nstanding:\n- Answer briefly.*\n.*Helix.*\n- Never push/,
    );
    expect(text).not.toMatch(/Node 20|cache/);
  }

  for (let n = 0; n < 45; n += 1)
    await remember(`Rule ${n} ${"word ".repeat(40)}`, { type: "constraint" });
  await remember("The queue is cold");
  const crowded = await hook("three");

  expect(crowded).toMatch(/Answer briefly.*queue is cold.*left out/s);
  expect(crowded.length).toBeLessThan(9000);
});

test("each session keeps its own account of what it has seen", async () => {
  const { cell, hook } = await setUp();
  const ttl = await cell({ title: "Cache TTL is 60s" });
  const prompt = { prompt: "tune the cache TTL" };

  for (const session of ["one", "two"]) {
    expect(await hook(session)).toContain("changed:\n- Cache TTL");
    expect(await hook(session, prompt)).toContain("Cache TTL");
    expect([await hook(session, prompt), await hook(session)]).toEqual(["", ""]);
  }

  await cell({ title: "It is 300s", contradicts: ttl, actor: "bo" });
  expect(await hook("one", prompt)).toMatch(/It is 300s.*Cache TTL/s);

  expect(await hook("one", { forgot: true })).toContain("Cache TTL");
  expect(await hook("one", prompt)).toContain("Cache TTL");
});

test("a plugin's findings are counted in one line, below people's notes", async () => {
  const { cell, hook, context } = await setUp();
  await cell({ title: "Cache TTL is 60s" });

  const findings = Array.from({ length: 20 }, (_, n) => ({
    type: "cell",
    proposal: { intent: { kind: "finding" }, content: { title: `Stub ${n}` } },
  }));
  await (await context()).admit(findings, { as: { actor: "plugin:lattice", role: "writer" } });

  expect(await hook("one")).toMatch(
    /changed:\n- Cache TTL.*\nfindings:\n- 20 new in the code.*\n<\/recall>/,
  );
});

test("settlements and other branches' states take no note's place among the changes", async () => {
  const { cell, call, hook } = await setUp();
  await cell({ title: "Cache TTL is 60s" });

  for (let n = 0; n < 15; n += 1) {
    await call("memory.save-state", { summary: `Step ${n}`, branch: `work-${n}` });
    await cell({ title: `Confirms ${n}`, intent: { kind: "settlement" } });
  }

  expect(await hook("one")).toMatch(/changed:\n- Cache TTL.*\n<\/recall>/);
});

test("the notes about a file, or its folder, come before its first edit in a session", async () => {
  const { remember, hook, home, cell } = await setUp({ "api/src/a.ts": "one\n", "api/b.ts": "" });
  await remember("Keep it sorted", { about: ["src/a.ts:1"] });
  await remember("All of this is generated", { about: ["src/"] });
  await cell({ tags: { about: ["src/a.ts#hush @"] }, policy: { allow_background_use: false } });
  const edit = (file) => ({ edit: [home.path(file)] });

  const text = await hook("one", edit("api/src/a.ts"));
  expect(text).toMatch(/about_this_code:\n- All of this.*\n- Keep it sorted.*\n.*background use/);
  expect(text).not.toContain("hush");

  expect(await hook("one", edit("api/src/a.ts"))).toBe("");
  expect(await hook("two", edit("api/src/a.ts"))).toBe(text);
  expect(await hook("one", edit("api/src/new.ts"))).toMatch(/^(?!.*sorted).*generated/s);
  expect([await hook("one", edit("api/b.ts")), await hook("one", edit("src/a.ts"))]).toEqual([
    "",
    "",
  ]);
});

test("the agent is asked once to save a correction, and only if nothing was saved", async () => {
  const { remember, hook, home } = await setUp();
  const [correct, stop, compact] = [
    { prompt: "stop using npm, quokka" },
    { event: "stop" },
    { event: "compact" },
  ];
  await remember("Earlier note");

  await hook("calm", { prompt: "add a login page" });
  expect([await hook("calm", compact), await hook("calm", stop)]).toEqual(["", ""]);

  await hook("one", correct);
  expect(await hook("one", stop)).toContain("call remember");
  await hook("one", correct);
  expect(await hook("one", stop)).toBe("");

  await hook("long", correct);
  expect(await hook("long", compact)).toContain("has not been saved");
  expect(await hook("long", { forgot: true })).toContain("call remember");
  expect(await hook("long", stop)).toBe("");

  await hook("saved", correct);
  await remember("Use pnpm");
  expect(await hook("saved", stop)).toBe("");
  expect(bytesOnDisk(home.path(".recall/agents"))).not.toContain("quokka");
});

test("what another agent or a teammate saves does not stand for this session's correction", async () => {
  const { hook, cell, home } = await setUp();
  const correct = { prompt: "stop using npm" };

  await hook("one", correct);
  await cell({ actor: "codex" });
  expect(await hook("one", { event: "stop" })).toContain("call remember");

  const server = await startServer();
  const [dir, token] = [home.path("api"), await server.token("bo")];
  const recall = await openRecall({ server: server.url, token, cwd: dir });
  onTestFinished(() => recall.close());

  async function askedAfter(session, write) {
    const turn = { agent: "claude", dir, session, markSeen: true };
    await recall.call("context", { ...turn, ...correct });
    await write();

    return (await recall.call("context", { ...turn, event: "stop" })).text;
  }

  const teammate = () => server.cell({ scope: { project: "global" } });
  expect(await askedAfter("two", teammate)).toContain("call remember");
  expect(await askedAfter("three", () => recall.call("remember", { text: "Use pnpm" }))).toBe("");
});

test.each([
  ["No, refunds go through Stripe", true],
  ["Looks good. But don't mock the database", true],
  ["I told you to keep the old API", true],
  ["we use pnpm, not npm", true],
  ["that's not how we deploy", true],
  ["no, thanks", false],
  ["stop the dev server", false],
  ["why does it always fail? I don't know", false],
  ["never mind, add the tests", false],
  ["fix this:\n```\nDo not call twice\n```", false],
])("whether %j is a correction: %s", (prompt, expected) => {
  expect(isCorrection(prompt)).toBe(expected);
});
