import { describe, expect, test } from "vitest";
import { testCli } from "../../../testing/cli.js";
import { startServer } from "../../../testing/server.js";
import { openTestStore } from "../../../testing/store.js";

const writer = (actor) => ({ actor, role: "writer" });

/** Ana's note, and then Bo's. */
async function setUp(old = {}, recent = {}) {
  const s = await openTestStore();
  const older = await s.cell({ title: "Cache TTL is 60s", ...old });
  const newer = await s.cell({ title: "Cache TTL is 300s", actor: "bo", ...recent });

  return {
    ...s,
    older,
    newer,
    settle: (as, actor = "bo", [id, other] = [newer.id, older.id]) =>
      s.call("settle", { id, other, as }, writer(actor)),
    state: async () => ({
      newer: await s.status(newer),
      older: await s.status(older),
      moved: Math.sign((await s.effective(older)) - 0.7),
      pairs: (await s.call("unsettled")).pairs.length,
    }),
  };
}

test.each([
  ["replaces", "bo", { older: "superseded", moved: expect.any(Number) }],
  ["replaces", "cy", { older: "superseded", moved: expect.any(Number) }],
  ["contradicts", "bo", { moved: -1 }],
  ["contradicts", "cy", { moved: -1 }],
  ["duplicate", "bo", { newer: "withdrawn", moved: 1 }],
  ["duplicate", "cy", { newer: "withdrawn" }],
  ["both", "cy", {}],
])("`%s` by %s settles the pair, until it is rolled back", async (as, actor, effect) => {
  const s = await setUp();
  const before = await s.state();
  expect(before).toEqual({ newer: "active", older: "active", moved: 0, pairs: 1 });

  const { journalId, alsoWritten } = await s.settle(as, actor);
  expect(await s.state()).toEqual({ ...before, ...effect, pairs: 0 });

  for (const id of [journalId, ...alsoWritten]) await s.rollback({ journalId: id });
  expect(await s.state()).toEqual(before);
});

test("a third person contradicts in their own name, and the newer note still comes first", async () => {
  const s = await setUp();
  await s.settle("contradicts", "cy");
  const { results } = await s.call("search", { query: "60s" });

  expect(results.slice(-2)).toMatchObject([
    { id: s.newer.id },
    { id: s.older.id, challengedBy: ["cy"] },
  ]);
});

test("a note that takes the other side is not handed the contradiction", async () => {
  const s = await openTestStore();
  const claim = await s.cell({ title: "The cache is safe", actor: "cy" });
  const older = await s.cell({ title: "The cache leaks", contradicts: claim });
  const { id } = await s.cell({ title: "The cache no longer leaks", supports: claim });

  await s.call("settle", { id, other: older.id, as: "replaces" }, writer("ana"));
  expect(await s.effective(claim)).toBeGreaterThan(0.7);
});

test("a note replaces an older one that was admitted after it", async () => {
  const s = await setUp({}, { provenance: { created_at: "2020-01-01T00:00:00Z" } });
  const [{ newer, older }] = (await s.call("unsettled")).pairs;
  expect(older.id).toBe(s.newer.id);

  await s.settle("replaces", "bo", [newer.id, older.id]);
  expect([await s.status(newer), await s.status(older)]).toEqual(["active", "superseded"]);
});

test("one's own duplicate is no support, and saying `both` again writes nothing", async () => {
  const s = await setUp({ actor: "bo" });
  expect((await s.settle("both")).journalId).toBe((await s.settle("both")).journalId);

  await s.settle("duplicate");
  expect(await s.effective(s.older)).toBe(0.7);
});

test("what a settlement says is no search result", async () => {
  const s = await setUp();
  await s.settle("duplicate");
  const found = async (more) => (await s.call("search", { query: "confirms", ...more })).results;

  expect(await found()).toEqual([]);
  expect(await found({ kind: "settlement" })).toHaveLength(1);
});

test("two who each call the other's note the duplicate leave one standing", async () => {
  const s = await setUp();
  const results = await Promise.allSettled([
    s.settle("duplicate"),
    s.settle("duplicate", "ana", [s.older.id, s.newer.id]),
  ]);

  expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(["conflict"]);
});

test("it refuses one note twice, the wrong order, a reader, and ending a global note for one project", async () => {
  const s = await setUp({ scope: { project: "global" } }, { scope: { project: "api" } });
  const [id, other] = [s.newer.id, s.older.id];
  const refused = (call, code) => expect(call).rejects.toMatchObject({ code });

  await refused(s.settle("both", "bo", [id, id]), "invalid_input");
  await refused(s.settle("replaces", "bo", [other, id]), "invalid_input");
  await refused(s.settle("replaces"), "invalid_input");
  await refused(s.call("settle", { id, other, as: "both" }, { role: "reader" }), "forbidden");
  expect((await s.state()).pairs).toBe(1);
});

describe("a shut gate stays shut", () => {
  async function frozen() {
    const s = await openTestStore();
    const claim = await s.cell({ title: "Safe to ship", actor: "lead" });
    const { id: program } = await s.program([claim], { params: { require: [] } });
    const status = async () => (await s.call("gate", { program })).status;
    expect(await status()).toBe("pass");

    const first = await s.cell({ title: "Deploys wait for QA", actor: "bo" });
    const freeze = await s.cell({ title: "Deploys are frozen", contradicts: claim, stated: 0.9 });
    expect(await status()).toBe("fail");

    return {
      ...s,
      claim,
      first,
      freeze,
      status,
      settle: (as, actor, { id }, other) =>
        s.call("settle", { id, other: other.id, as }, writer(actor)),
    };
  }

  test.each(["replaces", "duplicate"])(
    "ending another's objection as `%s` is held, and an approval keeps what it contradicts",
    async (as) => {
      const s = await frozen();
      const own = await s.cell({ title: "Deploys are frozen for QA", actor: "bo" });
      const settle = () =>
        as === "replaces" ? s.settle(as, "bo", own, s.freeze) : s.settle(as, "bo", s.freeze, own);
      const state = async () => ({
        gate: await s.status(),
        freeze: (await s.call("cell.show", { ref: s.freeze.id })).status,
        challengers: (await s.call("search", { query: "safe to ship" })).results.find(
          ({ id }) => id === s.claim.id,
        ).challengedBy,
      });
      const before = { gate: "fail", freeze: "active", challengers: ["ana"] };

      const { reviewId } = await settle();
      expect(await settle()).toMatchObject({ held: true, reviewId });
      expect((await s.call("review.list")).reviews).toHaveLength(1);
      expect(await state()).toEqual(before);

      const approval = await s.call("review.approve", { id: reviewId });
      expect(await state()).toEqual({ gate: "fail", freeze: "superseded", challengers: ["bo"] });

      // The objection is still Ana's, so Bo cannot now drop it on his own.
      expect(
        await s.call("rollback.apply", { id: approval.journalId }, writer("bo")),
      ).toMatchObject({ held: true });
      expect(await s.status()).toBe("fail");
    },
  );

  test("contradicting an objection does not lift it", async () => {
    const s = await frozen();
    const thaw = await s.cell({ title: "Deploys are not frozen", actor: "bo" });

    await s.settle("contradicts", "bo", thaw, s.freeze);
    await s.settle("contradicts", "cy", thaw, s.freeze);
    expect(await s.status()).toBe("fail");
  });

  test("replacing another's member of a gate waits for a review, which settles the pair", async () => {
    const s = await setUp();
    await s.program([s.older]);
    const { held, reviewId } = await s.settle("replaces");

    expect(held).toBe(true);
    expect(await s.state()).toMatchObject({ older: "active", pairs: 1 });

    await s.call("review.approve", { id: reviewId });
    expect(await s.state()).toMatchObject({ older: "superseded", pairs: 0 });
  });

  test("an objection stays, in the caller's name, where the note that stays is another's", async () => {
    const s = await frozen();

    expect((await s.settle("duplicate", "ana", s.freeze, s.first)).alsoWritten).toHaveLength(2);
    expect(await s.status()).toBe("fail");
  });

  test("one's own objection passes to one's own note", async () => {
    const s = await frozen();
    const longer = await s.cell({ title: "Deploys are frozen until May", stated: 0.9 });
    expect((await s.settle("replaces", "ana", longer, s.freeze)).alsoWritten).toHaveLength(1);
    expect(await s.status()).toBe("fail");
  });

  test("a duplicate's support lifts no claim over the limit", async () => {
    const s = await openTestStore();
    const claim = await s.cell({ title: "Safe to ship", stated: 0.55 });
    const { id: program } = await s.program([claim], { params: { require: [], minEff: 0.56 } });
    const { id } = await s.cell({ title: "It is safe to ship", actor: "bo" });

    await s.call("settle", { id, other: claim.id, as: "duplicate" }, writer("bo"));
    expect((await s.call("review.list")).reviews).toHaveLength(1);
    expect((await s.call("gate", { program })).status).toBe("fail");
  });
});

test("the command that a reply prints settles the pair", async () => {
  const { recall } = testCli();
  await recall(["remember", "Cache TTL is 60s"]);
  const { stdout } = await recall(["remember", "Cache TTL is 300s", "--format", "text"]);
  expect(stdout).toMatch(/related: \w{8} Cache TTL is 60s/);

  const command = /recall (settle .* --as replaces)\|/.exec(stdout)[1].split(" ");
  expect((await recall([...command, "--format", "text"])).stdout).toMatch(/^Settled: \w+ replaces/);
});

test("a token for one project settles there over HTTP, and nowhere else", async () => {
  const s = await startServer();
  const token = await s.token("bo", "writer", { project: ["api"] });
  const hidden = await s.cell({ title: "Cache TTL is 10s", scope: { project: "web" } });
  await s.cell({ title: "Cache TTL is 20s", scope: { project: "web" } });
  await s.post(token, "remember", { text: "Cache TTL is 60s" });
  const { node, related } = (await s.post(token, "remember", { text: "Cache TTL is 300s" })).json;
  const settle = ({ id }) => s.post(token, "settle", { id: node.id, other: id, as: "replaces" });

  expect(related).toMatchObject([{ title: "Cache TTL is 60s" }]);
  expect((await s.post(token, "unsettled")).json.pairs).toHaveLength(1);
  expect((await settle(hidden)).status).toBe(404);
  expect((await settle(related[0])).status).toBe(200);
  expect(await s.status(related[0])).toBe("superseded");
});
