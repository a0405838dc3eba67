import { describe, expect, test, vi } from "vitest";
import { openTestStore } from "../testing/store.js";
import { writePath } from "./write-path.js";

const writer = { actor: "agent", role: "writer" };

const edge = (kind, nodeId) => ({ kind, title: "unit", members: [{ nodeId }] });

/** A gate that the writer built, closed by bo's challenge and by a check. */
async function closedGate() {
  const s = await openTestStore();
  const [claim, spare] = [await s.cell(writer), await s.cell(writer)];
  const bundle = await s.call(
    "hyperedge.add",
    { edge: { ...edge("bundle", claim.id), slot: "release" } },
    writer,
  );
  const program = await s.call(
    "program.add",
    { edge: bundle.id, spec: { operation: "gate", name: "deploy" } },
    writer,
  );
  const challenge = await s.cell({ actor: "bo", contradicts: claim });
  const verdict = await s.verdict("unit", "refuted", claim);
  const reasons = async () =>
    (await s.call("explain", { ref: claim.id })).challengers.map((voice) => voice.id);

  return { s, claim, spare, bundle, program, challenge, verdict, reasons };
}

async function expectStillClosed({ s, verdict, challenge, reasons }) {
  expect(await reasons()).toEqual([verdict.id, challenge.id]);
  expect((await s.call("gate", { program: "deploy" })).status).toBe("fail");
}

describe("a writer cannot reopen a closed gate", () => {
  const supersede = (ids, operation) => ({
    content: { title: "Fine" },
    intent: { operation },
    evidence: ids,
  });

  test.each([
    ["forgetting the challenge", (g) => ["forget", { ref: g.challenge.id }]],
    [
      "superseding it",
      (g) => [
        "admit",
        { proposal: supersede({ supersedes: [g.challenge.id], supports: [g.claim.id] }) },
      ],
    ],
    [
      "updating it",
      (g) => ["admit", { proposal: supersede({ contradicts: [g.challenge.id] }, "update") }],
    ],
    [
      "archiving it",
      (g) => ["admit", { proposal: supersede({ supersedes: [g.challenge.id] }, "archive") }],
    ],
  ])("by %s, which is held", async (_, attempt) => {
    const gate = await closedGate();

    expect(await gate.s.call(...attempt(gate), writer)).toMatchObject({
      accepted: false,
      held: true,
    });
    await expectStillClosed(gate);
  });

  test.each([
    ["forging a verdict", (g) => ["hyperedge.add", { edge: edge("checker-supports", g.claim.id) }]],
    [
      "forging one in capitals",
      (g) => ["hyperedge.add", { edge: edge(" My-SUPPORTS ", g.claim.id) }],
    ],
    [
      "refuting the challenge",
      (g) => ["hyperedge.add", { edge: edge("test-contradicts", g.challenge.id) }],
    ],
    [
      "changing a verdict's kind",
      (g) => ["hyperedge.update", { ref: g.verdict.id, changes: { kind: "note" } }],
    ],
    ["withdrawing a verdict", (g) => ["hyperedge.withdraw", { ref: g.verdict.id }]],
    ["rolling back a verdict", (g) => ["rollback.apply", { id: g.verdict.journalId }]],
    ["rolling back the challenge", (g) => ["rollback.apply", { id: g.challenge.journalId }]],
    ["rolling back its author", () => ["rollback.apply", { by: "bo", since: "1h" }]],
    ["purging the challenge", (g) => ["purge", { refs: [g.challenge.id], apply: true }]],
    [
      "editing the bundle",
      (g) => ["hyperedge.update", { ref: g.bundle.id, changes: edge("bundle", g.spare.id) }],
    ],
    [
      "taking the bundle's slot",
      (g) => ["hyperedge.add", { edge: { ...edge("bundle", g.spare.id), slot: "release" } }],
    ],
    ["withdrawing the bundle", (g) => ["hyperedge.withdraw", { ref: g.bundle.id }]],
    ["rolling back its own bundle", (g) => ["rollback.apply", { id: g.bundle.journalId }]],
    ["rolling back its own program", (g) => ["rollback.apply", { id: g.program.journalId }]],
    ["disabling the program", () => ["program.disable", { program: "deploy" }]],
    [
      "changing its spec",
      () => ["program.update", { program: "deploy", spec: { operation: "score" } }],
    ],
  ])("by %s, which is forbidden", async (_, attempt) => {
    const gate = await closedGate();

    await expect(gate.s.call(...attempt(gate), writer)).rejects.toMatchObject({
      code: "forbidden",
    });
    await expectStillClosed(gate);
  });

  test("by turning an edge of its own into a verdict, or sending the bundle's id again", async () => {
    const gate = await closedGate();
    const { s, claim, spare, bundle } = gate;
    const own = await s.call("hyperedge.add", { edge: edge("note", claim.id) }, writer);

    await expect(
      s.call("hyperedge.update", { ref: own.id, changes: { kind: "checker-supports" } }, writer),
    ).rejects.toMatchObject({ code: "forbidden" });
    await expect(
      s.call("hyperedge.add", { edge: { ...edge("bundle", spare.id), id: bundle.id } }, writer),
    ).rejects.toMatchObject({ code: "id_conflict" });
    await expectStillClosed(gate);
  });

  test("by ending the challenge while it happens to be inactive", async () => {
    const { s, challenge } = await closedGate();
    await s.call("forget", { ref: challenge.id });

    expect((await s.call("forget", { ref: challenge.id }, writer)).held).toBe(true);
    expect((await s.cell({ ...writer, supersedes: challenge })).held).toBe(true);
  });

  test("by withdrawing its approved rewording of the challenge", async () => {
    const { s, challenge } = await closedGate();
    const { reviewId } = await s.cell({ ...writer, supersedes: challenge });
    const { node } = await s.call("review.approve", { id: reviewId });

    expect((await s.call("forget", { ref: node.id }, writer)).held).toBe(true);
  });

  test.each([
    ["withdrew", (s, cell, identity) => s.call("forget", { ref: cell.id }, identity)],
    ["rolled back", (s, cell, identity) => s.rollback(cell, identity)],
  ])("by reviving a member that it and then an admin %s", async (_, end) => {
    const s = await openTestStore();
    const member = await s.cell(writer);
    const { id } = await s.program([member]);
    const own = await end(s, member, writer);
    await end(s, member, {});
    await s.rollback(own, writer);

    expect((await s.call("gate", { program: id })).status).toBe("fail");
  });

  test("by taking the id of a held challenge, or the name of a program that is gone", async () => {
    const { s, claim, program, bundle } = await closedGate();
    const { reviewId } = await s.cell({
      actor: "cy",
      contradicts: claim,
      policy: { requires_review: true },
    });
    const { targetId } = await s.call("review.show", { id: reviewId }, writer);
    const proposal = { id: targetId, content: { title: "Mine" } };
    await s.rollback(program);

    expect((await s.call("admit", { proposal }, writer)).issues[0].code).toBe("id_conflict");
    expect((await s.call("review.approve", { id: reviewId })).accepted).toBe(true);
    await expect(
      s.call("program.add", { edge: bundle.id, spec: program.spec }, writer),
    ).rejects.toMatchObject({ code: "forbidden" });
  });

  test("by redoing a withdrawal that it made before there was a gate", async () => {
    const s = await openTestStore();
    const claim = await s.cell();
    const challenge = await s.cell({ actor: "bo", contradicts: claim });
    const undone = await s.rollback(await s.call("forget", { ref: challenge.id }, writer), writer);
    const { id } = await s.program([claim]);

    expect(await s.rollback(undone, writer)).toMatchObject({ held: true, rolledBack: [] });
    expect((await s.call("gate", { program: id })).status).toBe("fail");
  });
});

test("the challenge ends when its author withdraws it, or a reviewer lets a writer do so", async () => {
  for (const identity of [{ actor: "bo", role: "writer" }, writer]) {
    const { s, challenge, verdict, claim } = await closedGate();
    await s.verdict(verdict.title, "verified", claim, {}, { actor: "ci", role: "checker" });

    const { reviewId } = await s.call(
      "forget",
      { ref: challenge.id, reason: "False alarm" },
      identity,
    );
    expect(reviewId !== undefined).toBe(identity === writer);
    if (reviewId) await s.call("review.approve", { id: reviewId });

    expect((await s.call("gate", { program: "deploy" })).status).toBe("pass");
  }
});

test("a writer's withdrawal of another's member is held, but not of a cell that no program reads", async () => {
  const s = await openTestStore();
  const [member, loose] = [await s.cell(), await s.cell()];
  await s.program([member]);

  expect((await s.call("forget", { ref: member.id }, writer)).held).toBe(true);
  expect((await s.call("forget", { ref: loose.id }, writer)).accepted).toBe(true);
});

describe("no program stands on a verdict's hyperedge", () => {
  const spec = { operation: "gate", name: "deploy" };
  const refusal = { code: "invalid_input", message: "A program cannot stand on a verdict." };

  test("not even an admin sets one there", async () => {
    const s = await openTestStore();
    const verdict = await s.verdict("unit", "verified", await s.cell());

    await expect(s.call("program.add", { edge: verdict.id, spec })).rejects.toMatchObject(refusal);
    expect((await s.stats()).programs).toBe(0);
  });

  test("nor makes a verdict of the bundle under one", async () => {
    const s = await openTestStore();
    const claim = await s.cell();
    const { hyperedgeId: ref } = await s.program([claim], spec);
    const changes = {
      kind: "checker-supports",
      metadata: { verdict: "verified" },
      members: [{ nodeId: claim.id, role: "target" }],
    };

    await expect(s.call("hyperedge.update", { ref, changes })).rejects.toMatchObject(refusal);
  });

  test("and a gate that was set there before gives no answer", async () => {
    const s = await openTestStore();
    const verdict = await s.verdict("unit", "verified", await s.cell());

    const unguarded = vi.spyOn(writePath, "guard").mockReturnValue(undefined);
    const earlier = await openTestStore({ db: s.db });
    await earlier.call("program.add", { edge: verdict.id, spec });
    unguarded.mockRestore();

    await expect(s.call("gate", { program: "deploy" })).rejects.toMatchObject({
      code: "usage",
      message: "deploy stands on a verdict's hyperedge, which nothing guards.",
    });
  });
});
