import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { definePlugin } from "../plugins/sdk/index.js";
import { HOUR, openTestStore, START, temporaryFolder } from "../testing/store.js";

async function setUp(options) {
  const store = await openTestStore(options);
  const claim = await store.cell({ title: "The cache holds for a minute" });

  return {
    ...store,
    claim,
    ledger: async (query) => (await store.call("checker.ledger", query)).ledger,
    report: (verdict, input, identity) =>
      store.call(
        "checker.report",
        { check: "unit", verdict, cell: [claim.id], ...input },
        identity,
      ),
  };
}

const judging = (run) =>
  definePlugin({
    name: "judge",
    version: "1",
    apiVersion: 1,
    writePath: () => ({ hooks: [{ name: "judge", phase: "validate", types: ["edge"], run }] }),
  });

test("verdicts move confidence, and show in explain and in packets", async () => {
  const { report, effective, claim, call } = await setUp();

  await report("refuted");
  expect(await effective(claim)).toBe(0.191);
  expect((await call("explain", { ref: claim.id })).challengers).toMatchObject([{ check: "unit" }]);
  expect(JSON.stringify(await call("compile", { task: "cache" }))).toContain("refuted by:unit");

  await report("error");
  expect(await effective(claim)).toBe(0.191);

  await report("verified");
  expect(await effective(claim)).toBe(0.827);

  await report("partial");
  expect(await effective(claim)).toBe(0.7);
});

test("rollback, as-of and a rebuild cover the ledger, with and without cells", async () => {
  const { report, ledger, rollback, clock, context, effective, claim } = await setUp();
  const details = { commit: "abc1234def", branch: "main", durationMs: 12, excerpt: "no" };

  const bare = await report("verified", { cell: [] });
  const red = await report("refuted", details, { actor: "ci" });
  expect(await ledger({ commit: "abc1234" })).toMatchObject([{ ...details, actor: "ci" }]);
  expect(await ledger({ commit: "abc1234fff" })).toEqual([]);
  expect(await ledger({ cell: claim.id })).toMatchObject([{ id: red.id }]);

  const before = await ledger();
  await (await context()).transaction(({ rebuild }) => rebuild());
  expect(await ledger()).toEqual(before);

  clock.now += HOUR;
  for (const posted of [bare, red]) await rollback(posted);

  expect(await ledger()).toEqual([]);
  expect(await effective(claim)).toBe(0.7);
  expect(await ledger({ asOf: new Date(START).toISOString() })).toEqual(before);
});

test("a verdict edge that was added directly is in the ledger too", async () => {
  const { verdict, claim, ledger } = await setUp();
  await verdict("lint", "refuted", claim, { tests: "all of them" });

  expect(await ledger()).toMatchObject([{ check: "lint", cells: [{ id: claim.id }] }]);
});

test("posting or undoing a verdict needs the verdict permission", async () => {
  const { report, rollback, ledger } = await setUp();
  const forbidden = { code: "forbidden" };

  await expect(report("verified", {}, { role: "writer" })).rejects.toMatchObject(forbidden);

  const bare = await report("refuted", { cell: [] }, { role: "checker" });
  await expect(rollback(bare, { role: "writer" })).rejects.toMatchObject(forbidden);
  expect(await ledger()).toHaveLength(1);
});

test("only the operations that touch no file are offered to remote callers", async () => {
  const { recall } = await setUp();
  const offered = recall.operations.filter(({ plugin, local }) => plugin === "checker" && !local);

  expect(offered.map(({ name }) => name).sort()).toEqual([
    "checker.carry",
    "checker.failures",
    "checker.flaky",
    "checker.ledger",
    "checker.post",
    "checker.report",
    "checker.retire",
    "checker.rules",
    "checker.show",
    "checker.standing",
  ]);
});

test("an unknown cell, or a hook's refusal, records nothing", async () => {
  const plugins = [judging(() => ({ decision: "deny", message: "Frozen." }))];
  const { report, ledger } = await setUp({ plugins });

  await expect(report("refuted", { cell: ["ffffff"] })).rejects.toMatchObject({ field: "cell" });
  await expect(report("refuted")).rejects.toThrow("Frozen.");
  expect(await ledger()).toEqual([]);
});

test("a held verdict is not reported as recorded, and counts once approved", async () => {
  const plugins = [judging(() => ({ decision: "hold", message: "Look first." }))];
  const { report, ledger, call } = await setUp({ plugins });

  await expect(report("refuted")).rejects.toMatchObject({ code: "verdict_held" });
  expect(await ledger()).toEqual([]);

  const { reviews } = await call("review.list");
  await call("review.approve", { id: reviews[0].id });
  expect(await ledger()).toHaveLength(1);
});

test("a later verdict on a commit stands, whatever time came with the earlier one", async () => {
  const { report, effective, claim, clock } = await setUp();

  await report("verified", { commit: "abc1234" });
  clock.now += HOUR;
  await report("refuted", { commit: "abc1234", committedAt: "2026-03-01T00:00:00Z" });

  expect(await effective(claim)).toBe(0.191);
});

test("a log is cut to its end, even where the cut would look like a credential", async () => {
  const { report } = await setUp();
  const { excerpt } = await report("refuted", { excerpt: `${"noise\n".repeat(1e5)}\u001b[1mend` });

  expect(excerpt).toMatch(/^….*noise\nend$/s);
  expect(excerpt).toHaveLength(4000);

  for (const reason of [`${"x".repeat(487)} password=null`, `Bearer\n${"a1B2".repeat(8)}`]) {
    expect((await report("refuted", { reason })).verdict).toBe("refuted");
  }
});

test("each cell gets the verdict of the tests that bear on it", async () => {
  const { call, cell, claim, effective, ledger } = await setUp();
  const [cart, login, mail] = [await cell(), await cell(), await cell()];
  const dir = temporaryFolder();

  const tests = Object.entries({ cart, login, mail }).map(([name, { id }]) => ({
    match: `${name} *`,
    cells: [id],
  }));
  const checks = { unit: { reports: ["*.tap"], cells: [claim.id], tests } };
  writeFileSync(join(dir, "recall.checks.json"), JSON.stringify({ checks }));

  writeFileSync(join(dir, "a.tap"), "1..2\nok 1 - cart adds\nnot ok 2 - login works\n");
  await call("checker.ingest", { check: "unit", dir });

  expect(await Promise.all([claim, cart, login, mail].map(({ id }) => effective({ id })))).toEqual([
    0.191, 0.827, 0.191, 0.7,
  ]);
  expect(await ledger()).toMatchObject([{ verdict: "refuted", otherJournalIds: { length: 2 } }]);

  writeFileSync(join(dir, "a.tap"), "1..2\nok 1 - cart adds\nok 2 - login works\n");
  expect(await call("checker.ingest", { check: "unit", dir })).toMatchObject({
    verdict: "partial",
    reason: "no test that ran matches mail *",
  });
});

test("a declaration may have comments, and its faults are named", async () => {
  const { call } = await setUp();
  const dir = temporaryFolder();

  function ingest(text) {
    writeFileSync(join(dir, "recall.checks.json"), text);

    return call("checker.ingest", { check: "unit", files: ["none"], dir });
  }

  await expect(ingest('\ufeff// Ours\r\n{"checks": {"unit": {},},}')).resolves.toBeDefined();

  for (const [text, message] of [
    ['{"checks": {"unit": {},\n"unit": {}}}', "`unit` is repeated at line 2"],
    ['{"checks": {"unit": {"cell": []}}}', "Did you mean `cells`?"],
    ['{"checks": {"unit": {"timeout": 30}}}', "with its unit"],
    ['{"checks": {"unit": {"timeout": "30"}}}', "with its unit"],
    ['{"checks": {"unit": {"command": "x", "required": ["a"]}}}', "needs `reports`"],
    ['{"checks": {"unit": {"cells": ["ffffff"]}}}', "No cell matches"],
    ['{"checks": {"units": {}}}', "Did you mean `units`?"],
    ['{"checks": ', "not valid JSON"],
  ]) {
    await expect(ingest(text)).rejects.toThrow(message);
  }
});
