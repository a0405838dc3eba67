import { expect, test, vi } from "vitest";
import { ALERT_SINKS, contribute, definePlugin, SCHEDULER } from "../../plugins/sdk/index.js";
import { HOUR, openTestStore } from "../../testing/store.js";
import { BuiltInLane } from "../sandbox/built-in-lane.js";
import { SandboxProcess } from "../sandbox/process.js";
import { runDue } from "./due.js";

/** A store that notes its alerts and the titles that its hooks are shown. `broken` can fail either. */
async function watched() {
  const [judged, broken] = [[], {}];
  const hook = {
    name: "titles",
    phase: "validate",
    types: ["cell"],
    run({ proposal: { content } }) {
      judged.push(content.title);

      return content.title.startsWith(`${broken.cell}:`)
        ? { decision: "deny", message: "No." }
        : undefined;
    },
  };
  const sink = {
    enqueue(sql, { program, status }) {
      sql.run("INSERT INTO heard VALUES (?)", `${program.name} ${status}`);
      if (program.name === broken.alert) throw new Error("The outbox is broken.");
    },
  };
  const plugin = definePlugin({
    name: "listener",
    version: "1",
    apiVersion: 1,
    migrations: ["CREATE TABLE heard (alert)"],
    contributions: [contribute(ALERT_SINKS, () => sink)],
    writePath: () => ({ hooks: [hook] }),
  });

  const s = await openTestStore({ plugins: [plugin] });
  const context = await s.context();
  const [port] = await context.extensions(SCHEDULER);

  return {
    ...s,
    ...{ judged, broken, port },
    heard: () => context.read(({ sql }) => sql.all("SELECT * FROM heard").map((row) => row.alert)),
    runsOf: async (program) => (await s.call("program.runs", { program })).runs,
    witnesses: async () => (await s.call("page", { name: "witnesses" })).cells.length,

    work(after = 1000) {
      s.clock.now += after;

      return s.call("worker", { once: true });
    },
  };
}

/** The gates a, b and c, each due to close. */
async function threeClosing() {
  const s = await watched();
  const ids = [];

  for (const name of ["a", "b", "c"]) {
    const claim = await s.cell({ actor: name });
    ids.push((await s.program([claim], { name })).id);
    await s.cell({ actor: "bo", contradicts: claim });
    s.clock.now += 1;
  }

  return { ...s, ids };
}

test("due programs share a trip to the sandbox and a commit, however long they have waited", async () => {
  const s = await threeClosing();
  const context = await s.context();
  const [trips, commits] = [
    vi.spyOn(SandboxProcess.prototype, "ask"),
    vi.spyOn(context, "transaction"),
  ];
  s.clock.now += HOUR;

  const reports = await runDue(context, s.ids);

  expect(reports.map(({ run }) => run.output.status)).toEqual(["fail", "fail", "fail"]);
  expect([trips.mock.calls.length, commits.mock.calls.length]).toEqual([1, 1]);
  expect([s.heard(), await s.witnesses()]).toEqual([["a firing", "b firing", "c firing"], 3]);
  expect(await runDue(context, s.ids)).toEqual([]);
});

test("a run that cannot be recorded leaves nothing, stays due, and fails no neighbour", async () => {
  const s = await threeClosing();
  s.broken.alert = "b";

  await expect(s.work()).rejects.toThrow("The outbox is broken.");
  expect([s.heard(), await s.witnesses()]).toEqual([["a firing", "c firing"], 2]);
  expect([(await s.stats()).runs, await s.runsOf("b")]).toEqual([2, []]);

  s.broken.alert = undefined;
  await s.work();
  expect(s.heard()).toEqual(["a firing", "c firing", "b firing"]);
});

test("a run whose cell is refused fails alone", async () => {
  const s = await threeClosing();
  s.broken.cell = "b";
  await s.work();

  expect([s.heard(), await s.witnesses()]).toEqual([["a firing", "c firing"], 2]);
  expect(await s.runsOf("b")).toMatchObject([{ error: expect.stringContaining("refused") }]);
});

test.each([
  ["another run", (s) => s.call("program.run", { program: "b", derive: true }), ["b firing"]],
  ["being disabled", (s) => s.call("program.disable", { program: "b" }), []],
])("a run that is overtaken by %s ends alone", async (_, overtake, heardOfIt) => {
  const s = await threeClosing();
  const { run } = BuiltInLane.prototype;

  vi.spyOn(BuiltInLane.prototype, "run").mockImplementationOnce(async function (...call) {
    await Promise.resolve().then(() => overtake(s));

    return run.apply(this, call);
  });
  const reports = await s.port.run(s.ids);

  expect(reports.map(({ programId }) => programId)).toEqual([s.ids[0], s.ids[2]]);
  expect(s.heard()).toEqual([...heardOfIt, "a firing", "c firing"]);
});

test("if the commit fails, no run is reported and all stay due", async () => {
  const s = await threeClosing();
  const context = await s.context();
  const { transaction } = context;

  vi.spyOn(context, "transaction").mockImplementation((body) =>
    transaction((open) => {
      body(open);
      throw new Error("The disk is full.");
    }),
  );

  expect((await runDue(context, s.ids)).map(({ issue }) => issue.message)).toEqual(
    Array(3).fill("The disk is full."),
  );
  expect([s.heard(), (await s.port.due({ limit: 9 })).length]).toEqual([[], 3]);
});

test("a program sees what an earlier one of its batch has filed", async () => {
  const s = await watched();
  const [first, second] = [await s.cell(), await s.cell({ actor: "cy" })];
  await s.program([first], {
    name: "up",
    operation: "watch",
    params: { concernTarget: second.id },
  });
  await s.program([second], { name: "down" });

  await s.cell({ actor: "bo", contradicts: first });
  s.clock.now += 1;
  await s.cell({ actor: "fan", supports: second });
  await s.work();

  expect([s.heard(), (await s.runsOf("down")).length]).toEqual([["up firing", "down firing"], 1]);
});

test("a run that changes nothing files no cell and asks no hook, unless its cell has gone", async () => {
  const s = await watched();
  const claim = await s.cell();
  await s.program([claim], { name: "deploy" });

  async function filedAfterSupport(stated) {
    await s.cell({ actor: "fan", supports: claim, stated });
    s.judged.length = 0;
    await s.work();

    return s.judged.length;
  }

  expect([await filedAfterSupport(0.5), await filedAfterSupport(0.5)]).toEqual([1, 0]);
  expect(await filedAfterSupport(0.9)).toBe(1);

  const [witness] = (await s.call("page", { name: "witnesses" })).cells;
  await s.call("forget", { ref: witness.id });
  expect([await filedAfterSupport(0.9), (await s.runsOf("deploy")).length]).toEqual([1, 4]);
});

test("a turn is told that only the trust of a new supporter has undone", async () => {
  const s = await watched();
  const claim = await s.cell({ stated: 0.5 });
  const boasts = [
    await s.cell({ actor: "fan", stated: 1 }),
    await s.cell({ actor: "fan", stated: 1 }),
  ];
  await s.program([claim], { name: "deploy", params: { minEff: 0.6 } });
  const status = async () => (await s.call("gate", { program: "deploy" })).status;

  await s.cell({ actor: "fan", supports: claim, stated: 1 });
  expect(await status()).toBe("pass");
  await s.cell({ actor: "cy", contradicts: boasts });
  expect(await status()).toBe("fail");

  await s.work(HOUR);
  expect((await s.runsOf("deploy")).map(({ output }) => output.status)).toEqual(["fail", "pass"]);
});

test("so is one that only the age of its verdict has undone", async () => {
  const s = await watched();
  const claim = await s.cell();
  await s.program([claim], { name: "deploy", params: { require: ["unit"], maxAge: "1h" } });

  await s.verdict("unit", "verified", claim);
  await s.work(2 * HOUR);

  const runs = await s.runsOf("deploy");
  expect(runs.map(({ output }) => output.status)).toEqual(["inconclusive", "pass"]);
});
