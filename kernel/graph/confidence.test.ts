import { describe, expect, test } from "vitest";
import { HOUR, openTestStore, START } from "../../testing/store.js";

async function repeat(count, write) {
  const written = [];
  for (let index = 0; index < count; index += 1) written.push(await write(index));

  return written;
}

async function record(s, stated, contradicted) {
  const others = await repeat(9, () => s.cell({ stated }));
  for (const other of others.slice(0, contradicted))
    await s.cell({ actor: "bo", contradicts: other });
}

// Each case starts from cell A by ana, stated 0.7, and gives A's effective confidence.
const CASES = [
  ["alone", 0.7, async () => {}],
  ["contradicted at 0.85", 0.285, (s, a) => s.cell({ actor: "bo", stated: 0.85, contradicts: a })],
  ["contradicted by one actor", 0.337, (s, a) => s.cell({ actor: "bo", contradicts: a })],
  [
    "contradicted by two",
    0.169,
    (s, a) => repeat(2, (i) => s.cell({ actor: `b${i}`, contradicts: a })),
  ],
  [
    "contradicted five times by one actor at 0.3",
    0.525,
    (s, a) => repeat(5, () => s.cell({ actor: "bo", stated: 0.3, contradicts: a })),
  ],
  ["one support", 0.791, (s, a) => s.cell({ actor: "bo", supports: a })],
  ["one concern", 0.498, (s, a) => s.cell({ actor: "bo", concerns: a })],
  ["a check refutes it", 0.191, (s, a) => s.verdict("unit", "refuted", a)],
  [
    "the same check then verifies it",
    0.827,
    async (s, a) => {
      await s.verdict("unit", "refuted", a);
      await s.verdict("unit", "verified", a);
    },
  ],
  [
    "one check refutes it and another verifies it",
    0.318,
    async (s, a) => {
      await s.verdict("unit", "refuted", a);
      await s.verdict("lint", "verified", a);
    },
  ],
  [
    "a check refutes it and twenty actors support it",
    0.341,
    async (s, a) => {
      await s.verdict("unit", "refuted", a);
      await repeat(20, (i) => s.cell({ actor: `fan${i}`, supports: a }));
    },
  ],
  [
    "B contradicts it, then a check refutes B",
    0.7,
    async (s, a) => s.verdict("unit", "refuted", await s.cell({ actor: "bo", contradicts: a })),
  ],
  [
    "one actor: B contradicts A, C contradicts B",
    0.337,
    async (s, a) => {
      const b = await s.cell({ contradicts: a });
      const c = await s.cell({ contradicts: b });

      expect([await s.effective(b), await s.effective(c)]).toEqual([0.337, 0.7]);
    },
  ],
  [
    "B supersedes A, C supersedes B",
    0,
    async (s, a) => {
      const b = await s.cell({ supersedes: a });
      const c = await s.cell({ supersedes: b });

      expect([await s.effective(b), await s.effective(c)]).toEqual([0, 0.7]);
    },
  ],
  [
    "B contradicts A, C supersedes B",
    0.337,
    async (s, a) =>
      s.cell({ actor: "cy", supersedes: await s.cell({ actor: "bo", contradicts: a }) }),
  ],
  [
    "B contradicts A, C supersedes B and supports A",
    0.791,
    async (s, a) =>
      s.cell({
        actor: "cy",
        supports: a,
        supersedes: await s.cell({ actor: "bo", contradicts: a }),
      }),
  ],
  ["its author has nine more at 0.7, three contradicted", 0.7, (s) => record(s, 0.7, 3)],
  [
    "its author has nine more at 0.9, five contradicted",
    0.476,
    async (s, a) => {
      await record(s, 0.9, 5);

      expect((await s.call("explain", { ref: a.id })).trust).toBe(0.68);
    },
  ],
];

test.each(CASES)("%s: %d, and 0.7 again once rolled back", async (_, expected, arrange) => {
  const s = await openTestStore();
  const a = await s.cell();
  await arrange(s, a);

  expect(await s.effective(a)).toBe(expected);

  s.clock.now += HOUR;
  const { rollback: entries } = await s.call("rollback.list");
  for (const { id } of entries.slice(0, -1)) await s.call("rollback.apply", { id });

  expect(await s.effective(a)).toBe(0.7);
  expect(await s.effective(a, new Date(START).toISOString())).toBe(expected);
});

describe("verdicts", () => {
  test.each(["unverifiable", "error", "partial"])(
    "%s ends a support but no refutation",
    async (doubt) => {
      const s = await openTestStore();
      const [good, bad] = [await s.cell(), await s.cell()];
      await s.verdict("unit", "verified", good);
      await s.verdict("unit", "refuted", bad);
      for (const cell of [good, bad]) await s.verdict("unit", doubt, cell);

      expect([await s.effective(good), await s.effective(bad)]).toEqual([0.7, 0.191]);
    },
  );

  test("an older commit's late result and another branch's are recorded but do not stand", async () => {
    const s = await openTestStore();
    const a = await s.cell();
    const main = { branch: "refs/heads/main", trackedBranch: "main" };
    await s.verdict("unit", "refuted", a, { ...main, committedAt: "2026-03-02T10:00:00Z" });
    await s.verdict("unit", "verified", a, { ...main, committedAt: "2026-03-01T10:00:00Z" });
    await s.verdict("unit", "verified", a, { branch: "feature", trackedBranch: "main" });

    const { effective, leftOut } = await s.call("explain", { ref: a.id });

    expect(effective).toBe(0.191);
    expect(leftOut.map((edge) => edge.reason)).toEqual([
      "it is not from the tracked branch",
      "this check has a later verdict",
    ]);
  });

  test("source and test-result members are not judged, and metadata.check names the check", async () => {
    const s = await openTestStore();
    const [claim, log] = [await s.cell(), await s.cell()];
    const members = [{ nodeId: claim.id }, { nodeId: log.id, role: "test-result" }];
    const post = (kind, title) =>
      s.call("hyperedge.add", { edge: { kind, title, members, metadata: { check: "e2e" } } });

    await post("test-contradicts", "run 1");
    expect([await s.effective(claim), await s.effective(log)]).toEqual([0.191, 0.7]);

    await post("test-supports", "run 2");
    expect(await s.effective(claim)).toBe(0.827);
  });
});

describe("trust", () => {
  test("neither self-correction nor a red build lowers it", async () => {
    const s = await openTestStore();
    const cells = await repeat(8, () => s.cell({ stated: 1 }));
    for (const cell of cells.slice(0, 4)) await s.cell({ contradicts: cell });
    for (const cell of cells.slice(4)) await s.verdict("unit", "refuted", cell);

    expect((await s.call("calibration")).actors).toMatchObject([{ provenWrong: 0, trust: 1 }]);
  });

  test("a freeze on several cells proves nobody wrong, while it lasts or after", async () => {
    const s = await openTestStore();
    const cells = await repeat(4, () => s.cell({ stated: 1 }));
    await s.cell({
      actor: "bo",
      contradicts: cells.slice(0, 2),
      policy: { expires_at: "2026-03-04T12:30Z" },
    });
    expect(await s.call("explain", { ref: cells[0].id })).toMatchObject({ trust: 1, broken: true });
    s.clock.now += HOUR;

    expect(await s.call("explain", { ref: cells[0].id })).toMatchObject({
      trust: 1,
      challenge: 0,
      leftOut: [{ reason: "its source has expired" }],
    });
    expect((await s.call("calibration")).actors).toMatchObject([
      { actor: "ana", cells: 4, provenWrong: 0, meanStated: 1, trust: 1, brier: 0 },
      { actor: "bo", cells: 1, provenWrong: 0, meanStated: 0.7, trust: 1, brier: 0.09 },
    ]);
  });
});

test("a line sent back twenty times as support is one voice and one cell", async () => {
  const s = await openTestStore();
  const a = await s.cell({ title: "TTL is 60s" });
  await repeat(20, () => s.cell({ actor: "bo", title: "TTL is 60s", supports: a }));

  expect(await s.effective(a)).toBe(0.791);
  expect((await s.stats()).nodes).toBe(2);
});

test("explain names each edge that was left out, and each fallen premise", async () => {
  const s = await openTestStore();
  const premise = await s.cell({ actor: "di" });
  const a = await s.cell({ depends_on: premise });
  const strong = await s.cell({ actor: "bo", contradicts: a });
  const weak = await s.cell({ actor: "bo", concerns: a });
  const gone = await s.cell({ actor: "cy", supports: a });
  await s.call("forget", { ref: gone.id });
  await s.cell({ actor: "cy", contradicts: premise });

  expect(await s.call("explain", { ref: a.id })).toMatchObject({
    effective: 0.337,
    supporters: [],
    challengers: [{ id: strong.id, actor: "bo", weight: 0.7 }],
    leftOut: [
      { id: gone.id, reason: "its source is withdrawn" },
      { id: weak.id, reason: expect.stringContaining("one voice") },
    ],
    fallenPremises: [{ id: premise.id, reason: "contradicted" }],
  });
});

test("a pairwise hyperedge links cells that already exist, while it stands", async () => {
  const s = await openTestStore();
  const [a, b] = [await s.cell(), await s.cell({ actor: "bo" })];
  const members = [{ nodeId: b.id, role: "source" }, { nodeId: a.id }];
  const edge = { kind: "contradicts", title: "Linked later", members };

  await expect(s.call("hyperedge.add", { edge })).rejects.toMatchObject({ code: "forbidden" });

  const { id } = await s.call("hyperedge.add", { edge }, { actor: "bo" });
  expect(await s.effective(a)).toBe(0.337);

  await s.call("hyperedge.withdraw", { ref: id });
  expect(await s.effective(a)).toBe(0.7);
});
