import { describe, expect, test } from "vitest";
import { startReceiver } from "../../../testing/receiver.js";
import { declared } from "../../../testing/releases.js";
import { bytesOnDisk, HOUR } from "../../../testing/store.js";

const FORBIDDEN = { code: "forbidden" };

function policy(gate) {
  return { checks: { unit: {} }, gates: { staging: {}, production: gate } };
}

async function checked(gate = {}) {
  const s = await declared(policy(gate));
  await s.ingest("unit");

  return s;
}

describe("approvals", () => {
  const TWO = { approvals: { count: 2, from: ["ana", "ben", "cy"] } };

  test("count different actors, for one commit and one gate", async () => {
    const s = await checked(TWO);

    await s.act("approve", "ana");
    expect(await s.act("approve", "ana")).toMatchObject({ repeated: true });
    await s.act("approve", "ben", { gate: "staging" });
    await s.act("approve", "ben", { commit: s.first });
    await expect(s.act("approve", "dee")).rejects.toMatchObject(FORBIDDEN);
    await expect(
      s.call("release.approve", { gate: "production" }, { actor: "root" }),
    ).rejects.toMatchObject(FORBIDDEN);

    expect((await s.gate()).reasons).toEqual([
      `it has 1 of 2 approvals, by ana; ben, cy may approve. Run: recall release approve production --commit ${s.head}`,
    ]);

    await s.act("approve", "ben");
    expect(await s.status()).toBe("pass");

    s.commit();
    await s.ingest("unit");
    expect(await s.status()).toBe("inconclusive");
  });

  test("an actor's latest word stands, and a rejection outweighs any approvals", async () => {
    const s = await checked(TWO);

    for (const actor of ["ana", "ben", "cy"]) await s.act("approve", actor);

    const rejection = await s.act("reject", "cy", { reason: "It locks orders" });
    expect(await s.gate()).toMatchObject({
      status: "fail",
      reasons: [expect.stringContaining("It locks orders")],
    });
    await expect(s.rollback(rejection, { actor: "cy", role: "writer" })).rejects.toMatchObject(
      FORBIDDEN,
    );

    await s.act("approve", "cy");
    expect(await s.status()).toBe("pass");
  });

  test("stop counting when the policy drops their author", async () => {
    const s = await checked({ approvals: { count: 1, from: ["ana", "ben"] } });

    await s.act("approve", "ana");
    await s.reapply(policy({ approvals: { count: 1, from: ["ben"] } }));
    expect(await s.status("production", { commit: s.head })).toBe("inconclusive");
  });

  test("with no list, come from any writer, but from no CI job or reader", async () => {
    const s = await checked({ approvals: { count: 1 } });

    for (const role of ["checker", "reader", "worker"]) {
      await expect(
        s.call("release.approve", { gate: "production" }, { role }),
      ).rejects.toMatchObject(FORBIDDEN);
    }

    await s.act("approve", "dee");
    expect(await s.status()).toBe("pass");
  });

  test("of a short id never open the gate for another commit that starts the same", async () => {
    const s = await checked({ approvals: { count: 1 } });
    const [real, forged] = ["1", "2"].map((digit) => `abcdef0${digit.repeat(33)}`);
    const approveShort = (actor) => s.act("approve", actor, { commit: "abcdef0" });

    await approveShort("early");
    await s.ingest("unit", ["a"], { commit: real });
    expect(await s.status("production", { commit: real })).toBe("inconclusive");
    expect((await approveShort("ana")).commit).toBe(real);

    await s.ingest("unit", ["a"], { commit: forged });
    expect([
      await s.status("production", { commit: real }),
      await s.status("production", { commit: forged }),
    ]).toEqual(["pass", "inconclusive"]);
    await expect(approveShort("ben")).rejects.toMatchObject({ code: "ambiguous_ref" });
  });
});

describe("a freeze", () => {
  test("ends by itself, and touches no cell and nobody's trust", async () => {
    const s = await checked();
    const before = [await s.stats(), await s.call("calibration")];

    await s.act("freeze", "ben", { gates: ["staging", "production"], until: "2h" });
    expect([await s.status("staging"), await s.status()]).toEqual(["fail", "fail"]);
    expect([await s.stats(), await s.call("calibration")]).toMatchObject([
      { nodes: before[0].nodes },
      before[1],
    ]);

    s.clock.now += 2 * HOUR;
    expect(await s.status()).toBe("pass");
  });

  test("is lifted by its author, or by whoever may override, and by no other writer", async () => {
    const s = await checked({ override: { by: ["oncall"] } });

    for (const lifter of ["ben", "oncall"]) {
      await s.act("freeze", "ben");
      await expect(s.act("unfreeze", "dee")).rejects.toMatchObject(FORBIDDEN);
      expect(await s.status()).toBe("fail");

      await s.act("unfreeze", lifter);
      expect(await s.status()).toBe("pass");
    }
  });

  test("of several gates is all or nothing", async () => {
    const s = await checked();

    await expect(s.act("freeze", "ben", { gates: ["production", "stagin"] })).rejects.toThrow(
      "Did you mean `staging`?",
    );
    await expect(s.act("freeze", "ben", { until: "2020-01-01" })).rejects.toThrow(
      "that time has passed",
    );
    expect(await s.status()).toBe("pass");
  });
});

describe("an override", () => {
  test("opens the gate for one commit and a limited time, and still lists what failed", async () => {
    const s = await declared(policy({ override: { by: ["oncall"], maxFor: "2h" } }));

    await s.ingest("unit", ["!pay"]);
    await expect(s.act("override", "ben")).rejects.toMatchObject(FORBIDDEN);
    await expect(s.act("override", "oncall", { for: "3h" })).rejects.toThrow("at most 2h");
    await s.act("override", "oncall", { for: "90m" });

    expect(await s.gate()).toMatchObject({
      passed: true,
      overridden: true,
      override: { by: "oncall" },
      reasons: [expect.stringContaining("pay")],
    });
    expect(await s.status("production", { commit: s.first })).toBe("inconclusive");
    expect([await s.status("production", { standing: true }), await s.status("staging")]).toEqual([
      "fail",
      "fail",
    ]);

    s.clock.now += 1.5 * HOUR;
    expect(await s.status()).toBe("fail");
  });

  test("is an admin's alone where nobody is named, and its author can end it", async () => {
    const s = await declared(policy({}));

    await expect(s.act("override", "oncall")).rejects.toMatchObject(FORBIDDEN);

    const done = await s.call("release.override", { gate: "production", reason: "Hotfix" });
    expect(await s.status()).toBe("pass");

    await s.rollback(done, { role: "writer" });
    expect(await s.status()).toBe("inconclusive");
  });

  test("that was given while the clock was ahead does not last until then", async () => {
    const s = await declared(policy({ override: { by: ["oncall"] } }));

    s.clock.now += 100 * HOUR;
    await s.act("override", "oncall");
    s.clock.now -= 100 * HOUR;
    expect(await s.status()).toBe("inconclusive");
  });
});

describe("alerts", () => {
  async function listening(gate) {
    const [s, receiver] = [await checked(gate), await startReceiver()];
    await s.call("alert.add", { name: "releases", webhook: receiver.url });

    async function heard() {
      s.clock.now += 10_000;
      await s.call("worker", { once: true });

      return receiver.requests
        .splice(0)
        .map(({ json }) => `${json.data.status}: ${json.data.summary}`);
    }

    return { ...s, heard };
  }

  test("each act is told once", async () => {
    const s = await listening({ override: { by: ["ana"] } });
    const commit = s.head.slice(0, 10);

    for (const verb of ["approve", "approve", "reject", "freeze", "override", "unfreeze"])
      await s.act(verb, "ana");

    expect(await s.heard()).toEqual([
      `notice: ana approved production for ${commit}`,
      `notice: ana rejected production for ${commit}`,
      "notice: ana froze production",
      `notice: ana overrode production for ${commit} until 2026-03-04T13:00:00.000Z`,
      "notice: ana unfroze production",
    ]);
  });

  test("a commit that only waits is no news, and a red build between two runs is", async () => {
    const s = await listening({ approvals: { count: 1 } });
    const ofProduction = async () =>
      (await s.heard()).filter((line) => line.includes("production"));

    s.commit();
    await s.ingest("unit", ["a"], { shard: "1/2" });
    expect(await ofProduction()).toEqual([]);

    await s.ingest("unit", ["!b"], { shard: "2/2" });
    s.clock.now += 5000;
    await s.ingest("unit", ["b"], { shard: "2/2" });
    expect(await ofProduction()).toEqual([
      "firing: production is closed",
      "resolved: production has recovered",
    ]);
  });
});

test("a purge erases an act's reason everywhere, and the act stands", async () => {
  const s = await checked();

  await s.call("alert.add", { name: "releases", webhook: "http://127.0.0.1:9/" });

  const { id } = await s.act("reject", "ben", { reason: "Zanzibar's account is unpaid" });

  await s.call("program.run", { program: "production", commit: s.head });
  await s.record();
  await s.call("purge", { refs: [id], apply: true });

  expect(bytesOnDisk(s.db)).not.toContain("Zanzibar");
  expect(await s.status()).toBe("fail");
});

test("an act that does less than it says warns of that, and so does its alert", async () => {
  const s = await declared({
    checks: { unit: {} },
    gates: { production: { override: { by: ["oncall"] } } },
  });
  await s.call("alert.add", { name: "team", webhook: (await startReceiver()).url });
  const codes = (done) => (done.acts?.[0] ?? done).warnings.map(({ code }) => code);

  expect(codes(await s.act("freeze", "ana"))).toEqual([]);
  expect(codes(await s.act("freeze", "ben"))).toEqual([]);
  expect(codes(await s.act("approve", "ben", { commit: "0123abc" }))).toEqual(["short_commit"]);

  // Each lifts their own.
  expect(codes(await s.act("unfreeze", "ana", { reason: "Mine is over" }))).toEqual([
    "still_frozen",
  ]);
  const [{ alert }] = (await s.call("alert.deliveries")).deliveries;
  expect(alert.reasons).toEqual(["Mine is over", "The freeze by ben still holds."]);

  await expect(s.act("unfreeze", "ana")).rejects.toMatchObject({ code: "forbidden" });
  expect(codes(await s.act("unfreeze", "ben"))).toEqual([]);
});

test("an override yields to a rejection or a freeze that came after it", async () => {
  const gate = { override: { by: ["oncall"] }, approvals: { count: 1, from: ["ben"] } };
  const s = await declared({ checks: { unit: {} }, gates: { production: gate } });

  for (const [verb, actor, status] of [
    ["freeze", "ana", "fail"],
    ["override", "oncall", "pass"],
    ["reject", "ben", "fail"],
    ["override", "oncall", "pass"],
    ["freeze", "cy", "fail"],
    ["unfreeze", "cy", "pass"],
  ]) {
    s.clock.now += 1000;
    await s.act(verb, actor);
    expect(await s.status(), `${verb} by ${actor}`).toBe(status);
  }
});
