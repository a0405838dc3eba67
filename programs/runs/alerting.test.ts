import { expect, test } from "vitest";
import { gatedClaim, NEW, NEWER, OLD } from "../../testing/checks.js";
import { startReceiver } from "../../testing/receiver.js";
import { bytesOnDisk, HOUR, START } from "../../testing/store.js";

const YEAR = 365 * 24 * HOUR;

async function alerting(options) {
  const [s, receiver] = [await gatedClaim(options), await startReceiver()];
  await s.call("alert.add", { name: "team", webhook: receiver.url });
  let seen = 0;

  /** Runs a worker, and gives the alerts that are new. */
  async function work() {
    s.clock.now += 1000;
    await s.call("worker", { once: true });
    const alerts = receiver.alerts().slice(seen);
    seen += alerts.length;

    return alerts;
  }

  const freeze = (hours) =>
    s.cell({
      actor: "oncall",
      contradicts: s.claim,
      policy: { expires_at: new Date(s.clock.now + hours * HOUR).toISOString() },
    });

  return { ...s, work, freeze, heard: async () => (await work()).map(({ status }) => status) };
}

test("an alert names the check, the commit, the first failing tests and the run", async () => {
  const s = await alerting();
  const runUrl = "https://ci.example.com/runs/7";
  await s.ingest(["!login", "search"], { commit: NEW, runUrl, shard: "1/2" });
  await s.ingest(["!pay"], { commit: NEW, runUrl, shard: "2/2" });

  expect(await s.work()).toMatchObject([
    {
      status: "firing",
      checks: [
        { check: "unit", verdict: "refuted", commit: NEW, failures: ["login", "pay"], runUrl },
      ],
    },
  ]);
});

test("a gate's first pass resolves nothing", async () => {
  const s = await alerting({ params: { require: ["unit"] } });
  await s.report("verified", { commit: OLD });
  expect(await s.heard()).toEqual([]);

  await s.report("refuted", { commit: NEW });
  expect(await s.heard()).toEqual(["firing"]);
  await s.report("verified", { commit: NEWER });
  expect(await s.heard()).toEqual(["resolved"]);
});

test("a gate that closes and reopens between two runs tells of both, each time", async () => {
  const s = await alerting();

  for (const commit of [OLD, NEW]) {
    await s.ingest(["!login"], { commit });
    await s.ingest(["login"], { commit });
  }

  expect(await s.work()).toMatchObject([
    { status: "firing", checks: [{ commit: OLD, failures: ["login"] }] },
    { status: "resolved" },
    { status: "firing", checks: [{ commit: NEW }] },
    { status: "resolved" },
  ]);

  for (const { id } of (await s.call("program.runs")).runs) {
    expect((await s.call("program.replay", { run: id })).matches).toBe(true);
    await s.call("audit.export", { run: id, out: `${s.reportPath}-${id}` });
  }
});

test("so does one that time alone reopened, or closed", async () => {
  const s = await alerting({ params: { maxAge: "3h" } });
  await s.report("verified");
  await s.work();

  await s.freeze(1);
  s.clock.now += 2 * HOUR;
  expect(await s.heard()).toEqual(["firing", "resolved"]);

  s.clock.now += 2 * HOUR;
  await s.report("verified");
  expect(await s.heard()).toEqual(["firing", "resolved"]);
});

test("what a batch does and undoes was never seen, and is no closure", async () => {
  const s = await alerting();
  const stance = (side) => ({
    slot: "s",
    content: { title: side },
    evidence: { [side]: [s.claim.id] },
  });
  await s.call("admit", { proposal: [stance("contradicts"), stance("supports")] });
  s.clock.now += HOUR;

  expect(await s.heard()).toEqual([]);
});

test("a red build during a freeze alerts, even one that is mended before the next run", async () => {
  const s = await alerting();
  await s.freeze(5);
  expect(await s.heard()).toEqual(["firing"]);

  await s.report("refuted", { commit: OLD });
  expect(await s.work()).toMatchObject([{ status: "firing", checks: [{ commit: OLD }] }]);

  await s.report("refuted", { commit: OLD });
  await s.report("verified", { commit: OLD });
  expect(await s.heard()).toEqual([]);

  await s.report("refuted", { commit: NEW });
  await s.report("verified", { commit: NEWER });
  expect(await s.work()).toMatchObject([{ status: "firing", checks: [{ commit: NEW }] }]);
});

test("a new spec that shuts the gate alerts, and one that opens it resolves", async () => {
  const s = await alerting();
  const update = (params) =>
    s.call("program.update", { program: "deploy", spec: { operation: "gate", params } });

  await update({ require: ["unit"] });
  expect(await s.heard()).toEqual(["firing"]);
  await update({});
  expect(await s.heard()).toEqual(["resolved"]);
});

test("a purged verdict leaves no log or test name in a run or an alert, and still refutes", async () => {
  const s = await alerting();
  const red = await s.ingest(["!charges Zebulon twice"], { commit: NEW, shard: "1/2" });
  await s.ingest(["!pay"], { commit: NEW, shard: "2/2" });
  await s.work();
  expect(bytesOnDisk(s.db)).toContain("Zebulon");

  await s.call("purge", { refs: [red.journalId.slice(0, 8)], apply: true });

  expect(bytesOnDisk(s.db)).not.toContain("Zebulon");
  await s.ingest(["pay"], { commit: NEW, shard: "2/2" });
  expect(await s.status(NEW)).toBe("fail");
  expect(await s.call("checker.standing", { commit: NEW })).toMatchObject([{ verdict: "refuted" }]);
  expect(await s.call("repair")).toMatchObject({ ok: true, drifted: [] });
});

test("after a jump of the clock is put right, writes, verdicts, runs and alerts go on", async () => {
  const s = await alerting({ params: { maxAge: "1h" } });
  const fact = (value) =>
    s.call("fact.set", { subject: "api", predicate: "deployment_target", value });

  s.clock.now += 5 * YEAR;
  await fact("then");
  await s.report("refuted", { commit: OLD });
  await s.work();
  await s.report("verified", { commit: OLD });
  expect(await s.heard()).toEqual(["resolved"]);

  s.clock.now = START + HOUR;
  expect((await s.cell()).admittedAt).toBe(new Date(s.clock.now).toISOString());
  expect((await s.gate()).reasons).toEqual([expect.stringContaining("in the future")]);

  await fact("now");
  expect((await s.call("fact.get", { subject: "api" })).facts).toMatchObject([{ value: "now" }]);

  await s.report("refuted", { commit: OLD });
  expect(await s.status(OLD)).toBe("fail");
  expect(await s.heard()).toEqual(["firing"]);

  await s.report("verified", { commit: NEW, committedAt: new Date(s.clock.now).toISOString() });
  expect(await s.heard()).toEqual(["resolved"]);

  s.clock.now += 2 * HOUR;
  expect(await s.heard()).toEqual(["firing"]);

  const [{ id: run }] = (await s.call("program.runs")).runs.filter(
    ({ createdAt }) => createdAt < "2027",
  );
  await s.call("audit.export", { run, out: `${s.reportPath}-audit` });
  expect(await s.call("repair")).toMatchObject({ ok: true, drifted: [] });
});
