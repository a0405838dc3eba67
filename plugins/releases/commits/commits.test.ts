import { describe, expect, test } from "vitest";
import { gatedClaim, NEW, OLD } from "../../../testing/checks.js";
import { declared } from "../../../testing/releases.js";
import { HOUR } from "../../../testing/store.js";

const POLICY = {
  checks: { unit: {}, lint: {} },
  gates: {
    staging: {},
    production: {
      after: ["staging"],
      approvals: { count: 1, from: ["ben"] },
      override: { by: ["oncall"] },
    },
  },
};

const listed = async (s, input) =>
  (await s.call("release.commits", { gate: "staging", ...input })).commits.map((row) => row.commit);

describe("a gate's commits", () => {
  test("each have the gate's own answer, the latest first, whenever their reports came", async () => {
    const s = await declared(POLICY);
    const [first, second, third] = [s.head, s.commit(), s.commit()];

    await s.ingest("unit", ["a"], { commit: third });
    await s.ingest("lint", ["!b"], { commit: second });
    for (const check of ["unit", "lint"]) await s.ingest(check, ["a"], { commit: first });

    const { commits, more } = await s.call("release.commits", { gate: "staging" });
    expect(commits.map(({ commit, branch, status }) => [commit, branch, status])).toEqual([
      [third, "main", "inconclusive"],
      [second, "main", "fail"],
      [first, "main", "pass"],
    ]);
    expect(more).toBe(false);

    for (const { commit, requirements } of commits)
      expect(requirements).toEqual((await s.gate("staging", { commit })).requirements);

    expect(await listed(s, { gate: "production" })).toEqual([third, second, first]);
    expect(await s.call("release.commits", { gate: "staging", limit: 1, offset: 1 })).toMatchObject(
      {
        commits: [{ commit: second }],
        more: true,
      },
    );
  });

  test("are the tracked branch's unless all are asked for, and a probe's repeats crowd out none", async () => {
    const s = await declared(POLICY);
    await s.ingest("unit");
    const next = s.commit();
    for (let probe = 0; probe < 5; probe += 1)
      await s.call(
        "checker.report",
        { check: "unit", verdict: "verified", commit: next, branch: "main" },
        { actor: "ci" },
      );

    s.git("checkout", "-b", "topic");
    const topic = s.commit();
    await s.ingest("unit");

    expect(await listed(s, { limit: 2 })).toEqual([next, s.head]);
    expect(await listed(s, { allBranches: true })).toEqual([topic, next, s.head]);
  });

  test("keep a descendant above its ancestor, whatever their dates", async () => {
    const s = await declared(POLICY);
    await s.ingest("unit");
    s.git("commit", "--allow-empty", "-m", "Late", "--date", "2020-01-01");
    const parent = s.git("rev-parse", "HEAD");
    await s.ingest("unit");
    const child = s.commit();
    await s.ingest("unit");

    expect(await listed(s)).toEqual([child, parent, s.head]);
  });

  test("include one that has only been approved, and none whose verdict was rolled back", async () => {
    const s = await declared(POLICY);
    await s.rollback(await s.ingest("unit"));
    const approved = s.commit();
    await s.act("approve", "ben");

    expect(await listed(s, { gate: "production" })).toEqual([approved]);
  });

  test("name what is released, and what has turned against it since", async () => {
    const s = await declared(POLICY);
    const released = async () => (await s.call("release.commits", { gate: "staging" })).released;
    for (const check of ["unit", "lint"]) await s.ingest(check);
    expect(await released()).toBeUndefined();

    await s.record("staging");
    await s.act("freeze", "ben", { gates: ["staging"] });
    expect(await released()).toMatchObject({ commit: s.head, overridden: false, doubts: [] });

    await s.ingest("unit", ["!a"]);
    expect((await released()).doubts).toEqual([expect.stringMatching(/"unit" is refuted.*: a$/)]);
  });

  test("never pass once the gate is no longer declared", async () => {
    const s = await declared(POLICY);
    for (const check of ["unit", "lint"]) await s.ingest(check);
    const { programId: gate } = await s.gate("staging");
    await s.reapply({ checks: POLICY.checks, gates: { other: {} } });

    expect(await s.call("release.commits", { gate })).toMatchObject({
      gate: { enabled: false, may: [] },
      commits: [{ status: "fail", reasons: ["it is disabled"] }],
    });
  });

  test("have a column for each check, where the gate was not declared", async () => {
    const s = await gatedClaim({ params: { require: ["unit", "scan"] } });
    await s.report("refuted", { commit: OLD, committedAt: "2026-01-01T00:00:00Z" });
    await s.report("verified", { commit: NEW, committedAt: "2026-01-02T00:00:00Z" });

    const { commits } = await s.call("release.commits", { gate: "deploy" });
    const rows = commits.map(({ status, requirements }) => [
      status,
      Object.fromEntries(requirements.map((row) => [row.name, row.status])),
    ]);

    expect(rows).toEqual([
      ["inconclusive", { unit: "pass", scan: "inconclusive" }],
      ["fail", { unit: "fail", scan: "inconclusive" }],
    ]);
  });
});

describe("a commit's gates", () => {
  test("are found from a short id, with the acts on it, also those that have ended", async () => {
    const s = await declared(POLICY);
    await s.ingest("unit", ["!a"]);
    await s.act("override", "oncall", { reason: "Hotfix" });
    await s.record();
    const show = () => s.call("release.show", { commit: s.head.slice(0, 7) });

    expect(await show()).toMatchObject({
      commit: s.head,
      branch: "main",
      gates: [
        { name: "staging", status: "fail", acts: [] },
        { name: "production", status: "pass", override: { by: "oncall", reason: "Hotfix" } },
      ],
    });

    s.clock.now += 2 * HOUR;
    const [, { status, override, acts }] = (await show()).gates;
    expect([status, override]).toEqual(["fail", undefined]);
    expect(acts).toMatchObject([{ act: "release", overridden: true }, { act: "override" }]);
  });

  test("are found through a declared check that none of them requires", async () => {
    const s = await declared({
      checks: { unit: {}, lint: {} },
      gates: { staging: { require: ["unit"] } },
    });
    await s.call("release.set", { policy: POLICY }, { project: "other" });
    await s.ingest("lint");
    const stranger = s.recall.asCaller({ actor: "x", role: "reader", remote: true });

    expect(await stranger.call("release.show", { commit: s.head.slice(0, 7) })).toMatchObject({
      commit: s.head,
      gates: [{ name: "staging", status: "inconclusive" }],
    });
  });

  test("offer each caller just the acts that would be accepted", async () => {
    const s = await declared(POLICY);
    await s.act("freeze", "cy");

    for (const [actor, role, expected] of [
      ["ben", "writer", ["approve", "reject", "freeze"]],
      ["oncall", "writer", ["override", "freeze", "unfreeze"]],
      ["cy", "checker", ["freeze", "unfreeze"]],
      ["lead", "admin", ["freeze", "unfreeze"]],
      ["ben", "reader", []],
    ]) {
      const { gates } = await s.call("release.show", {}, { actor, role });
      expect(gates[1].may, `${actor} as ${role}`).toEqual(expected);

      for (const act of ["approve", "reject", "override", "unfreeze"]) {
        if (expected.includes(act)) continue;

        const named = act === "unfreeze" ? { gates: ["production"] } : { gate: "production" };
        await expect(
          s.call(`release.${act}`, { ...named, reason: "Because" }, { actor, role }),
        ).rejects.toMatchObject({ code: "forbidden" });
      }
    }
  });

  test("and its checks are hidden from a token for another project", async () => {
    const s = await declared(POLICY, { project: "shop" });
    await s.ingest("unit", ["!secret"]);
    const outsider = s.recall.asCaller({
      actor: "x",
      role: "writer",
      projects: ["bank"],
      remote: true,
    });

    expect(await outsider.call("release.show", { commit: s.head })).toEqual({
      commit: s.head,
      isShortId: false,
      gates: [],
    });
    expect((await outsider.call("checker.show", { commit: s.head })).checks).toEqual([]);
    expect((await outsider.call("search", { query: s.head })).results).toEqual([]);
    await expect(outsider.call("release.commits", { gate: "staging" })).rejects.toMatchObject({
      code: "not_found",
    });
  });
});
