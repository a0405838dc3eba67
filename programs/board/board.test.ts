import { expect, test } from "vitest";
import { declared } from "../../testing/releases.js";
import { HOUR, openTestStore, START } from "../../testing/store.js";

const tiles = async (s, input) => (await s.call("program.board", input)).programs;
const derive = (s, program) => s.call("program.run", { program: program.id, derive: true });

test("the board judges now, closed gates first, and uses up no alarm", async () => {
  const s = await openTestStore();
  const expires_at = new Date(START + HOUR).toISOString();
  const lasting = await s.cell();
  const brief = await s.cell({ title: "The certificate is valid", policy: { expires_at } });
  await s.program([lasting], { name: "a" });
  const gate = await s.program([lasting, brief], { name: "b" });
  await derive(s, gate);

  expect((await tiles(s)).map(({ label, status }) => `${label} ${status}`)).toEqual([
    "a pass",
    "b pass",
  ]);

  s.clock.now += 2 * HOUR;
  const [first] = await tiles(s);
  const { status, reasons, current } = await s.call("gate", { program: "b" });

  expect(first).toMatchObject({ label: "b", status, reasons, value: current, memberCount: 2 });
  expect(first.reasons[0]).toMatch(/certificate is valid" is expired/);
  expect(first.members[0]).toMatchObject({ id: brief.id, broken: true, effective: 0 });
  expect((await derive(s, gate)).run.output.tripped).toBe(true);
});

test("the series marks each trip once, and leaves out runs for one commit", async () => {
  const s = await openTestStore();
  const claim = await s.cell();
  const gate = await s.program([claim]);

  await derive(s, gate);
  await s.verdict("unit", "refuted", claim);
  await s.call("program.run", { program: gate.id });
  await s.call("program.run", { program: gate.id, commit: "9fceb02" });
  await derive(s, gate);

  expect((await tiles(s))[0].series).toMatchObject([
    { status: "pass", value: 0.85, tripped: false },
    { status: "fail", value: 0.596, tripped: false },
    { status: "fail", value: 0.596, tripped: true },
  ]);
  expect((await tiles(s, { runs: 1 }))[0].series).toMatchObject([{ tripped: true }]);
});

test("a watch stands tripped from its fall until it recovers", async () => {
  const s = await openTestStore();
  const claim = await s.cell();
  const watch = await s.program([claim], { operation: "watch" });
  const statusAfterRun = async () => {
    await derive(s, watch);

    return (await tiles(s))[0].status;
  };

  expect(await statusAfterRun()).toBe("watching");

  const doubt = await s.cell({ actor: "bo", contradicts: claim });
  expect([await statusAfterRun(), await statusAfterRun()]).toEqual(["tripped", "tripped"]);

  await s.rollback(doubt);
  expect(await statusAfterRun()).toBe("watching");
});

test("a program that is broken or disabled never shows as open, and hides no other", async () => {
  const s = await openTestStore();
  const claim = await s.cell();
  const source = "() => { throw new Error('out of order') }";
  const broken = await s.program([claim], { operation: "custom", source });
  await s.call("program.disable", { program: (await s.program([claim])).id });
  await s.program([claim]);

  expect(await tiles(s)).toMatchObject([
    { status: "error", reasons: [expect.stringContaining("out of order")] },
    { status: "pass" },
    { status: "disabled" },
  ]);

  await derive(s, broken);

  expect((await tiles(s))[0]).toMatchObject({
    reasons: [expect.stringMatching(/failed 1 run in a row.*out of order/)],
    series: [{ status: "error" }],
  });
});

test("a caller limited to a project sees its gates truly, and no text from beyond", async () => {
  const s = await openTestStore();
  const ours = await s.cell({ scope: { project: "shop" } });
  const scope = { project: "bank" };
  const theirs = await s.cell({ title: "hidden words", actor: "bo", scope, contradicts: ours });
  await derive(s, await s.program([ours], { name: "ours" }));
  await s.program([theirs], { name: "hidden-gate" });

  const source = `(bundle, _, state) =>
    ({ output: { passed: false, reasons: [state] }, state: bundle.members[0].challengers[0].title })`;
  await derive(s, await s.program([ours], { name: "parrot", operation: "custom", source }));

  const limited = s.recall.asCaller({ actor: "cy", role: "reader", projects: ["shop"] });
  const board = await limited.call("program.board");

  expect(board.programs).toMatchObject([
    { label: "ours", status: "fail", series: [{}] },
    { label: "parrot", status: "fail" },
  ]);
  expect(JSON.stringify(board)).not.toMatch(/hidden words|hidden-gate|bank/);
  expect((await tiles(s))[1].reasons).toEqual(["hidden words"]);
  expect(board.warnings).toEqual([]);
  expect((await s.call("program.board")).warnings[0].code).toBe("no_worker");
});

test("a tile names its commit, every failing check and an override", async () => {
  const checks = { unit: {}, lint: {}, scan: {}, docs: {} };
  const s = await declared({ checks, gates: { staging: {}, production: { after: ["staging"] } } });
  for (const check of ["unit", "lint", "scan"]) await s.ingest(check, ["!a"]);
  await s.call("release.override", { gate: "production", reason: "Hotfix" });

  const failing = ["unit", "lint", "scan"].map((check) => ({ check, commit: s.head }));
  const shown = { status: "fail", commits: [s.head], failing };

  expect(await tiles(s)).toMatchObject([
    { label: "production", ...shown, override: { by: "ana", reason: "Hotfix" } },
    { label: "staging", ...shown, override: undefined },
  ]);

  s.clock.now += 2 * HOUR;
  expect((await tiles(s))[0].override).toBeUndefined();
});

test("a later stage's tile says when the branch has moved past its commit", async () => {
  const gates = {
    staging: { require: ["unit"] },
    production: { after: ["staging"], require: ["canary"] },
  };
  const s = await declared({ checks: { unit: {}, canary: {} }, gates });
  for (const check of ["unit", "canary"]) await s.ingest(check);
  await s.record("staging");
  expect((await tiles(s)).map(({ newer }) => newer)).toEqual([undefined, undefined]);

  const next = s.commit();
  await s.ingest("unit", ["!a"]);

  expect(await tiles(s)).toMatchObject([
    { label: "staging", status: "fail", commits: [next], newer: undefined },
    { label: "production", status: "pass", commits: [s.head], newer: next, failing: [] },
  ]);
});
