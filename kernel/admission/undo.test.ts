import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { bytesOnDisk, HOUR, openTestStore, START } from "../../testing/store.js";

describe("rollback", () => {
  test("cancels only the entry named, and can itself be rolled back", async () => {
    const s = await openTestStore();
    const a = await s.cell();
    const b = await s.cell({ supersedes: a });
    const c = await s.cell({ supersedes: b });
    const statuses = () => Promise.all([a, b, c].map(s.status));

    await s.rollback(b);
    expect(await statuses()).toEqual(["superseded", "rolled_back", "active"]);

    const undone = await s.rollback(c);
    expect(await statuses()).toEqual(["active", "rolled_back", "rolled_back"]);

    await s.rollback(undone);
    expect(await statuses()).toEqual(["superseded", "rolled_back", "active"]);
  });

  test("by actor undoes all that they wrote since a time, whatever its kind, and only once", async () => {
    const s = await openTestStore();
    const rogue = { actor: "rogue" };
    const [early, forgotten, cancelled] = [await s.cell(rogue), await s.cell(), await s.cell()];
    s.clock.now += 2 * HOUR;

    const [late, regretted] = [await s.cell(rogue), await s.cell(rogue)];
    await s.rollback(regretted, rogue);
    await s.rollback(cancelled, rogue);
    await s.call("forget", { ref: forgotten.id }, rogue);
    await s.verdict("unit", "refuted", early, {}, rogue);

    expect((await s.call("rollback.apply", { by: "rogue", since: "1h" })).rolledBack).toHaveLength(
      5,
    );
    expect(
      await Promise.all([early, forgotten, cancelled, late, regretted].map((c) => s.effective(c))),
    ).toEqual([0.7, 0.7, 0.7, 0, 0]);
    expect((await s.call("rollback.apply", { by: "rogue", since: "1h" })).rolledBack).toEqual([]);
  });

  test("restores a hyperedge's earlier members, and as-of reads see each version", async () => {
    const s = await openTestStore();
    const [a, b] = [await s.cell(), await s.cell()];
    const members = async (asOf) =>
      (await s.call("hyperedge.show", { ref: "r", asOf })).members.map((m) => m.nodeId);

    await s.call("hyperedge.add", {
      edge: { kind: "bundle", title: "R", name: "r", members: [{ nodeId: a.handle }] },
    });
    s.clock.now += HOUR;
    const update = await s.call("hyperedge.update", {
      ref: "r",
      changes: { members: [{ nodeId: b.id }] },
    });
    s.clock.now += HOUR;
    await s.rollback(update);

    expect([await members("90m"), await members("30m"), await members()]).toEqual([
      [a.id],
      [b.id],
      [a.id],
    ]);
    expect((await s.call("hyperedge.list", { member: b.id })).hyperedges).toEqual([]);
  });

  test("hands an edge's slot back, and never brings back a name that is taken", async () => {
    const s = await openTestStore();
    const members = [{ nodeId: (await s.cell()).id }];
    const add = (title, rest) =>
      s.call("hyperedge.add", { edge: { kind: "calls", title, members, ...rest } });
    const titles = async () =>
      (await s.call("hyperedge.list")).hyperedges.map((edge) => edge.title);

    await add("One", { slot: "file" });
    const two = await add("Two", { slot: "file", name: "main" });
    expect(await titles()).toEqual(["Two"]);

    const undone = await s.rollback(two);
    expect(await titles()).toEqual(["One"]);

    await add("Three", { name: "main" });
    await expect(s.rollback(undone)).rejects.toMatchObject({ code: "name_taken" });
  });
});

test("a cell expires by the clock, and did not exist before it was written", async () => {
  const s = await openTestStore();
  const { node } = await s.call("remember", { text: "Freeze is on", expires: "1h" });
  s.clock.now += HOUR;

  expect([await s.status(node), await s.effective(node), await s.effective(node, "1s")]).toEqual([
    "expired",
    0,
    0.7,
  ]);
  await expect(s.effective(node, new Date(START - 1).toISOString())).rejects.toMatchObject({
    code: "not_found",
  });
});

describe("purge", () => {
  const WORD = "zanzibarquokka";

  test("leaves the text in no byte of the store, keeps the numbers, and the chain verifies", async () => {
    const s = await openTestStore();
    const target = await s.cell();
    const filler = Array.from({ length: 300 }, (_, i) => ({ content: { title: `filler ${i}` } }));

    const held = await s.cell({
      ...{
        title: `Title ${WORD}`,
        body: `${WORD} `.repeat(2000),
        slot: WORD,
        tags: { topics: [WORD] },
      },
      ...{ actor: "bo", contradicts: target, policy: { requires_review: true } },
    });
    const { node } = await s.call("review.approve", { id: held.reviewId, reason: WORD });
    await s.call("admit", { proposal: filler });

    for (const bundle of [[node], [target]]) {
      await s.call("program.run", { program: (await s.program(bundle)).id, derive: true });
    }
    await s.rollback(await s.call("forget", { ref: node.id, reason: `It names ${WORD}` }));

    expect(await s.call("purge", { refs: [node.id] })).toMatchObject({ applied: false });
    expect(bytesOnDisk(s.db)).toContain(WORD);

    expect(await s.call("purge", { refs: [node.id], apply: true })).toMatchObject({
      erasedFromDisk: true,
    });
    expect(bytesOnDisk(s.db)).not.toContain(WORD.slice(3));

    await (await s.context()).transaction(({ rebuild }) => rebuild());
    expect(await s.call("cell.show", { ref: node.id })).toMatchObject({
      status: "purged",
      actor: "bo",
      confidence: { value: 0.7 },
      evidence: { contradicts: [target.id] },
    });
    expect((await s.call("doctor")).ok).toBe(true);
    expect((await s.call("program.runs")).runs.map((run) => run.output.status)).toEqual([
      "fail",
      "pass",
    ]);
    expect((await s.call("search", { query: "filler 7" })).results[0].title).toBe("filler 7");
  });

  test("reaches a write that never left review", async () => {
    const s = await openTestStore();
    const held = await s.cell({ title: `${WORD} one`, policy: { requires_review: true } });
    await s.cell({ title: WORD, policy: { requires_review: true } });
    const sentAgain = await s.cell({ title: WORD });
    await s.call("purge", { refs: [held.reviewId, sentAgain.id], apply: true });

    expect(bytesOnDisk(s.db)).not.toContain(WORD);
    expect((await s.call("review.list")).reviews).toEqual([]);
  });

  test("cannot be undone by a rollback or by sending the cell again", async () => {
    const s = await openTestStore();
    const cell = await s.cell({ title: WORD });
    await s.call("purge", { refs: [cell.id], apply: true });
    const [{ id }] = (await s.call("rollback.list")).rollback;

    await expect(s.call("rollback.apply", { id })).rejects.toMatchObject({ code: "irreversible" });
    expect(
      (await s.call("admit", { proposal: { id: cell.id, content: { title: WORD } } })).accepted,
    ).toBe(false);
  });
});

test.each([
  ["edited text", "UPDATE journal SET content = replace(content, 'note', 'nope') WHERE seq = 2"],
  ["an edited number", "UPDATE journal SET data = replace(data, '0.7', '0.9') WHERE seq = 2"],
  ["another actor", "UPDATE journal SET actor = 'bo' WHERE seq = 2"],
  ["a removed entry", "DELETE FROM journal WHERE seq = 2"],
  ["text erased without a purge", "UPDATE journal SET content = NULL WHERE seq = 2"],
])("doctor finds %s in the journal", async (_, tampering) => {
  const s = await openTestStore();
  for (let count = 0; count < 3; count += 1) await s.cell();
  new Database(s.db).exec(tampering).close();

  const { ok, checks } = await s.call("doctor");

  expect([ok, checks.find((check) => check.name === "journal").status]).toEqual([false, "fail"]);
});
