import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatedClaim, NEW, NEWER } from "../../testing/checks.js";
import { declared } from "../../testing/releases.js";
import { chance, times } from "../../testing/solver.js";
import { temporaryFolder } from "../../testing/store.js";

const random = chance(5);
const latencies = (size, factor = 1) =>
  times(size, () => Math.round(factor * 200 * Math.exp(random.normal() / 5)));
const counts = (errors, requests) => `errors,requests\n${errors},${requests}\n`;
const USUAL = latencies(3000);

function filesOf(sides) {
  const folder = temporaryFolder();

  return Object.fromEntries(
    Object.entries(sides).map(([side, data]) => {
      writeFileSync(join(folder, side), Array.isArray(data) ? data.join("\n") : data);

      return [side, join(folder, side)];
    }),
  );
}

async function canary() {
  const s = await gatedClaim();
  const usual = { check: "canary", cell: [s.claim.id], dir: s.dir, commit: NEW };
  const compare = (baseline, candidate, input) =>
    s.call("checker.compare", { ...usual, ...filesOf({ baseline, candidate }), ...input });

  return { ...s, compare };
}

test("a gate stays shut until the samples show that the canary is not worse", async () => {
  const s = await canary();
  const candidate = latencies(3000);
  const early = await s.compare(USUAL, candidate.slice(0, 20));

  expect(early).toMatchObject({ verdict: "partial", part: "latency", commit: NEW });
  expect(early.reason).toMatch(
    /^inconclusive so far at the margin of \+10%, on 3000 and 20 samples; p50 .* to \+∞\]/,
  );
  expect(await s.status(NEW)).toBe("inconclusive");

  const { verdict, metrics } = await s.compare(USUAL, candidate);

  expect([verdict, await s.status(NEW)]).toEqual(["verified", "pass"]);
  expect(Math.max(metrics["p50.upper"], metrics["p95.upper"])).toBeLessThan(0.1);
  expect(metrics["p50.lower"]).toBeLessThan(metrics["p50.effect"]);

  await s.compare(USUAL, [...candidate, ...latencies(3000, 1.14)]);
  expect(await s.status(NEW)).toBe("inconclusive");
});

test("a slow tail refutes, and no other try on that commit undoes it but a rollback", async () => {
  const s = await canary();
  const refuted = await s.compare(USUAL, [...latencies(900), ...latencies(100, 5)]);

  expect(refuted.verdict).toBe("refuted");
  expect((await s.gate({ commit: NEW })).reasons.join()).toContain(
    "worse by more than the margin of +10%",
  );

  expect(await s.compare(USUAL, latencies(3000), { margin: "900%" })).toMatchObject({
    verdict: "refuted",
    reported: "verified",
  });
  expect(await s.status(NEW)).toBe("fail");
  expect((await s.compare(USUAL, latencies(3000), { commit: NEWER })).verdict).toBe("verified");

  await s.rollback(refuted);
  expect(await s.status(NEW)).toBe("pass");
});

test("a good error rate does not answer for a latency that is undecided", async () => {
  const s = await canary();

  await s.compare(USUAL, latencies(10));
  expect(await s.compare(counts(0, 50_000), counts(1, 50_000))).toMatchObject({
    verdict: "partial",
    reported: "verified",
    part: "errors",
  });
  expect(await s.status(NEW)).toBe("inconclusive");
});

test("a file that has gone empty ends the pass of the look before", async () => {
  const s = await canary();

  await s.compare(USUAL, latencies(3000));
  await expect(s.compare(USUAL, "")).rejects.toThrow("In the candidate: The CSV holds no numbers");
  expect(await s.status(NEW)).toBe("inconclusive");

  await s.compare(USUAL, latencies(3000));
  expect(await s.status(NEW)).toBe("pass");
});

test.each([
  [counts(0, 10), counts(0, 10), {}, "partial"],
  [counts(10, 10_000), counts(90, 10_000), {}, "refuted"],
  [
    "minute;Requests;Errors\n1;6000;5\n2;4000;5\n",
    "Requests;Errors\r\n10000;12\r\n",
    { margin: "+0.005" },
    "verified",
  ],
  [counts(0, 90_000), counts(0, 90_000), { margin: "50%" }, "partial"],
  [times(500, () => 0), times(500, (n) => n % 2), { measure: "errors" }, "refuted"],
  [times(900, () => 100), times(900, () => 110), {}, "partial"],
  [times(900, () => 100), times(900, () => 104), { margin: "+5", percentile: ["p90"] }, "verified"],
  [
    'url,status,Latency (ms)\n/a,200,"1,200.5"\n',
    "url,status,Latency (ms)\n/a,200,3000.5\n",
    {},
    "partial",
  ],
])("comparison %# gets its verdict", async (baseline, candidate, input, verdict) => {
  expect((await (await canary()).compare(baseline, candidate, input)).verdict).toBe(verdict);
});

test("what could pass a bad canary by mistake is refused, and records nothing", async () => {
  const s = await canary();

  for (const [baseline, candidate, cause, input] of [
    [USUAL, latencies(9), "a share or an amount", { margin: "0.1" }],
    [USUAL, latencies(9), "at least 1 and below 100", { percentile: ["0.99"] }],
    [counts(1, 90), counts(1, 99), "a rate is from 0 to 1", { margin: "+1" }],
    [USUAL, USUAL, "the same samples"],
    [USUAL, USUAL.map((ms) => ms / 1000), "over 100 times as fast"],
    [USUAL, [200, -1, 210], "is negative"],
    [USUAL, "200\nNaN\n", "Line 2, column 1"],
    [USUAL, counts(1, 99), "the other error counts"],
    [[0, 0, 0, 1], [0, 1, 1, 1], "does not seem to hold latencies"],
    ["status\n200\n", "status\n200\n500\n", "does not seem to hold latencies"],
    ["success\n1\n", "success\n0\n", "seems to count successes", { measure: "errors" }],
    [
      "ok,requests\n99,100\n",
      "ok,requests\n50,100\n",
      "seems to count successes",
      { measure: "errors" },
    ],
    ["1,900\n", "5,900\n", "has 2 columns"],
    [counts(1, 90), counts(99, 1), "which are no fewer"],
    [counts(1, 90), `${counts(0, 30)}1,60\n1,90\n`, "running totals"],
  ]) {
    await expect(s.compare(baseline, candidate, input)).rejects.toThrow(cause);
  }

  expect((await s.call("checker.ledger")).ledger).toEqual([]);
});

test("under a policy, a comparison and the check's own numbers each wait for the other", async () => {
  const s = await declared({
    checks: { canary: { metrics: { memory: { max: 500 } } } },
    gates: { production: { require: ["canary"] } },
  });
  const compare = (candidate) =>
    s.call("checker.compare", {
      check: "canary",
      dir: s.dir,
      ...filesOf({ baseline: USUAL, candidate }),
    });

  await compare(latencies(20));
  await s.measure("canary", "memory=400");
  expect(await s.status()).toBe("inconclusive");

  await compare(latencies(3000));
  expect(await s.status()).toBe("pass");
});
