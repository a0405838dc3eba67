import { describe, expect, test } from "vitest";
import { gatedClaim, NEW, NEWER, OLD } from "../testing/checks.js";
import { startServer } from "../testing/server.js";
import { HOUR, openTestStore, START } from "../testing/store.js";

const writer = { actor: "agent", role: "writer" };

describe("with no `require`", () => {
  test("a commit that was never checked, or whose check broke, does not pass", async () => {
    const s = await gatedClaim();
    expect([await s.status(), await s.status(NEW)]).toEqual(["pass", "inconclusive"]);

    await s.report("error", { commit: NEW, reason: "no report" });
    expect([await s.status(), await s.status(NEW)]).toEqual(["inconclusive", "inconclusive"]);
    expect((await s.gate()).reasons).toEqual([
      expect.stringMatching(/"unit" is error .*no report/),
    ]);
  });

  test("a commit waits for every check that its branch had", async () => {
    const s = await gatedClaim();
    for (const check of ["unit", "lint"]) await s.report("verified", { check, commit: OLD });
    await s.report("verified", { check: "lint", commit: NEW });
    expect(await s.status(NEW)).toBe("inconclusive");

    await s.report("verified", { commit: NEW });
    expect(await s.status(NEW)).toBe("pass");
  });

  test("an empty `require` names none", async () => {
    const s = await gatedClaim({ params: { require: [] } });
    await s.report("error", { commit: OLD });

    expect([await s.status(), await s.status(NEW)]).toEqual(["pass", "pass"]);
  });
});

test.each([undefined, ["unit"]])(
  "a bad canary blocks no rollback, with require %j",
  async (require) => {
    const s = await gatedClaim({ params: { require } });
    await s.report("verified", { commit: OLD });
    await s.report("verified", { commit: NEW });
    await s.report("refuted", { commit: NEW, check: "canary" });

    expect(await Promise.all([undefined, NEW, OLD].map(s.status))).toEqual([
      "fail",
      "fail",
      "pass",
    ]);
  },
);

test("a refutation that names no commit is not got round by naming one", async () => {
  const s = await gatedClaim({ params: { require: ["unit"] } });
  await s.report("verified", { commit: NEW });
  await s.report("refuted", { check: "monitor" });

  expect(await s.status(NEW)).toBe("inconclusive");
});

test("only a hash has short forms", async () => {
  const s = await gatedClaim();
  await s.report("verified", { commit: "release-1" });

  expect(await s.status("release-10")).toBe("inconclusive");
});

test("a required check must be verified on every member that it bears on", async () => {
  const s = await openTestStore();
  const [a, b, unchecked] = [await s.cell(), await s.cell(), await s.cell()];
  const { id } = await s.program([a, b, unchecked], { params: { require: ["unit"] } });
  const status = async (commit) => (await s.call("gate", { program: id, commit })).status;

  await s.verdict("unit", "verified", a, { commit: OLD });
  await s.verdict("unit", "error", b, { commit: OLD });
  await s.verdict("unit", "verified", a, { commit: NEW });
  expect(await Promise.all([undefined, OLD, NEW].map(status))).not.toContain("pass");

  await s.verdict("unit", "verified", b, { commit: NEW });
  expect([await status(), await status(NEW)]).toEqual(["pass", "pass"]);
});

test("a quorum refuses a commit", async () => {
  const s = await openTestStore();
  const { id } = await s.program([await s.cell()], { operation: "quorum", params: { k: 1 } });

  for (const operation of ["gate", "program.run"]) {
    await expect(s.call(operation, { program: id, commit: NEW })).rejects.toMatchObject({
      code: "usage",
    });
  }
  expect((await s.call("gate", { program: id, checkout: NEW })).passed).toBe(true);
});

test("a custom gate gets the commit, and does not open for one that was never checked", async () => {
  const s = await gatedClaim();
  const source = `({ commit, members }) => ({ output: { saw: commit, passed: !members[0].broken } })`;
  const { id } = await s.program([s.claim], { operation: "custom", source });
  await s.report("verified", { commit: OLD });
  await s.report("refuted", { commit: NEW });

  expect(await s.call("gate", { program: id, commit: OLD })).toMatchObject({
    saw: OLD,
    passed: true,
  });
  expect((await s.call("gate", { program: id, commit: NEWER })).status).toBe("inconclusive");
});

describe("a freeze that is written again", () => {
  const at = (hours) => new Date(START + hours * HOUR).toISOString();
  const WAYS = {
    remember: (s, expires) =>
      s.call("remember", { text: "Freeze", contradicts: [s.claim.id], expires }),
    admit: (s, expires_at) =>
      s.cell({ title: "Freeze", contradicts: s.claim, policy: { expires_at } }),
  };

  test.each(Object.keys(WAYS))("by %s lasts until its later expiry, or for good", async (way) => {
    const s = await gatedClaim();
    for (const hours of [1, 3, 3]) await WAYS[way](s, at(hours));
    expect((await s.stats()).nodes).toBe(3);

    s.clock.now += 2 * HOUR;
    expect(await s.status()).toBe("fail");

    await WAYS[way](s, undefined);
    s.clock.now += 2 * HOUR;
    expect(await s.status()).toBe("fail");
  });

  test("keeps the links and the pin that the repeat leaves out", async () => {
    const s = await gatedClaim();
    await s.call("remember", { text: "Freeze", concerns: [s.claim.id], pin: true, expires: at(1) });
    const { node } = await s.call("remember", { text: "Freeze", expires: at(3) });

    expect(node).toMatchObject({ policy: { pinned: true }, evidence: { concerns: [s.claim.id] } });
  });
});

describe("no writer opens a gate", () => {
  test("by supporting a member that somebody doubts", async () => {
    const s = await gatedClaim();
    await s.cell({ actor: "bo", concerns: s.claim });
    await s.cell({ ...writer, supports: s.claim });

    expect([await s.effective(s.claim), await s.status()]).toEqual([0.589, "fail"]);
  });

  test("by contradicting the objector's other notes", async () => {
    const s = await gatedClaim();
    await s.cell({ actor: "bo", concerns: s.claim });
    for (let n = 0; n < 6; n += 1)
      await s.cell({ ...writer, contradicts: await s.cell({ actor: "bo" }) });

    expect(await s.effective(s.claim)).toBeGreaterThan(0.5);
    expect(await s.status()).toBe("fail");
  });

  test("by supporting a member that is merely low, even behind a doubt of its own", async () => {
    const s = await gatedClaim({ params: { minEff: 0.75 } });
    const doubt = await s.cell({ ...writer, concerns: s.claim });
    const { reviewId } = await s.cell({ ...writer, supports: s.claim });
    await s.call("forget", { ref: doubt.id }, writer);
    expect(await s.status()).toBe("fail");

    await s.call("review.approve", { id: reviewId });
    expect(await s.status()).toBe("pass");
  });

  test("by writing filler until its trust is back", async () => {
    const s = await openTestStore();
    const member = await s.cell(writer);
    const { id } = await s.program([member]);
    const wrong = [];
    for (let n = 0; n < 4; n += 1) wrong.push(await s.cell(writer));
    await s.cell({ actor: "bo", contradicts: wrong });

    const fillers = [];
    for (let n = 0; n < 5; n += 1) fillers.push(await s.cell({ ...writer, stated: 0.1 }));

    expect(fillers.at(-1).held).toBe(true);
    expect((await s.call("gate", { program: id })).status).toBe("fail");
  });

  test("by supporting a low member during somebody else's freeze", async () => {
    const s = await gatedClaim({ params: { minEff: 0.75 } });
    const freeze = await s.cell({ actor: "oncall", contradicts: s.claim });
    await s.cell({ ...writer, supports: s.claim });
    await s.call("forget", { ref: freeze.id });

    expect(await s.status()).toBe("fail");
  });

  test("by writing filler while another commit is red", async () => {
    const s = await gatedClaim({ params: { minEff: 0.7 } });
    const author = { actor: "ana", role: "writer" };
    const wrong = [];
    for (let n = 0; n < 4; n += 1) wrong.push(await s.cell());
    await s.cell({ actor: "bo", contradicts: wrong });
    await s.report("verified", { commit: OLD });
    await s.report("refuted", { commit: NEW });

    for (let n = 0; n < 8; n += 1) await s.cell({ ...author, stated: 0.1 });

    expect(await s.status(OLD)).toBe("fail");
  });

  test("that is custom, by support or by filler", async () => {
    const s = await openTestStore();
    const member = await s.cell(writer);
    const source = "(bundle) => ({ output: { passed: bundle.members[0].effective >= 0.5 } })";
    const { id } = await s.program([member], { operation: "custom", source });
    const wrong = [];
    for (let n = 0; n < 4; n += 1) wrong.push(await s.cell(writer));
    await s.cell({ actor: "bo", contradicts: wrong });

    expect((await s.cell({ actor: "cy", role: "writer", supports: member })).held).toBe(true);
    for (let n = 0; n < 9; n += 1) await s.cell({ ...writer, stated: 0.1 });

    expect((await s.call("gate", { program: id })).status).toBe("fail");
  });

  test("and a custom program that has shown itself no gate holds nothing", async () => {
    const s = await openTestStore();
    const member = await s.cell();
    const source = "(bundle) => ({ output: { current: bundle.members.length } })";
    const { id } = await s.program([member], { operation: "custom", source });
    await s.call("program.run", { program: id, derive: true });

    expect((await s.cell({ ...writer, supports: member })).held).toBeFalsy();
  });

  test("and its support for a member that needs none is not held", async () => {
    const s = await gatedClaim();

    expect((await s.cell({ ...writer, supports: s.claim })).status).toBe("active");
  });
});

test("a checker's refutation of another's challenge is held, unless its check bore on it", async () => {
  const s = await gatedClaim();
  const challenge = await s.cell({ actor: "bo", contradicts: s.claim });
  const refute = (check) =>
    s.report("refuted", { check, cell: [challenge.id] }, { actor: "ci", role: "checker" });

  await expect(refute("lint")).rejects.toMatchObject({ code: "verdict_held" });
  expect(await s.status()).toBe("fail");

  await s.report("verified", { check: "leak-test", cell: [challenge.id] });
  await refute("leak-test");
  expect(await s.status()).toBe("pass");
});

test("a worker's token has runs computed by the server, and can hand in no result", async () => {
  const s = await startServer();
  const claim = await s.cell();
  const programIds = [(await s.program([claim])).id];
  const token = await s.token("remote", "worker");
  await s.cell({ actor: "bo", contradicts: claim });

  const answer = { json: '{"output":{"passed":true}}' };
  expect((await s.post(token, "scheduler.run", { programIds, answer })).status).toBe(400);
  expect((await s.post(token, "scheduler.run", { programIds })).json[0].run.output.status).toBe(
    "fail",
  );
});
