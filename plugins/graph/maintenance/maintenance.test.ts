import { statSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { toIso } from "../../../schemas/index.js";
import { testCli } from "../../../testing/cli.js";
import { HOUR, openTestStore, START } from "../../../testing/store.js";

const DAY = 24 * HOUR;
const ids = (findings) => findings.map(({ id }) => id);
const derive = async (s) => (await s.call("maintenance", { derive: true })).derived;

function connect(path) {
  const db = new Database(path);
  onTestFinished(() => db.close());

  return db;
}

/** One finding of each kind, and cells that will go stale. */
async function untidy() {
  const s = await openTestStore();
  const premise = await s.cell({ title: "TTL is 60s", kind: "decision", stated: 1 });
  const cells = {
    premise,
    dependent: await s.cell({ depends_on: premise, actor: "cy" }),
    other: await s.cell({ stated: 1 }),
    original: await s.cell({ title: "Deploys need approval.", actor: "cy" }),
    copy: await s.cell({ title: "deploys  need approval", actor: "di" }),
    ephemeral: await s.cell({ actor: "cy", confidence: { stability: "ephemeral" } }),
    volatile: await s.cell({ actor: "cy", confidence: { stability: "volatile" } }),
    due: await s.cell({ actor: "cy", policy: { reverify_after: toIso(START + 3 * DAY) } }),
  };
  const challenger = await s.cell({ actor: "bo", contradicts: [premise, cells.other] });

  return { s, ...cells, challenger };
}

test("each kind of finding is reported with a next action, until it is settled", async () => {
  const { s, premise, dependent, other, original, copy, challenger } = await untidy();
  await s.verdict("unit", "refuted", other);
  const report = await s.call("beliefs");

  expect(report).toMatchObject({
    beliefs: [{ id: premise.id, challengedBy: ["bo"] }],
    contradictions: [
      { id: other.id, challengers: [{ check: "unit" }, { id: challenger.id }] },
      { id: premise.id, challengers: [{ id: challenger.id, actor: "bo" }] },
    ],
    fallenPremises: [{ id: dependent.id, premises: [{ id: premise.id, reason: "contradicted" }] }],
    duplicates: [{ id: original.id, copies: [{ id: copy.id }] }],
    lowTrustActors: [{ actor: "ana", trust: 0.5 }],
    stale: [],
  });
  expect(report.nextActions).toHaveLength(5);
  expect(await s.call("maintenance", { limit: 1 })).toMatchObject({
    counts: { contradictions: 2 },
    contradictions: [{ id: other.id }],
  });

  for (const { id } of [challenger, copy, other]) await s.call("forget", { ref: id });
  expect((await s.call("maintenance")).nextActions).toEqual([]);
});

test("a cell goes stale by its stability, its reverify date or its expiry", async () => {
  const { s } = await untidy();
  await s.cell({ policy: { expires_at: toIso(START + 20 * DAY) } });
  await s.cell({ policy: { expires_at: toIso(START - DAY) } });

  const reasonsAfter = async (ms) => {
    s.clock.now = START + ms;

    return (await s.call("maintenance")).stale.map(({ reason }) => reason).reverse();
  };

  expect(await reasonsAfter(DAY)).toEqual([]);
  expect(await reasonsAfter(DAY + 1)).toEqual(["ephemeral"]);
  expect(await reasonsAfter(14 * DAY)).toEqual(["ephemeral", "reverify_after"]);
  expect(await reasonsAfter(20 * DAY)).toEqual([
    "ephemeral",
    "reverify_after",
    "volatile",
    "expired",
  ]);
});

test("a copy that bears evidence or stands in a bundle is never offered for merging", async () => {
  const s = await openTestStore();
  const loose = await s.cell({ title: "Approved" });
  const members = [
    await s.cell({ title: "Approved", actor: "bo" }),
    await s.cell({ title: "Approved", actor: "cy" }),
  ];
  await s.call("hyperedge.add", {
    edge: { kind: "bundle", title: "Release", members: members.map(({ id }) => ({ nodeId: id })) },
  });
  await s.cell({ title: "Approved", actor: "di", supports: members[0] });

  expect((await s.call("maintenance")).duplicates).toMatchObject([
    { id: members[0].id, copies: [{ id: loose.id }] },
  ]);
});

test("a thousand passes over a year write nothing after the first, and lower no confidence", async () => {
  const { s, ...cells } = await untidy();
  const confidences = () => Promise.all(Object.values(cells).map((cell) => s.effective(cell)));
  const before = await confidences();

  expect(await derive(s)).toMatchObject([
    { accepted: true, node: { actor: "plugin:maintenance" } },
  ]);

  // It changes whenever another connection commits anything at all.
  const observer = connect(s.db);
  const version = observer.pragma("data_version", { simple: true });

  for (let pass = 0; pass < 1000; pass += 1) {
    s.clock.now += 9 * HOUR;
    expect(await derive(s)).toEqual([]);
  }

  expect(observer.pragma("data_version", { simple: true })).toBe(version);

  await s.cell({ actor: "eve" });
  expect((await derive(s))[0].node.title).toContain("3 stale cells");
  expect(await confidences()).toEqual(before);
});

test("each project has one report, which quotes no cell and follows the findings", async () => {
  const s = await openTestStore();
  const inProject = async (project) => {
    const claim = await s.cell({ title: `Plans of ${project}`, scope: { project }, stated: 0.3 });

    return s.cell({ actor: "bo", contradicts: claim, scope: { project } });
  };
  const [shop] = [await inProject("shop"), await inProject("lab")];

  const filed = (await derive(s)).map(({ node }) => node);
  const report = filed.find(({ scope }) => scope.project === "shop");
  expect(filed.map(({ title }) => title)).toEqual(
    Array(2).fill("Maintenance: 1 open contradiction"),
  );
  expect(JSON.stringify(filed)).not.toContain("Plans");

  const limited = s.recall.asCaller({ actor: "cy", role: "reader", projects: ["shop"] });
  expect(ids((await limited.call("beliefs")).contradictions)).toEqual(shop.evidence.contradicts);

  const withdrawal = await s.call("forget", { ref: shop.id });
  expect(await derive(s)).toMatchObject([{ node: { id: report.id, status: "withdrawn" } }]);

  await s.rollback(withdrawal);
  const [{ node: again }] = await derive(s);
  expect(again).toMatchObject({ status: "active", body: report.body });

  await s.call("forget", { ref: again.id });
  expect(await derive(s)).toEqual([]);
  await expect(s.call("maintenance", { derive: true }, { role: "reader" })).rejects.toMatchObject({
    code: "forbidden",
  });
});

test("calibration bins each actor's cells by stated confidence", async () => {
  const s = await openTestStore();
  const cells = [];
  for (const stated of [0.3, 0.7, 0.75, 0.9, 1]) cells.push(await s.cell({ stated }));
  await s.cell({ actor: "bo", contradicts: cells[4] });

  expect((await s.call("calibration")).actors[0]).toMatchObject({
    actor: "ana",
    resolved: 5,
    brier: 0.331,
    bins: [
      { from: 0.3, to: 0.4, count: 1, stated: 0.3, observed: 1 },
      { from: 0.7, to: 0.8, count: 2, stated: 0.725, observed: 1 },
      { from: 0.9, to: 1, count: 2, stated: 0.95, observed: 0.5 },
    ],
  });
});

describe("repair", () => {
  test("finds nothing wrong after supersessions, rollbacks and a purge", async () => {
    const { s, premise, volatile, challenger } = await untidy();
    await s.cell({ supersedes: premise });
    await s.rollback(challenger);
    await s.call("fact.set", { subject: "user", predicate: "name", value: "Ana" });
    await s.call("purge", { refs: [volatile.id], apply: true });
    await derive(s);

    expect(await s.call("repair")).toMatchObject({ ok: true, drifted: [] });
  });

  test("names the indexes that drifted, and rebuilds them only with --apply", async () => {
    const { s, premise } = await untidy();
    const effective = await s.effective(premise);
    const found = async () => (await s.call("search", { query: "TTL" })).results.length > 0;
    connect(s.db).exec("UPDATE relations SET live = 0; DELETE FROM search_text");

    expect(await s.call("repair")).toMatchObject({
      ok: false,
      drifted: ["relations", "search_text"],
    });
    expect(await found()).toBe(false);

    expect(await s.call("repair", { apply: true })).toMatchObject({
      ok: true,
      compacted: { trimmed: true },
    });
    expect([await found(), await s.effective(premise)]).toEqual([true, effective]);
    expect((await s.call("repair")).ok).toBe(true);
  });

  test("will not rebuild from a journal that was altered", async () => {
    const { s, premise } = await untidy();
    connect(s.db).exec(`UPDATE journal SET data = json_set(data, '$.stated', 0.1) WHERE seq = 1`);

    expect(await s.call("repair", { apply: true })).toMatchObject({
      ok: false,
      applied: false,
      checks: [{ name: "journal", detail: expect.stringContaining(premise.journalId) }],
    });
    expect((await s.call("explain", { ref: premise.id })).stated).toBe(1);
  });
});

test("compact empties the WAL and keeps the history", async () => {
  const { s } = await untidy();
  const stats = await s.stats();
  const { bytesBefore, bytesAfter } = await s.call("compact");

  expect(bytesAfter).toBeLessThan(bytesBefore);
  expect(statSync(`${s.db}-wal`).size).toBe(0);
  expect(await s.stats()).toEqual(stats);
});

test("run-once runs what is due on the scheduler, and operate once the mailbox first", async () => {
  const s = await openTestStore();
  const claim = await s.cell();
  const { id } = await s.program([claim]);
  const payload = { proposal: { content: { title: "No" }, evidence: { contradicts: [claim.id] } } };
  await s.call(
    "acp.send",
    { request: { toAgent: "ana", action: "admit", payload } },
    { actor: "bo" },
  );

  expect(await s.call("daemon.run-once", {}, { role: "writer" })).toMatchObject({
    programsRun: 0,
    maintenance: { derived: [] },
  });
  expect(await s.call("operate.once", {}, { role: "writer" })).toMatchObject({
    steps: [{ summary: "1 completed, 0 failed" }, { summary: "no suites" }],
    programsRun: 1,
    maintenance: { counts: { contradictions: 1 }, derived: [{ accepted: true }] },
  });
  expect((await s.call("program.runs", { program: id })).runs).toMatchObject([
    { trigger: "change", output: { passed: false } },
  ]);
});

test("the daemon is a worker that files a report when the graph changes", async () => {
  const { begin, db } = testCli();
  const s = await openTestStore({ db, clock: Date.now });
  const claim = await s.cell();
  const daemon = begin(["daemon", "run", "--every", "50ms"]);
  const logged = (event) =>
    vi.waitFor(() => expect(daemon.output.stderr).toContain(`"event":"${event}"`), 60_000);

  await logged("ready");
  await s.cell({ actor: "bo", contradicts: claim });
  await logged("maintenance");
  daemon.child.kill("SIGTERM");

  expect(await daemon.done).toMatchObject({ code: 0, json: { driver: "embedded" } });
  expect((await s.call("page", { name: "witnesses" })).cells).toHaveLength(1);
});
