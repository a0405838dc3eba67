import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { startEmbeddingServer } from "../../../testing/embedding-server.js";
import { openTestStore } from "../../../testing/store.js";

const PRIVATE = "The merger with Quokka closes in May";
const policy = { allow_background_use: false };

async function setUp() {
  agentHome();
  const [server, s] = [await startEmbeddingServer(), await openTestStore()];
  const admit = async (title, rest) =>
    (await s.call("admit", { proposal: { content: { title }, ...rest } })).node;

  const cell = await admit(PRIVATE, { policy: { ...policy, pinned: true } });
  await s.call("embedder.set", { model: "toy", ollama: server.url });

  /** Every text that an `embed` of the store sends. */
  async function sent(store = s) {
    server.requests.length = 0;
    await store.call("embed", { only: "cells" });

    return server.requests.flatMap(({ json }) => json.input);
  }

  return { ...s, admit, cell, sent };
}

test("a cell that allows no background use is not sent, not waited for, and found by its words", async () => {
  const s = await setUp();
  const found = async (name) => (await s.call(name, { query: "merger" })).results[0].title;

  expect(await s.sent()).toEqual([]);
  expect(await found("semantic")).toBe(PRIVATE);

  await s.admit("Plain");
  await s.admit("Allowed", { policy: { allow_background_use: true } });

  expect((await s.call("embedder.show")).sources[0]).toEqual({ source: "cells", pending: 2 });
  expect(await s.sent()).toEqual(["Plain", "Allowed"]);
  expect((await s.call("embedder.show")).sources[0].pending).toBe(0);
  expect([await found("search"), await found("semantic")]).toEqual([PRIVATE, PRIVATE]);
  expect(s.notices.filter((notice) => notice.includes("recall embed"))).toEqual([]);
});

test("later versions, facts that quote it and imported copies are not sent either", async () => {
  const s = await setUp();
  const [other, id] = [await openTestStore(), randomUUID()];

  await other.call("memory.import", { memories: (await s.call("memory.export")).memories });
  await s.call("fact.set", {
    ...{ subject: "user", predicate: "role", value: "buyer" },
    ...{ source: s.cell.id, quote: PRIVATE },
  });
  const { node } = await s.call("memory.remember", {
    content: "The merger with Quokka closes in June",
    supersedes: [s.cell.id],
  });
  await s.call("admit", {
    proposal: [
      { id, content: { title: "A draft" }, policy },
      { content: { title: "A second draft" }, evidence: { supersedes: [id] } },
    ],
  });

  expect([(await other.stats()).nodes, await s.sent(other)]).toEqual([1, []]);
  expect(await s.sent()).toEqual([]);

  await s.admit("The merger is public", {
    evidence: { supersedes: [node.id] },
    policy: { allow_background_use: true },
  });

  expect(await s.sent()).toEqual(["The merger is public"]);
});

test("hooks give its handle and not its text, also where a closed gate quotes it", async () => {
  const s = await setUp();
  await s.program([s.cell], { name: "deploy", params: { minEff: 0.95 } });

  for (const prompt of [undefined, "When does the Quokka merger close?"]) {
    const { text } = await s.call("context", { agent: "claude", prompt });

    expect(text).toContain(s.cell.handle);
    expect(text).toContain("deploy");
    expect(text).not.toContain("Quokka");
  }

  expect((await s.call("compile", { task: "merger" })).text).toContain(PRIVATE);
});
