import { expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";

const suite = {
  name: "cache",
  cases: [
    { name: "by words", kind: "search", query: "cache ttl", expectContains: ["60S"] },
    { name: "in a packet", kind: "compile", task: "cache", expectContains: "60s", maxWords: 80 },
    { name: "by tag", kind: "subgraph", filter: { topics: ["edge"] }, minResults: 1 },
  ],
};

test("a suite is saved, passes, and fails with reasons once the graph changes", async () => {
  const s = await openTestStore();
  const ttl = await s.cell({ title: "Cache TTL is 60s", tags: { topics: ["edge"] } });
  const run = (input) => s.call("eval.run", { derive: true, ...input });

  expect(await run({ suite })).toMatchObject({
    passed: true,
    derived: [{ node: { title: "Eval cache: 3 of 3 cases pass" } }],
  });

  const { journal } = await s.stats();
  expect(await run({ suite })).toMatchObject({ passed: true, derived: [] });
  expect((await s.stats()).journal).toBe(journal);

  await s.call("forget", { ref: ttl.id });
  const { passed, runs } = await run();

  expect(passed).toBe(false);
  expect(runs[0].cases.map(({ reasons }) => reasons)).toEqual([
    ["0 results, fewer than 1", 'no result holds "60S"'],
    ["0 results, fewer than 1", 'no result holds "60s"'],
    ["0 results, fewer than 1"],
  ]);
  expect((await s.call("eval.list")).suites).toMatchObject([{ name: "cache", lastRun: runs[0] }]);
  expect((await s.call("eval.show", { ref: "cache" })).runs.map((r) => r.score)).toEqual([0, 1, 1]);
});

test("nothing passes for want of a check: no suite, no case, an echoed task or an error", async () => {
  const s = await openTestStore();
  await s.cell({ title: "The cache is warm" });
  const run = (...cases) => s.call("eval.run", { suite: { name: "strict", cases } });

  await expect(s.call("eval.run")).rejects.toMatchObject({ code: "not_found" });
  await expect(run()).rejects.toMatchObject({ field: "cases" });
  await expect(run({ name: "a", kind: "search", query: "x", expectContain: [] })).rejects.toThrow(
    "Did you mean `expectContains`",
  );

  const { runs } = await run(
    { name: "echo", kind: "compile", task: "cache eviction", expectContains: ["eviction"] },
    { name: "error", kind: "subgraph", filter: { kind: ["a", "b"] }, minResults: 0 },
    { name: "long", kind: "search", query: "cache", maxWords: 10, minResults: 2 },
  );
  expect(runs[0].cases.map(({ passed }) => passed)).toEqual([false, false, false]);
});

test("a suite covers the project that it was saved in, wherever it is run from", async () => {
  const s = await openTestStore();
  await s.cell({ title: "Cache TTL is 60s", scope: { project: "lab" } });
  const one = { name: "cache", cases: suite.cases.slice(0, 1) };
  await s.call("eval.run", { suite: one }, { project: "shop" });

  expect((await s.call("eval.run", { ref: "cache" }, { project: "lab" })).passed).toBe(false);
  await expect(s.call("eval.run", { suite: one }, { project: "lab" })).rejects.toMatchObject({
    code: "name_taken",
  });
});
