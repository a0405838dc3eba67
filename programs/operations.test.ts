import { describe, expect, test } from "vitest";
import { bytesOnDisk, HOUR, openTestStore, START } from "../testing/store.js";

const derive = (s, program) => s.call("program.run", { program: program.id, derive: true });
const output = async (s, program) => (await derive(s, program)).run.output;

/** A program on a bundle whose one member is swapped to give it any value. */
async function steerable(spec, first) {
  const s = await openTestStore();
  const program = await s.program([await s.cell({ stated: first })], spec);

  async function runAt(stated) {
    const members = [{ nodeId: (await s.cell({ stated })).id }];
    await s.call("hyperedge.update", { ref: program.hyperedgeId, changes: { members } });

    return derive(s, program);
  }

  return { s, runAt };
}

describe("watch", () => {
  test("a slide of 0.1 a run trips a delta of 0.15, and a quiet run derives nothing", async () => {
    const { runAt } = await steerable({ operation: "watch" }, 0.9);

    expect(await runAt(0.8)).toMatchObject({
      run: { output: { tripped: false, change: -0.1 } },
      derived: [],
    });
    expect(await runAt(0.7)).toMatchObject({
      run: {
        output: {
          tripped: true,
          current: 0.7,
          previous: 0.8,
          baseline: 0.9,
          change: -0.2,
          direction: "down",
        },
      },
      derived: [{ node: { kind: "witness" } }],
    });
    expect((await runAt(0.6)).run.output.tripped).toBe(false);
  });

  test("exactly delta trips it, and its concern goes within half of delta of where it fell from", async () => {
    const { s, runAt } = await steerable({ operation: "watch" }, 0.85);
    const [{ node: concern }] = (await runAt(0.7)).derived;

    expect((await runAt(0.774)).derived).toEqual([]);
    expect(await runAt(0.775)).toMatchObject({ run: { output: { tripped: false } } });
    expect(await s.status(concern)).toBe("withdrawn");
  });

  test("with its target in its own bundle it trips once", async () => {
    const s = await openTestStore();
    const claim = await s.cell();
    const watch = await s.program([claim], {
      operation: "watch",
      params: { concernTarget: claim.handle },
    });
    await s.cell({ actor: "bo", concerns: claim });

    const trips = [];
    for (let run = 0; run < 3; run += 1) trips.push((await output(s, watch)).tripped);

    expect(trips).toEqual([true, false, false]);
    expect((await s.call("explain", { ref: claim.id })).challengers).toHaveLength(2);
  });

  test("a mean over too many members draws a warning, and min sees one of them fall", async () => {
    const s = await openTestStore();
    const members = [await s.cell(), await s.cell(), await s.cell(), await s.cell()];
    const mean = await s.program(members, { operation: "watch" });
    const min = await s.program(members, { operation: "watch", params: { aggregate: "min" } });
    await s.verdict("unit", "refuted", members[0]);

    expect([mean.warnings, min.warnings]).toMatchObject([[{ code: "watch_too_wide" }], []]);
    expect([(await output(s, mean)).tripped, (await output(s, min)).tripped]).toEqual([
      false,
      true,
    ]);
  });

  test("a loop is refused, whether a program or an edit of a bundle closes it", async () => {
    const s = await openTestStore();
    const [a, b, c] = [await s.cell(), await s.cell(), await s.cell()];
    const watch = (member, target) =>
      s.program([member], { operation: "watch", params: { concernTarget: target.id } });
    const first = await watch(a, b);
    await watch(b, c);

    await expect(watch(c, a)).rejects.toMatchObject({ code: "program_loop" });
    await expect(
      s.call("hyperedge.update", {
        ref: first.hyperedgeId,
        changes: { members: [{ nodeId: c.id }] },
      }),
    ).rejects.toMatchObject({ code: "program_loop" });
  });
});

test("drift names the movers, largest first", async () => {
  const s = await openTestStore();
  const [nudged, refuted, still] = [await s.cell(), await s.cell({ title: "Hit" }), await s.cell()];
  const drift = await s.program([nudged, refuted, still], { operation: "drift" });
  await s.cell({ actor: "bo", concerns: nudged });
  await s.verdict("unit", "refuted", refuted);
  const topMover = {
    nodeId: refuted.id,
    title: "Hit",
    previous: 0.7,
    current: 0.191,
    change: -0.509,
  };

  expect(await output(s, drift)).toMatchObject({
    tripped: true,
    topMover,
    movers: [topMover, { nodeId: nudged.id }],
  });
  expect(await output(s, drift)).toMatchObject({ movers: [], topMover: null });
});

describe("quorum", () => {
  test("one actor cannot fill it, and a contradicted approval stops counting", async () => {
    const s = await openTestStore();
    const [own, again, other] = [
      await s.cell(),
      await s.cell(),
      await s.cell({ actor: "bo", stated: 1 }),
    ];
    const alone = await s.program([own, again], { operation: "quorum" });
    const quorum = await s.program(
      [[own, "approval"], [other, "approval"], await s.cell({ actor: "cy" })],
      {
        operation: "quorum",
        params: { minEff: 0.1 },
      },
    );

    expect(await s.call("gate", { program: alone.id })).toMatchObject({
      passed: false,
      approverCount: 1,
      shortfall: 1,
    });
    expect(await derive(s, quorum)).toMatchObject({
      run: {
        output: { passed: true, tripped: false, approving: [{ actor: "ana" }, { actor: "bo" }] },
      },
      derived: [{ accepted: true }],
    });
    expect((await derive(s, quorum)).derived[0].duplicateOf).toBeDefined();

    await s.cell({ actor: "di", stated: 0.5, contradicts: other });
    expect(await output(s, quorum)).toMatchObject({
      passed: false,
      tripped: true,
      approverCount: 1,
    });
  });

  test("actors, distinctActors, role and minEff narrow it, and a program's cell never approves", async () => {
    const s = await openTestStore();
    const first = await s.cell();
    const [{ node: witness }] = (
      await derive(s, await s.program([first], { operation: "emit_witness" }))
    ).derived;
    const members = [
      first,
      await s.cell(),
      await s.cell({ actor: "bo" }),
      await s.cell({ actor: "cy", stated: 0.6 }),
      witness,
    ];
    const count = async (params) =>
      (await output(s, await s.program(members, { operation: "quorum", params }))).approverCount;

    expect([
      await count({}),
      await count({ distinctActors: false }),
      await count({ actors: ["bo"] }),
      await count({ minEff: 0.6 }),
      await count({ role: "signoff" }),
    ]).toEqual([2, 3, 1, 3, 0]);
  });
});

test("trend trips on a streak, or on a steep slope", async () => {
  const slow = await steerable({ operation: "trend", params: { window: 4 } }, 0.9);
  const outputs = [];
  for (const value of [0.89, 0.87, 0.84, 0.85]) outputs.push((await slow.runAt(value)).run.output);

  expect(outputs.map((each) => each.tripped)).toEqual([false, false, true, false]);
  expect(outputs[2]).toMatchObject({
    series: [0.9, 0.89, 0.87, 0.84],
    direction: "down",
    slope: -0.02,
    acceleration: -0.01,
  });
  expect(outputs[3].series).toHaveLength(4);

  const steep = await steerable({ operation: "trend" }, 0.5);
  expect((await steep.runAt(0.6)).run.output).toMatchObject({ tripped: true, direction: "up" });
});

test("emit_witness files a snapshot, and tag_projection unites a family", async () => {
  const s = await openTestStore();
  const members = [
    await s.cell({ tags: { topics: ["b", "a"] } }),
    await s.cell({ tags: { topics: ["a"], teams: ["web"] } }),
  ];
  const { run, derived } = await derive(s, await s.program(members, { operation: "emit_witness" }));
  const values = async (params) =>
    (await output(s, await s.program(members, { operation: "tag_projection", params }))).values;

  expect([run.output.members.length, derived[0].node.body]).toEqual([
    2,
    expect.stringContaining(members[1].handle),
  ]);
  expect([
    await values({}),
    await values({ family: "teams" }),
    await values({ family: "constructor" }),
  ]).toEqual([["a", "b"], ["web"], []]);
});

describe("custom", () => {
  const custom = (source, rest) => ({ operation: "custom", source, ...rest });

  test("gets the bundle, its params, its state and the time, and can be a gate", async () => {
    const s = await openTestStore();
    const source = `const least = (members) => Math.min(...members.map((m) => m.effective));
      export default (bundle, params, state, now) =>
        ({ output: { passed: least(bundle.members) >= params.floor, runs: state, now }, state: state + 1 });`;
    const program = await s.program([await s.cell()], custom(source, { params: { floor: 0.8 } }));

    expect([await output(s, program), (await output(s, program)).runs]).toEqual([
      { passed: false, runs: 1, now: START },
      2,
    ]);
    expect(await s.call("gate", { program: program.id })).toMatchObject({
      status: "fail",
      passed: false,
    });
  });

  test.each([
    ["returns nothing", "undefined", /malformed/],
    ["returns a bare output", "{ current: 1 }", /malformed/],
    [
      "nests without end",
      "{ output: Array(99).fill().reduce((inner) => ({ inner }), {}) }",
      /deeper/,
    ],
    [
      "aims at a cell that it did not declare",
      "{ output: {}, state: 9, proposals: [{ slot: 'concern', title: 'x', contradicts: [bundle.members[0].nodeId] }] }",
      /targets/,
    ],
    [
      "files a credential",
      "{ output: {}, state: 9, proposals: [{ slot: 'witness', title: 'pass' + 'word' + '=hunter2' }] }",
      /refused/,
    ],
  ])(
    "one that %s is an error run, which files nothing and moves no state",
    async (_, result, error) => {
      const s = await openTestStore();
      const source = `(bundle, params, state, now) => now === ${START + 1} ? (${result}) : { output: { state }, state: 1 };`;
      const program = await s.program([await s.cell()], custom(source));

      s.clock.now += 1;
      expect((await derive(s, program)).run).toMatchObject({
        output: null,
        error: expect.stringMatching(error),
      });

      s.clock.now += 1;
      expect([await output(s, program), (await s.stats()).nodes]).toEqual([{ state: 1 }, 1]);
    },
  );

  test("a writer's source is held, and is not run until it is approved", async () => {
    const s = await openTestStore();
    const writer = { actor: "agent", role: "writer" };
    const { hyperedgeId: edge } = await s.program([await s.cell()]);
    const spec = custom("() => ({ output: { current: 1 } })", { name: "mine" });
    const held = await s.call("program.add", { edge, spec }, writer);

    expect([held.held, (await s.stats()).programs]).toEqual([true, 1]);
    await expect(s.call("program.test", { ref: edge, spec }, writer)).rejects.toMatchObject({
      code: "forbidden",
    });

    await s.call("review.approve", { id: held.reviewId });
    expect(await output(s, { id: "mine" })).toEqual({ current: 1 });
  });

  test("does not read its own contradictions, not even through their author's trust", async () => {
    const s = await openTestStore();
    const claims = [await s.cell({ stated: 1 }), await s.cell({ stated: 1 })];
    const source = `({ members }) => ({ output: { current: members[0].effective },
      proposals: [{ slot: "concern", title: "No", contradicts: members.map((m) => m.nodeId) }] })`;
    const program = await s.program(
      claims,
      custom(source, { targets: claims.map((claim) => claim.handle) }),
    );
    await derive(s, program);

    expect([await s.effective(claims[0]), await output(s, program)]).toEqual([
      0.137,
      { current: 1 },
    ]);
  });

  test("a purge reaches the text that it copied", async () => {
    const s = await openTestStore();
    const member = await s.cell({ title: "zanzibarquokka" });
    const source = `({ members: [{ title }] }) =>
      ({ output: { title }, state: title, proposals: [{ slot: "witness", title: "Saw " + title }] })`;
    const { run } = await derive(s, await s.program([member], custom(source)));

    expect((await s.call("purge", { refs: [member.id], apply: true })).cells).toHaveLength(2);
    expect(bytesOnDisk(s.db)).not.toContain("quokka");
    await expect(s.call("program.replay", { run: run.id })).rejects.toThrow(/purge/);
  });
});

test.each([
  [{ operation: "watch", params: { delta: 0 } }, "params.delta"],
  [{ operation: "watch", params: { concernTarget: "abcdef12" } }, "params.concernTarget"],
  [{ operation: "quorum", params: { k: 0 } }, "params.k"],
  [{ operation: "custom" }, "source"],
  [{ operation: "custom", source: " ".repeat(3e5).concat("1") }, "source"],
  [{ source: "() => 1" }, "source"],
  [{ params: { require: [], maxAge: "1h" } }, "params.maxAge"],
  [{ schedule: {} }, "schedule"],
  [{ schedule: { every: "1ms" } }, "schedule.every"],
  [{ schedule: { cron: "61 * * * *" } }, "schedule.cron"],
  [{ schedule: { cron: "0 0 30 2 *" } }, "schedule.cron"],
  [{ schedule: { cron: "2030-01-01T00:00:00" } }, "schedule.cron"],
  [{ schedule: { cron: "0 9 * * 1", tz: "Mars/Base" } }, "schedule.tz"],
])("bad spec %# is refused when it is added", async (spec, field) => {
  const s = await openTestStore({ db: ":memory:" });

  await expect(s.program([await s.cell()], spec)).rejects.toMatchObject({ field });
});

describe("rehearsals", () => {
  test("test tries a spec and stores nothing", async () => {
    const s = await openTestStore();
    const { hyperedgeId: ref } = await s.program([await s.cell()]);
    const before = await s.stats();

    expect(
      await s.call("program.test", { ref, spec: { operation: "gate", params: { minEff: 0.9 } } }),
    ).toMatchObject({
      output: { status: "fail" },
      proposals: [{ slot: "witness" }],
    });
    expect(await s.stats()).toEqual(before);
  });

  test("backtest finds each past trip, by a write or an expiry, for a bundle made since", async () => {
    const s = await openTestStore();
    const hour = (count) => new Date(START + count * HOUR).toISOString();
    const claim = await s.cell();
    const steps = [
      () => s.cell(),
      () => s.cell({ actor: "bo", contradicts: claim, policy: { expires_at: hour(2.5) } }),
      () => s.cell(),
      () => s.verdict("unit", "refuted", claim),
      () => s.program([claim], { name: "deploy" }),
    ];

    let last;
    for (const step of steps) {
      s.clock.now += HOUR;
      last = await step();
    }

    const gate = await s.call("program.backtest", { ref: "deploy", since: "1d" });
    const watch = await s.call("program.backtest", {
      ref: last.hyperedgeId,
      spec: { operation: "watch" },
      since: "2h",
    });

    expect(gate.trips.map(({ at, alert }) => [at, alert])).toEqual([
      [hour(2), "firing"],
      [hour(2.5), "resolved"],
      [hour(4), "firing"],
    ]);
    expect([gate.runs, watch.trips.map((trip) => trip.at), (await s.stats()).runs]).toEqual([
      4,
      [hour(4)],
      0,
    ]);
  });

  test("replay reproduces a run after the graph, the clock and the spec have moved on", async () => {
    const s = await openTestStore();
    const claim = await s.cell();
    const source =
      "({ members }) => ({ output: { e: members[0].effective, at: Date.now(), dice: Math.random() } })";
    const program = await s.program([claim], { operation: "custom", source });
    const { run } = await derive(s, program);

    s.clock.now += HOUR;
    await s.cell({ contradicts: claim });
    await s.call("program.update", { program: program.id, spec: { operation: "score" } });

    expect(await s.call("program.replay", { run: run.id.slice(0, 8) })).toMatchObject({
      matches: true,
      output: run.output,
    });
  });
});

test("run history is kept to a count and an age, and the run counter outlives it", async () => {
  const s = await openTestStore();
  const program = await s.program([await s.cell()], { name: 'a "b"' });
  for (let run = 0; run < 5; run += 1) await derive(s, program);

  expect(await s.call("program.retention", { runs: 3, maxAge: "1h" })).toMatchObject({
    removed: 2,
  });
  await derive(s, program);
  expect((await s.stats()).runs).toBe(3);

  s.clock.now += 2 * HOUR;
  await derive(s, program);
  expect((await s.stats()).runs).toBe(1);

  const labels = `program="a \\"b\\"",id="${program.id}",operation="gate"`;
  expect((await s.call("metrics")).text.split("\n")).toEqual(
    expect.arrayContaining([
      `recall_program_runs_total{${labels},result="ok"} 7`,
      `recall_program_value{${labels}} 0.85`,
      `recall_program_status{${labels},status="pass"} 1`,
      `recall_program_status{${labels},status="fail"} 0`,
      "recall_worker_lag_seconds 0",
    ]),
  );
});
