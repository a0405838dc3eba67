import { join } from "node:path";
import { expect, test } from "vitest";
import { gatedClaim, NEW, OLD } from "../testing/checks.js";
import { startReceiver } from "../testing/receiver.js";
import { declared } from "../testing/releases.js";
import { HOUR, temporaryFolder } from "../testing/store.js";
import { verifyBundle } from "../verifier/index.js";

/** What a restore does to its copy, when the server had not stopped cleanly. */
async function restore(s) {
  s.clock.now += 1000;
  await s.call("replica.receive", { url: "file:///replica", isWhole: false });
}

test("after a restore, a commit's checks must report again, each in full", async () => {
  const s = await gatedClaim();
  const ingest = (part, tests) => s.ingest(tests, { commit: OLD, part });

  await ingest("linux", ["a", "b"]);
  await ingest("mac", ["a", "b"]);
  await restore(s);
  expect([await s.status(OLD), await s.status()]).toEqual(["inconclusive", "inconclusive"]);
  expect((await s.gate({ commit: OLD })).reasons).toEqual([
    expect.stringContaining('Run "unit" again'),
  ]);

  await ingest("linux", ["a", "b"]);
  expect(await s.status(OLD)).toBe("inconclusive");
  await ingest("mac", ["a"]);
  expect(await s.status(OLD)).toBe("inconclusive");
  await ingest("mac", ["a", "b"]);
  expect(await s.status(OLD)).toBe("pass");
});

test("a new commit's report opens no older commit, and a refutation still fails", async () => {
  const s = await gatedClaim({ params: { require: ["unit"] } });
  await s.report("verified", { commit: OLD });
  await restore(s);
  await s.report("verified", { commit: NEW });
  expect([await s.status(OLD), await s.status(NEW)]).toEqual(["inconclusive", "pass"]);

  await s.report("refuted", { commit: OLD });
  expect(await s.status(OLD)).toBe("fail");
});

test("a gate with no check, a quorum and a custom gate wait for an admin, after each restore", async () => {
  const [s, receiver] = [await gatedClaim(), await startReceiver()];
  const source = "() => ({ output: { passed: true } })";
  const programs = [
    s.deploy,
    await s.program([s.claim], { operation: "quorum", params: { k: 1, minEff: 0.5 } }),
    await s.program([s.claim], { operation: "custom", source }),
  ];

  async function statuses() {
    const answers = await Promise.all(programs.map(({ id }) => s.call("gate", { program: id })));
    s.clock.now += HOUR;
    await s.call("worker", { once: true });

    return [...new Set(answers.map(({ status }) => status))];
  }

  await s.call("alert.add", { name: "team", webhook: receiver.url });
  expect(await statuses()).toEqual(["pass"]);
  await restore(s);
  expect(await statuses()).toEqual(["inconclusive"]);

  await expect(s.call("replica.accept", {}, { role: "checker" })).rejects.toMatchObject({
    code: "forbidden",
  });
  expect(await s.call("replica.accept")).toMatchObject({ accepted: true });
  expect(await statuses()).toEqual(["pass"]);

  const told = receiver.alerts().filter(({ program }) => program.name === "deploy");
  expect(told.map(({ status }) => status)).toEqual(["firing", "resolved"]);

  await restore(s);
  expect(await statuses()).toEqual(["inconclusive"]);
});

test("a declared gate opens by no earlier gate, rollback or override from before a restore", async () => {
  const s = await declared({
    checks: { unit: {}, canary: {} },
    gates: {
      staging: { require: ["unit"] },
      production: { require: ["canary"], after: ["staging"] },
    },
  });
  const override = () => s.call("release.override", { gate: "production", reason: "Urgent" });

  async function audited() {
    const out = join(temporaryFolder(), "bundle.jsonl");
    const { decision } = await s.record();
    await s.call("audit.export", { release: decision.id, out });

    return verifyBundle(out).result.status;
  }

  for (const check of ["unit", "canary"]) await s.ingest(check);
  await s.record("staging");
  expect(await audited()).toBe("pass");
  await override();

  await restore(s);
  await s.ingest("canary");
  expect([await audited(), await s.status("production", { rollback: true })]).toEqual([
    "inconclusive",
    "inconclusive",
  ]);

  await s.ingest("unit");
  expect(await audited()).toBe("pass");

  await restore(s);
  await override();
  expect(await s.gate()).toMatchObject({ status: "pass", overridden: true });
});

test("after a restore, `checker gate` waits too, and no older verdict is carried over", async () => {
  const s = await declared(
    { checks: { unit: { paths: ["src/**"] } }, gates: { production: {} } },
    { files: { "src/main.js": "1" } },
  );
  const passes = async () => (await s.call("checker.gate", { ref: "HEAD", dir: s.dir })).passed;

  await s.ingest("unit");
  s.commit({ "notes.md": "1" });
  expect([(await s.reuse("unit")).reused, await passes()]).toEqual([true, true]);

  await restore(s);
  expect([(await s.reuse("unit")).reused, await passes(), await s.status()]).toEqual([
    false,
    false,
    "inconclusive",
  ]);

  await s.ingest("unit");
  expect([await passes(), await s.status()]).toEqual([true, "pass"]);
});

test("checks that report again revive no override, and another store's acceptance lifts nothing", async () => {
  const s = await declared({
    checks: { unit: {} },
    gates: { production: { approvals: { count: 1 } } },
  });
  const [other, file] = [await gatedClaim(), join(temporaryFolder(), "archive.jsonl")];

  await s.call("release.override", { gate: "production", reason: "Urgent" });
  await restore(s);
  await s.ingest("unit");
  expect(await s.status()).toBe("inconclusive");

  other.clock.now += 60_000;
  await restore(other);
  await other.call("replica.accept");
  await other.call("export", { file });
  await s.call("import", { file });
  expect(await s.status()).toBe("inconclusive");

  await restore(s);
  await s.call("replica.accept");
  expect(await s.gate()).toMatchObject({ status: "pass", overridden: true });
});

test("a commit's status on GitHub follows a restore at once", async () => {
  const project = "github.com/acme/api";
  const s = await declared({ checks: { unit: {} }, gates: { production: {} } }, { project });
  const github = await startReceiver(() => [201]);

  async function latestState() {
    s.clock.now += 2000;
    await s.call("worker", { once: true, programs: false });

    return github.requests.at(-1).json.state;
  }

  await s.call("alert.add", {
    ...{ name: "hub", project, github: `${new URL(github.url).origin}/acme/api.git` },
    ...{ githubToken: "the-token-of-the-stand-in", dashboard: "https://recall.example.com/" },
  });
  await s.call("checker.report", {
    check: "unit",
    commit: OLD,
    verdict: "verified",
    branch: "main",
  });
  expect(await latestState()).toBe("success");

  await restore(s);
  expect(await latestState()).toBe("pending");
});
