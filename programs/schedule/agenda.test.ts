import { expect, test } from "vitest";
import { PROGRAMS } from "../../plugins/sdk/index.js";
import { HOUR, openTestStore } from "../../testing/store.js";

/** Lets a second pass, has a worker do what is due, and names the runs that it made. */
async function work(s) {
  const before = (await s.stats()).runs;
  s.clock.now += 1000;
  await s.call("worker", { once: true });

  const { runs } = await s.call("program.runs");
  const { programs } = await s.call("program.list");
  const name = (run) => programs.find(({ id }) => id === run.programId).name;

  return runs
    .slice(0, runs.length - before)
    .map((run) => `${name(run)} ${run.trigger}`)
    .sort();
}

async function twoGates(spec) {
  const s = await openTestStore();
  const claim = await s.cell({ stated: 1 });
  const challenge = await s.cell({ actor: "bo", concerns: claim });
  const program = await s.program([claim], { name: "mine", ...spec });
  await s.program([await s.cell({ actor: "zed" })], { name: "other" });

  return { s, claim, challenge, program };
}

test.each([
  ["a new challenge", ({ s, claim }) => s.cell({ actor: "cy", contradicts: claim })],
  ["the end of a member", ({ s, claim }) => s.cell({ supersedes: claim })],
  ["the end of a challenger", ({ s, challenge }) => s.rollback(challenge)],
  ["a verdict on a member", ({ s, claim }) => s.verdict("unit", "verified", claim)],
  ["a verdict on a challenger", ({ s, challenge }) => s.verdict("unit", "refuted", challenge)],
  [
    "a held challenge",
    ({ s, claim }) => s.cell({ contradicts: claim, policy: { requires_review: true } }),
  ],
  [
    "an edit of the bundle",
    ({ s, program }) =>
      s.call("hyperedge.update", { ref: program.hyperedgeId, changes: { title: "New" } }),
  ],
  [
    "a fall in a challenger's trust",
    async ({ s }) => {
      const boasts = [
        await s.cell({ actor: "bo", stated: 1 }),
        await s.cell({ actor: "bo", stated: 1 }),
      ];
      await s.cell({ actor: "cy", contradicts: boasts });
    },
  ],
  [
    "a burst of twenty writes",
    async ({ s, claim }) => {
      for (let n = 0; n < 20; n += 1) await s.cell({ actor: `fan${n}`, supports: claim });
    },
  ],
])("%s runs the program that reads it, once, and no other", async (_, change) => {
  const gates = await twoGates();
  await gates.s.cell();
  expect(await work(gates.s)).toEqual([]);

  await change(gates);
  expect([await work(gates.s), await work(gates.s)]).toEqual([["mine change"], []]);
});

test("the expiry of a challenger, and a verdict growing too old, each run it", async () => {
  const { s, claim } = await twoGates({ params: { require: ["unit"], maxAge: "2h" } });
  await s.cell({ actor: "cy", contradicts: claim, policy: { expires_at: "2026-03-04T13:00:00Z" } });
  await s.verdict("unit", "verified", claim);
  await work(s);

  for (const status of ["pass", "inconclusive"]) {
    s.clock.now += HOUR;
    expect([await work(s), await work(s)]).toEqual([["mine expiry"], []]);
    expect((await s.call("program.runs")).runs[0].output.status).toBe(status);
  }
});

test("a cron schedule keeps its time zone, and missed slots are one run", async () => {
  const { s, claim } = await twoGates({
    onChange: false,
    schedule: { cron: "0 14 * * *", tz: "Europe/Oslo" },
  });
  await s.cell({ contradicts: claim });
  expect(await work(s)).toEqual([]);

  s.clock.now += HOUR;
  expect(await work(s)).toEqual(["mine schedule"]);

  s.clock.now += 100 * HOUR;
  expect((await s.call("status")).warnings.map(({ code }) => code)).toEqual([
    "no_worker",
    "program_overdue",
  ]);
  expect([await work(s), await work(s)]).toEqual([["mine schedule"], []]);
});

test("a disabled program rests, and catches up when it is enabled", async () => {
  const { s, claim } = await twoGates();
  await s.call("program.disable", { program: "mine" });
  await s.cell({ contradicts: claim });
  expect(await work(s)).toEqual([]);

  await s.call("program.enable", { program: "mine" });
  expect(await work(s)).toEqual(["mine change"]);
  expect((await s.call("program.runs")).runs[0].output.tripped).toBe(true);
});

test("what was written without the plugin runs every program", async () => {
  const { s, claim } = await twoGates();
  const off = { enabled: false };
  const bare = await openTestStore({
    db: s.db,
    consent: false,
    settings: { programs: off, workers: off },
  });
  await bare.cell({ contradicts: claim });
  await work(s);

  expect((await s.call("program.runs")).runs).toHaveLength(2);
});

test.each([
  ["with the plugin", (s) => s],
  [
    "without it",
    ({ db }) => {
      const off = { enabled: false };

      return openTestStore({ db, consent: false, settings: { programs: off, workers: off } });
    },
  ],
])("after its bundle is edited %s, only its present members run it", async (_, editor) => {
  const { s, claim, program } = await twoGates();
  const added = await s.cell({ actor: "dee" });
  const changes = { members: [{ nodeId: added.id }] };

  await (await editor(s)).call("hyperedge.update", { ref: program.hyperedgeId, changes });
  await work(s);

  await s.cell({ actor: "fan", supports: claim });
  expect(await work(s)).toEqual([]);

  await s.cell({ actor: "fan", supports: added });
  expect(await work(s)).toEqual(["mine change"]);
});

test("closed gates are found before any worker has run", async () => {
  const { s, claim } = await twoGates();
  const [programs] = await (await s.context()).extensions(PROGRAMS);
  expect(programs.closedGates({ limit: 5 })).toEqual([]);

  await s.cell({ contradicts: claim });
  expect(programs.closedGates({ limit: 5 })).toMatchObject([{ label: "mine", status: "fail" }]);

  const [elsewhere] = await (await s.context({ project: "elsewhere" })).extensions(PROGRAMS);
  expect(elsewhere.closedGates({ limit: 5 })).toEqual([]);
});
