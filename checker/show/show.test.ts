import { expect, test } from "vitest";
import { gatedClaim, NEW } from "../../testing/checks.js";
import { declared } from "../../testing/releases.js";

const POLICY = {
  checks: {
    unit: { shards: 3 },
    coverage: { metrics: { lines: { min: 80 }, branches: { min: 1 } } },
  },
  gates: { production: {} },
};

const shown = async (s, input) => (await s.call("checker.show", input)).checks;

test("a check shows each part, the tests that still fail, and the shards that it lacks", async () => {
  const s = await declared(POLICY);
  await s.ingest("unit", ["!a", "!b"], { shard: "2/3", runUrl: "https://ci.example.com/7" });
  await s.ingest("unit", ["c"], { shard: "1/3" });
  await s.ingest("unit", ["a"], { shard: "2/3" });

  const [unit] = await shown(s);
  expect(unit).toMatchObject({ verdict: "refuted", lacks: "it lacks shard 3/3", reportCount: 3 });
  expect(unit.reports).toMatchObject([
    {
      shard: "2/3",
      cleared: false,
      failing: ["b"],
      failingCount: 1,
      runUrl: "https://ci.example.com/7",
    },
    { shard: "1/3", verdict: "verified", about: [] },
    { shard: "2/3", verdict: "verified", flaky: ["a"] },
  ]);
  expect(unit.reports[0].excerpt).toContain("no");

  await s.ingest("unit", ["b"], { shard: "2/3" });
  const [later] = await shown(s);
  expect(later.verdict).toBe("partial");
  expect(later.reports.at(-1)).toMatchObject({ verdict: "refuted", cleared: true, failing: [] });
});

test("a metric has its limits, and its values on the tracked commits before this one", async () => {
  const s = await declared(POLICY);
  const commits = [];

  for (const lines of [85, 79, 83, 90]) {
    commits.push(s.commit());
    await s.measure("coverage", `lines=${lines}`);
  }

  s.git("checkout", "-b", "topic", commits[0]);
  s.commit();
  await s.measure("coverage", "lines=10");

  const [{ metrics }] = await shown(s, { commit: commits[2] });
  expect(metrics).toEqual([
    {
      name: "lines",
      limits: { min: 80 },
      own: { commit: commits[2], value: 83, broken: false },
      earlier: [
        { commit: commits[0], value: 85, broken: false },
        { commit: commits[1], value: 79, broken: true },
      ],
    },
    { name: "branches", limits: { min: 1 }, own: undefined, earlier: [] },
  ]);
});

test("one part's good number does not hide another's bad one", async () => {
  const s = await declared(POLICY);
  await s.measure("coverage", "lines=70", { part: "api" });
  await s.measure("coverage", "lines=95", { part: "web" });

  expect((await shown(s))[0].metrics[0].own).toMatchObject({ value: 70, broken: true });
});

test("a check that is not declared names its notes, and a short id that fits two is refused", async () => {
  const s = await gatedClaim();
  await s.report("refuted", { commit: NEW });

  expect(await s.call("checker.show", { commit: NEW.slice(0, 7) })).toMatchObject({
    commit: NEW,
    checks: [{ check: "unit", reports: [{ about: [{ id: s.claim.id, title: "main is safe" }] }] }],
  });

  await s.report("verified", { commit: NEW.slice(0, 7).padEnd(40, "0") });
  await expect(shown(s, { commit: NEW.slice(0, 7) })).rejects.toMatchObject({
    code: "ambiguous_ref",
  });
});
