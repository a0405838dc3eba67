import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { startEmbeddingServer } from "../../../testing/embedding-server.js";
import { modelFolder } from "../../../testing/local-model.js";
import { HOUR, openTestStore } from "../../../testing/store.js";

const [OLD, NEW] = ["The billing queue depth limit is 40", "Raised the depth limit to 80"];

async function setUp() {
  agentHome();
  const s = await openTestStore();
  const remember = (text, rest) => s.call("remember", { text, ...rest });

  return {
    ...s,
    remember,
    related: async (text, rest) => (await remember(text, rest)).related.map(({ title }) => title),
    pairs: async (input) =>
      (await s.call("unsettled", input)).pairs.map((p) => [p.newer.title, p.older.title]),
    load: (titles) =>
      s.call("admit", { proposal: titles.map((title) => ({ content: { title } })) }),
  };
}

describe("at the write", () => {
  test.each([
    [OLD, NEW],
    ["Port is 80", "Port is 443"],
    ["billing uses Postgres", "billing uses MySQL"],
    ["Use npm for installs", "Use pnpm for installs"],
    ["Retries are safe for refunds", "Retries are not safe for refunds"],
    ["Support chat is provided by Intercom", "We cancelled Intercom"],
    ["连接池上限是20", "连接池上限是50"],
  ])("%s, then %s: the reply names the first, and claims no conflict", async (first, second) => {
    const s = await setUp();
    const { id, createdAt } = (await s.remember(first)).node;
    const reply = await s.call("admit", { proposal: { content: { title: second } } });

    expect(reply.related).toEqual([{ id, title: first, actor: "ana", createdAt }]);
    expect(reply.warnings).toEqual([]);
    expect(await s.effective({ id })).toBe(0.7);
  });

  test("another subject or project, a linked cell and a replaced one are not related", async () => {
    const s = await setUp();
    const { node } = await s.remember("depth limit is 40", { project: "api" });
    const inApi = { project: "api" };

    expect(await s.related("The upload limit for avatars", inApi)).toEqual([]);
    expect(await s.related("depth limit is 10", { project: "web" })).toEqual([]);
    expect(await s.related("depth limit is 80", { ...inApi, supersedes: [node.id] })).toEqual([]);
    expect(await s.related("depth limit is 90", inApi)).toEqual(["depth limit is 80"]);

    expect(await s.pairs({ project: "web" })).toEqual([]);
    expect(await s.pairs(inApi)).toEqual([["depth limit is 90", "depth limit is 80"]]);
  });

  test("an old note is found behind hundreds of newer ones that share some of its words", async () => {
    const s = await setUp();
    await s.remember("billing queue depth is 40");
    await s.load(
      Array.from({ length: 330 }, (_, n) => `${["billing", "queue", "depth"][n % 3]} ${n}`),
    );

    expect(await s.related("billing queue depth is 80")).toContain("billing queue depth is 40");
  });

  test("of a series it names the latest three", async () => {
    const s = await setUp();
    const sizes = (...all) => all.map((size) => `pool size is ${size}`);
    await s.load(sizes(11, 12, 13, 14, 15));

    expect(await s.related("pool size is 16")).toEqual(sizes(15, 14, 13));
  });

  test("`unsettled` catches up on a bulk load, and goes by the date that a note states", async () => {
    const s = await setUp();
    await s.load([NEW]);
    const provenance = { created_at: "2020-01-01T00:00:00Z" };
    const filler = Array.from({ length: 200 }, (_, n) => ({ content: { title: `${n}` } }));
    await s.call("admit", { proposal: [...filler, { content: { title: OLD }, provenance }] });

    expect(await s.pairs()).toEqual([[NEW, OLD]]);
  });
});

describe("with a model", () => {
  const [SLOW, SLUGGISH] = ["Checkout latency is high", "Paying feels sluggish"];

  async function withModel(s) {
    const server = await startEmbeddingServer();
    await s.call("embedder.set", { model: "toy", ollama: server.url });
    await s.call("embed");

    return server;
  }

  test("notes in other words are related, even those written before it, and no lock is held", async () => {
    const s = await setUp();
    await s.remember(SLOW);
    expect(await s.related(SLUGGISH)).toEqual([]);

    const server = await withModel(s);
    expect(await s.pairs()).toEqual([[SLUGGISH, SLOW]]);

    const locked = [];
    server.state.before = () => {
      const db = new Database(s.db, { timeout: 0 });

      try {
        db.exec("BEGIN IMMEDIATE; ROLLBACK");
        locked.push(false);
      } finally {
        db.close();
      }
    };

    expect(await s.related("It is slow")).toEqual([SLUGGISH, SLOW]);
    expect(locked).toEqual([false]);
  });

  test("the local one relates a change that shares no word, and not another subject", async () => {
    const s = await setUp();
    await s.call("embedder.local", { dir: modelFolder() });
    await s.remember("Use npm for installs");

    expect(await s.related("Invoices are numbered by year")).toEqual([]);
    expect(await s.related("We switched the package manager to pnpm")).toEqual([
      "Use npm for installs",
    ]);
  });

  test("if it fails the write stands and words decide, and it never sees a withheld note", async () => {
    const s = await setUp();
    await s.remember(OLD);
    const server = await withModel(s);

    await s.cell({ title: "The merger is private", policy: { allow_background_use: false } });
    await s.pairs();
    expect(server.texts().join()).not.toContain("merger");

    server.state.before = () => [500, {}, "down"];
    expect(await s.related(NEW)).toEqual([OLD]);
  });
});

describe("when nobody settles", () => {
  const READERS = {
    compile: (s, task) => s.call("compile", { task }),
    recall: (s, query) => s.call("memory.recall", { query }),
    hook: (s, prompt) => s.call("context", { agent: "claude", prompt }),
  };
  const claims = ({ text }) => text.split("\n").filter((line) => line.includes(" conf:"));

  test.each(Object.keys(READERS))(
    "%s dates each line, and brings the newer above",
    async (name) => {
      const s = await setUp();
      const older = (await s.remember(OLD)).node;
      s.clock.now += 24 * HOUR;
      const newer = (await s.remember(NEW, { kind: "risk" })).node;
      const read = async () => claims(await READERS[name](s, "billing queue"));

      expect(await read()).toEqual([
        `- ${NEW} [${newer.handle} conf:0.7 eff:0.7 on:2026-03-05 by:ana]`,
        `- ${OLD} [${older.handle} conf:0.7 eff:0.7 on:2026-03-04 see newer:${newer.id.slice(0, 8)} written by:ana]`,
      ]);

      await s.call("settle", { id: newer.id, other: older.id, as: "both" });
      expect(await read()).toEqual([expect.stringMatching(/is 40 .* on:2026-03-04 by:ana]$/)]);
    },
  );

  test("search does the same, as things stood at the time asked about", async () => {
    const s = await setUp();
    const older = (await s.remember(OLD)).node;
    s.clock.now += HOUR;
    const newer = (await s.remember(NEW)).node;
    s.clock.now += HOUR;
    await s.call("settle", { id: newer.id, other: older.id, as: "replaces" });
    const search = async (asOf) => (await s.call("search", { query: "billing", asOf })).results;

    expect(await search("90m")).toMatchObject([{ title: OLD, newer: [] }]);
    expect(await search("30m")).toMatchObject([{ title: NEW }, { title: OLD, newer: [newer.id] }]);
  });

  test("a note that came by review is brought above too", async () => {
    const s = await setUp();
    await s.remember(OLD);
    const { reviewId } = await s.cell({ title: NEW, policy: { requires_review: true } });
    await s.call("review.approve", { id: reviewId }, { actor: "lead" });

    expect(claims(await READERS.compile(s, "billing queue"))[0]).toContain(NEW);
  });

  test("a long series does not bury the note that was asked for", async () => {
    const s = await setUp();
    await s.load(Array.from({ length: 20 }, (_, n) => `Shard ${100 + n} listens on port 80`));
    const { results } = await s.call("search", { query: "shard 100", limit: 4 });

    expect(results.at(-1).title).toBe("Shard 100 listens on port 80");
  });

  test("the start hook offers the latest three pairs, without a withheld note's text", async () => {
    const s = await setUp();
    const subjects = ["pool size", "cache ttl", "queue depth", "retry count"];
    await s.load(subjects.flatMap((subject) => [`${subject} is 10`, `${subject} is 20`]));
    await s.cell({ title: "pool size is 77", policy: { allow_background_use: false } });

    const { text } = await s.call("context", { agent: "claude" });
    const offered = text.split("unsettled:\n")[1].replace(/ \[.*?]/g, "");

    expect(offered.split("\n").slice(0, 4)).toEqual([
      "- newer: (Its text is not for background use.) older: pool size is 20",
      "- newer: (Its text is not for background use.) older: pool size is 10",
      "- newer: retry count is 20 older: retry count is 10",
      expect.stringContaining("call settle"),
    ]);
  });
});

test("a deriving run does not wait for a bulk load to be compared", async () => {
  const s = await openTestStore();
  const program = await s.program([await s.cell()]);
  const proposal = Array.from({ length: 201 }, (_, at) => ({ content: { title: `Bulk ${at}` } }));
  const context = await s.context();
  const compared = () =>
    context.read(({ sql }) => sql.all("SELECT * FROM likeness_compared")).length;

  await s.call("admit", { proposal });
  await s.call("program.run", { program: program.id, derive: true });
  expect(compared()).toBe(1);

  await s.call("worker", { once: true });
  expect(compared()).toBeGreaterThan(1);
});
