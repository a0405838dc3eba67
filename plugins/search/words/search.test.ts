import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { HOUR, openTestStore } from "../../../testing/store.js";

const titles = async (s, query, rest) =>
  (await s.call("search", { query, ...rest })).results.map((cell) => cell.title);
const load = (s, rows) =>
  s.call("admit", {
    proposal: rows.map((row) => (row.content ? row : { content: { title: row } })),
  });

const TRACE = "TypeError: x is not a function\n    at Pool.acquire (/app/pool.js:41:7)";

const NOTES = [
  "Ticket OPS-17 is open",
  "Ticket OPS-18 waits on 17 others",
  "Limits live in pool.yaml",
  "The worker won't restart",
  "The parser is written in c++",
  "Plan c uses c#",
  "Replace std::map with a vector",
  "NOT NULL is enforced",
  "maxPoolSize is twenty",
  "连接池上限改为20因为redis超时",
  "Größe køen 배포 очередь",
  "デプロイは金曜日に禁止",
  "Running migrations is risky",
  "HTTPServer waits 60s",
  TRACE,
  "\u001b[31mstalled\u001b[0m OAuth2 on node20 after 10,000 calls in 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "US region",
  "EU region",
];

test.each([
  ["OPS-17", 0],
  ['"open', 0],
  ["pool.yaml", 2],
  ["won't", 3],
  ["won’t", 3],
  ["c++", 4],
  ["C#", 5],
  ["std::map", 6],
  ["pool size", 8],
  ["max_pool_size", 8],
  ["MAXPOOLSIZE", 8],
  ["连接池", 9],
  ["上限", 9],
  ["池", 9],
  ["redis", 9],
  ["grosse", 10],
  ["ОЧЕРЕДЬ", 10],
  ["køen", 10],
  ["배포".normalize("NFD"), 10],
  ["金曜日", 11],
  ["when should I run a migration?", 12],
  ["http server", 13],
  ["60", 13],
  [TRACE, 14],
  ...["stalled", "oauth", "node 20", "10000", "9fceb02", "9fceb02d0a"].map((query) => [query, 15]),
  ["US region", 16],
])("%j finds its note first", async (query, index) => {
  const s = await openTestStore({ db: ":memory:" });
  await load(
    s,
    NOTES.map((body) => ({ content: { body } })),
  );

  expect((await s.call("search", { query })).results[0].body).toBe(NOTES[index]);
});

test("syntax is never an error, and no match is an empty answer", async () => {
  const s = await openTestStore();
  await load(s, NOTES);

  expect(await titles(s, "NOT")).toContain("NOT NULL is enforced");

  for (const query of [
    "(",
    "",
    "*",
    '" OR "',
    "title:zebra",
    "NEAR(zebra)",
    "\0",
    "\ud800",
    "zebra",
  ]) {
    expect(await titles(s, query), query).toEqual([]);
  }

  await expect(titles(s, "a ".repeat(40_000))).rejects.toMatchObject({ code: "limit_exceeded" });
});

test.each(["sort", "kind", "describe"])("a question can be about `%s`", async (word) => {
  const s = await openTestStore();
  await load(s, [`orders ${word} field`, "orders table"]);

  expect((await titles(s, `where is the orders ${word} set?`))[0]).toBe(`orders ${word} field`);
});

test("filters apply before the limit", async () => {
  const s = await openTestStore();
  await s.cell({ title: "Today we deploy, slowly and with a much longer title", kind: "decision" });
  await load(
    s,
    Array.from({ length: 200 }, (_, n) => ({
      content: { title: `deploy ${n}` },
      provenance: { created_at: "2025-01-01" },
    })),
  );
  await s.cell({
    title: "Elsewhere they deploy with a longer title too",
    scope: { project: "b" },
    provenance: { created_at: "2024-01-01" },
  });

  expect(await titles(s, "deploy", { since: "today", limit: 5 })).toEqual([
    expect.stringMatching(/^Today/),
  ]);
  expect(await titles(s, "deploy", { kind: "decision", limit: 5 })).toEqual([
    expect.stringMatching(/^Today/),
  ]);
  expect(await titles(s, "deploy", { project: "b", limit: 5 })).toEqual([
    expect.stringMatching(/^Elsewhere/),
  ]);
  expect(await titles(s, "deploy", { until: "2024-01-01", limit: 5 })).toEqual([
    expect.stringMatching(/^Elsewhere/),
  ]);
});

test("among equal matches, confidence and importance decide", async () => {
  const s = await openTestStore();
  await s.cell({ title: "cache alpha", importance: 1 });
  await s.cell({ title: "cache gamma", stated: 0.9 });
  await s.cell({ title: "cache delta" });
  await s.cell({ title: "cache omega", stated: 0.2 });

  expect(await titles(s, "cache")).toEqual([
    "cache alpha",
    "cache gamma",
    "cache delta",
    "cache omega",
  ]);
});

test("an old cell is found by words that thousands of newer ones share", async () => {
  const s = await openTestStore({ db: ":memory:" });
  const common = ["service", "timeout", "retry"];
  const filler = Array.from(
    { length: 9000 },
    (_, n) => `${common[n % 3]} ${common[(n + 1) % 3]} item${n}`,
  );
  await load(s, ["service timeout retry", "service quokka", ...filler]);

  expect((await titles(s, "retry the service on timeout"))[0]).toBe("service timeout retry");
  expect((await titles(s, "quokka service timeout"))[0]).toBe("service quokka");
  expect(await titles(s, "service", { limit: 25 })).toHaveLength(25);
});

describe("corrections", () => {
  test("rank above what they correct, though they share no word with the query", async () => {
    const s = await openTestStore();
    const old = await s.cell({ title: "TTL is sixty" });
    const next = await s.cell({ title: "Five minutes", supersedes: old });
    s.clock.now += HOUR;
    await s.cell({ title: "Nothing is cached", actor: "bo", stated: 0.3, contradicts: next });

    expect(await titles(s, "ttl")).toEqual(["Nothing is cached", "Five minutes"]);
    expect(await titles(s, "ttl", { superseded: true })).toEqual([
      "Nothing is cached",
      "Five minutes",
      "TTL is sixty",
    ]);
    expect(await titles(s, "ttl", { asOf: "30m" })).toEqual(["Five minutes"]);
  });

  test("the live end of a long run of contradictions comes first", async () => {
    const s = await openTestStore({ db: ":memory:" });
    const ids = Array.from({ length: 1500 }, () => randomUUID());
    const link = (id, n) => ({
      id,
      content: { title: n ? `link ${n}` : "origin" },
      evidence: { contradicts: ids.slice(n - 1, n) },
    });
    await load(s, ids.map(link));

    expect((await s.call("search", { query: "origin" })).results[0].id).toBe(ids.at(-1));
    expect((await s.call("compile", { task: "origin" })).cells[0]).toBe(ids.at(-1));
  });

  test("a long chain of versions is one result, and crowds nothing out", async () => {
    const s = await openTestStore();
    await s.cell({ title: "A longer and older remark about the state" });
    await load(
      s,
      Array.from({ length: 300 }, (_, n) => ({ content: { title: `state ${n}` }, slot: "s" })),
    );

    expect(await titles(s, "state")).toEqual([
      "state 299",
      "A longer and older remark about the state",
    ]);
  });

  test("withdrawn, rolled-back and expired cells are not found, nor is what they replaced", async () => {
    const s = await openTestStore();
    await s.rollback(await s.cell({ title: "gone one" }));
    await s.cell({ title: "gone two", policy: { expires_at: "2026-03-04T12:30:00Z" } });
    await s.call("forget", {
      ref: (await s.cell({ supersedes: await s.cell({ title: "gone three" }) })).id,
    });
    s.clock.now += HOUR;

    expect(await titles(s, "gone", { superseded: true })).toEqual([]);
    expect(await titles(s, "gone", { asOf: "45m" })).toEqual(["gone two"]);
  });
});

test("subgraph takes any value within a family, and needs every family", async () => {
  const s = await openTestStore();
  await s.cell({ title: "A", tags: { topics: ["Cache"], owners: ["web"] } });
  await s.cell({ title: "B", tags: { topics: ["redis"] }, kind: "risk" });
  await s.call("forget", { ref: (await s.cell({ tags: { topics: ["cache"] } })).id });
  const found = async (input) =>
    (await s.call("subgraph", input)).results.map((cell) => cell.title);

  expect(await found({ topics: ["cache", "redis"] })).toEqual(["B", "A"]);
  expect(await found({ topics: ["cache", "redis"], owners: ["web"] })).toEqual(["A"]);
  expect(await found({ type: ["risk"] })).toEqual(["B"]);
  expect([await found({ ownrs: ["web"] }), s.notices]).toEqual([
    [],
    [expect.stringContaining("ownrs")],
  ]);
});

test("history gives the whole lineage from any version, with reasons", async () => {
  const s = await openTestStore();
  const a = await s.cell();
  const b = await s.cell({ supersedes: a });
  const c = await s.cell({ actor: "bo", contradicts: b });
  await s.call("forget", { ref: c.id, reason: "Misread" });

  for (const { id } of [a, b, c]) {
    const { lineage, current, events } = await s.call("history", { ref: id });

    expect([lineage.map((cell) => cell.id), current]).toEqual([[a.id, b.id, c.id], b.id]);
    expect(events.at(-1)).toMatchObject({ action: "withdraw", actor: "ana", reason: "Misread" });
  }
});

test("diff sorts a period's changes, and says who made them", async () => {
  const s = await openTestStore();
  const [old, forgotten, cancelled] = [
    await s.cell(),
    await s.cell(),
    await s.cell(),
    await s.cell(),
  ];
  s.clock.now += 2 * HOUR;
  const [added, updated] = [await s.cell(), await s.cell({ supersedes: old })];
  await s.call("forget", { ref: forgotten.id }, { actor: "bo" });
  await s.rollback(cancelled);

  expect(await s.call("diff", { since: "1h" })).toMatchObject({
    added: [{ id: added.id }],
    updated: [{ id: updated.id }],
    retracted: [{ id: cancelled.id }, { id: forgotten.id, changedBy: "bo" }],
    truncated: false,
  });
  expect((await s.call("diff", { since: "1h", limit: 3 })).truncated).toBe(true);
});
