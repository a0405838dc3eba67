import { describe, expect, test } from "vitest";
import * as z from "zod";
import { contribute, definePlugin, SOLVERS } from "../plugins/sdk/index.js";
import { chance, times } from "../testing/solver.js";
import { bytesOnDisk, openTestStore } from "../testing/store.js";
import { solvers } from "./built-in/index.js";

const exampleOf = (name) => solvers.find((solver) => solver.name === name).example;
const QUBO = exampleOf("qubo");
const ENDLESS = { ...QUBO, method: "anneal", sweeps: 1_000_000, restarts: 10_000 };

async function open(...added) {
  const contributions = [contribute(SOLVERS, () => added)];
  const plugins = [definePlugin({ name: "mine", version: "1", apiVersion: 1, contributions })];
  const store = await openTestStore({ plugins });
  const run = (name, input, options, identity) =>
    store.call("solver.run", { name, input, derive: true, ...options }, identity);

  return { ...store, run };
}

const half = (changes) => ({
  name: "half",
  version: "1",
  summary: "Half of a number",
  contracts: ["exact"],
  input: () => z.object({ n: z.number() }),
  output: () => z.number(),
  contract: () => ({ kind: "exact" }),
  solve: ({ n }) => ({ status: "solved", result: n / 2 }),
  verify: ({ n }, result) => ({
    verdict: result + result === n ? "verified" : "refuted",
    detail: `twice that is ${result + result}`,
  }),
  ...changes,
});

describe("claims", () => {
  test("every solver's own example becomes a claim", async () => {
    const s = await open();
    const listed = (await s.call("solver.list")).solvers;

    for (const { name } of listed) {
      const { example, input } = await s.call("solver.show", { name });

      expect(Object.keys(input.properties)).toEqual(expect.arrayContaining(Object.keys(example)));
      expect(await s.run(name, example)).toMatchObject({ verified: true, issues: [] });
    }

    expect([listed.length, (await s.stats()).active, s.notices]).toEqual([
      solvers.length,
      solvers.length,
      [],
    ]);
  });

  test("a claim is addressable, and holds what it took to make", async () => {
    const s = await open();
    const { node, inputDigest } = await s.run("qubo", QUBO, { seed: 7 });
    const shown = await s.call("cell.show", { ref: node.cellAddress });

    expect(shown).toMatchObject({ kind: "computation", effectiveConfidence: 0.99 });
    expect(JSON.parse(shown.body)).toMatchObject({
      solver: { name: "qubo", version: "2" },
      inputDigest,
      seed: 7,
      contract: { kind: "exact" },
      cost: { solveMs: expect.any(Number), verifyMs: expect.any(Number) },
      result: { x: [1, 0, 1], energy: -2 },
    });
  });

  test("without derive nothing is written, and a reader cannot derive", async () => {
    const s = await open();
    const reader = { role: "reader" };

    expect((await s.run("qubo", QUBO, { derive: false }, reader)).result.energy).toBe(-2);
    await expect(s.run("qubo", QUBO, {}, reader)).rejects.toMatchObject({ code: "forbidden" });
    expect((await s.stats()).journal).toBe(0);
  });

  test("a gate tells the contracts apart, and a heuristic is never called optimal", async () => {
    const s = await open();
    const runs = [
      await s.run("qubo", QUBO),
      await s.run("lp", exampleOf("lp")),
      await s.run("qubo", { ...QUBO, method: "anneal" }),
    ];
    const passed = [];

    for (const { node } of runs) {
      const { id } = await s.program([node], { params: { minEff: 0.9 } });
      passed.push((await s.call("gate", { program: id })).passed);
    }

    expect(runs.map(({ node }) => node.effectiveConfidence)).toEqual([0.99, 0.95, 0.7]);
    expect(passed).toEqual([true, true, false]);
    expect(runs[2].node.summary).toContain("a better result may exist");
    expect(JSON.stringify(runs[2])).not.toMatch(/optim|exact|no assignment/);
  });

  test("the same problem is answered from the graph, without solving", async () => {
    let solves = 0;
    const s = await open(half({ solve: () => ({ status: "solved", result: ++solves && 2 }) }));
    const first = await s.run("half", { n: 4 });
    const again = await s.run("half", { n: 4 }, { derive: false, seed: 9 });

    expect([again, solves]).toEqual([{ ...first, cached: true }, 1]);

    const fresh = await s.run("half", { n: 4 }, { fresh: true });

    expect([fresh.cached, fresh.node.id, solves]).toEqual([false, first.node.id, 2]);
  });

  test("a problem is the same however it is written, but a heuristic's seed counts", async () => {
    const s = await open();
    const anneal = async (seed) =>
      (await s.run("qubo", { ...QUBO, method: "anneal" }, { seed })).cached;
    await s.run("qubo", QUBO);

    const transposed = await s.run("qubo", undefined, { csv: "-1,0,0\n2,-1,0\n0,2,-1\n" });

    expect(transposed.cached).toBe(true);
    expect([await anneal(1), await anneal(2), await anneal(1)]).toEqual([false, false, true]);
  });

  test("another version of a solver does not reuse a claim", async () => {
    const solver = half();
    const s = await open(solver);
    await s.run("half", { n: 4 });
    solver.version = "2";

    expect((await s.run("half", { n: 4 })).cached).toBe(false);
  });

  test("runs at the same time share one claim", async () => {
    const s = await open();
    const runs = await Promise.all(times(4, () => s.run("qubo", QUBO)));

    expect(new Set(runs.map(({ node }) => node.id)).size).toBe(1);
    expect((await s.stats()).nodes).toBe(1);
  });

  test("a refuted claim answers nothing, and solving again does not shed the verdict", async () => {
    const s = await open();
    const { node } = await s.run("qubo", QUBO);
    await s.verdict("audit", "refuted", node);

    const again = await s.run("qubo", QUBO);

    expect([again.cached, again.node.id]).toEqual([false, node.id]);
    expect(again.node.effectiveConfidence).toBeLessThan(0.5);
  });

  test("a withdrawn claim is made again", async () => {
    const s = await open();
    const { node } = await s.run("qubo", QUBO);
    await s.call("forget", { ref: node.id, reason: "clean-up" });

    expect(await s.run("qubo", QUBO)).toMatchObject({ cached: false, node: { status: "active" } });
  });

  test("a writer's look-alike cell answers nothing", async () => {
    const s = await open();
    const real = await s.run("qubo", QUBO, { derive: false });
    await s.cell({ kind: "computation", body: JSON.stringify(real) });

    expect((await s.run("qubo", QUBO)).cached).toBe(false);
  });

  test("a result too large for a cell is returned whole, and claimed by its digest", async () => {
    const s = await open();
    const input = { signal: chance(1).vector(20_000), taps: [1] };
    const [first, again] = [await s.run("fir", input), await s.run("fir", input)];

    expect(JSON.parse(first.node.body)).toMatchObject({
      result: null,
      resultDigest: first.resultDigest,
    });
    expect([again.result.output, again.node.id]).toEqual([input.signal, first.node.id]);
    expect(s.notices[0]).toContain("only its digest");
  });

  test("a result goes through the firewall", async () => {
    const s = await open();
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    const { node, issues } = await s.run("count-min", { items: [token] });

    expect([node, issues[0].code]).toEqual([undefined, "secret_refused"]);
    expect(bytesOnDisk(s.db)).not.toContain(token);
  });
});

describe("a problem without a result", () => {
  const kalman = exampleOf("kalman");
  const system = {
    rhs: [1, 2],
    entries: [
      [0, 0, 1],
      [1, 1, 9],
    ],
  };

  test.each([
    ["fir", { signal: [1, Number.NaN], taps: [1] }, "not_finite", "input.signal.1"],
    ["fir", { signal: [1, null], taps: [1] }, "not_finite", "input.signal.1"],
    ["fir", { signal: [1], taps: ["-Infinity"] }, "not_finite", "input.taps.0"],
    ["kalman", { ...kalman, measurements: [1, null] }, "not_finite", "input.measurements.1"],
    ["kalman", { ...kalman, measurements: [[1, 2]] }, "dimension_mismatch", "input.measurements.0"],
    ["kalman", { ...kalman, processNoise: -1 }, "invalid_input", "input.processNoise"],
    ["qubo", { matrix: [[1, 2], [3]] }, "dimension_mismatch", "input.matrix.1"],
    ["qubo", { terms: [[0, 5, 1]], size: 2 }, "dimension_mismatch", "input.terms.0"],
    ["qubo", { terms: [[0, 1e9, 1]] }, "limit_exceeded", undefined],
    ["lp", { ...exampleOf("lp"), rowUpper: [1] }, "dimension_mismatch", "input.rowUpper"],
    ["conjugate-gradient", { rhs: [1, 2], entries: [[0, 1, 1]] }, "invalid_input", "input.entries"],
    ["fir", { signal: [], taps: [1] }, "invalid_input", "input.signal"],
    ["qbuo", QUBO, "not_found", "name"],
    ["qubo", undefined, "usage", "input"],
  ])("%s refuses %j as %s", async (name, input, code, field) => {
    await expect((await open()).run(name, input)).rejects.toMatchObject({ code, field });
  });

  test.each([
    ["conjugate-gradient", { ...system, maxIterations: 1 }, "after 1 iteration"],
    ["conjugate-gradient", { rhs: [1], matrix: [[-1]] }, "not positive definite"],
    ["biquad", { signal: times(400, () => 1), b: [1, 0, 0], a: [1, -9, 0] }, "grew past"],
  ])("%s says that it did not converge, and claims nothing", async (name, input, cause) => {
    const s = await open();
    const { status, result, issues } = await s.run(name, input);

    expect([status, result, issues[0].code]).toEqual(["not_converged", null, "not_converged"]);
    expect(issues[0].message).toContain(cause);
    expect((await s.stats()).nodes).toBe(0);
  });

  test("proven infeasibility is a claim, and still a no", async () => {
    const s = await open();
    const input = { objective: [1], matrix: [[1]], rowUpper: -1 };
    const answer = { status: "infeasible", result: null, issues: [{ code: "infeasible" }] };

    expect(await s.run("lp", input)).toMatchObject({ ...answer, verified: true, cached: false });
    expect(await s.run("lp", input)).toMatchObject({ ...answer, cached: true });
  });
});

describe("a plugin's solver", () => {
  test("that is wrong is recorded as refuted, once, and its result is withheld", async () => {
    const s = await open(half({ solve: () => ({ status: "solved", result: 3 }) }));
    await s.run("half", { n: 4 });

    const { node, refutation, ...run } = await s.run("half", { n: 4 });

    expect(run).toMatchObject({ status: "refuted", verified: false, result: null, cached: false });
    expect([node, refutation.kind, (await s.stats()).nodes]).toEqual([
      undefined,
      "verification_result",
      1,
    ]);
  });

  test("that is only partly verified is claimed as a heuristic", async () => {
    const s = await open(
      half({ verify: () => ({ verdict: "partial", detail: "it is a number" }) }),
    );

    expect(await s.run("half", { n: 4 })).toMatchObject({
      contract: { kind: "heuristic" },
      node: { effectiveConfidence: 0.7 },
    });
  });

  test.each([
    ["result_unverified", { verify: () => ({ verdict: "unverifiable", detail: "too hard" }) }],
    ["infeasible", { solve: () => ({ status: "infeasible" }) }],
    ["solver_failed", { verify: () => true }],
    ["solver_failed", { verify: () => Promise.reject(new Error("broken")) }],
    ["solver_failed", { solve: () => ({ status: "solved", result: "two" }) }],
    ["solver_failed", { contracts: ["heuristic"] }],
    ["solver_timeout", { verify: () => new Promise(() => undefined) }],
  ])("that ends in %s leaves nothing behind", async (code, changes) => {
    const s = await open(half(changes));
    const { issues } = await s.run("half", { n: 4 }, { timeoutMs: 100 }).catch((error) => error);

    expect([issues[0].code, (await s.stats()).nodes]).toEqual([code, 0]);
  });

  test("cannot take the name of another", async () => {
    const s = await open(half({ name: "qubo" }));

    await expect(s.run("qubo", QUBO)).rejects.toMatchObject({ code: "name_taken" });
  });
});

describe("a long solve", () => {
  test("is ended at its deadline, and the next one runs", async () => {
    const s = await open();

    await expect(s.run("qubo", ENDLESS, { timeoutMs: 500 })).rejects.toMatchObject({
      code: "solver_timeout",
    });
    expect((await s.run("qubo", QUBO)).verified).toBe(true);
  });

  test("is ended when the store closes", async () => {
    const s = await open();
    const running = s.run("qubo", ENDLESS).catch((error) => error.message);
    await s.run("qubo", QUBO);
    await s.recall.close();

    expect(await running).toBe("The run was interrupted.");
  });
});

test("a CSV fills both of a solver's fields, or the one that the JSON lacks", async () => {
  const s = await open();
  const run = (name, csv, input) => s.run(name, input, { csv, derive: false });
  const fitted = { x: [expect.closeTo(1), expect.closeTo(2)] };

  expect((await run("least-squares", "one,t,y\n1,0,1\n1,1,3\n")).result).toEqual(fitted);
  expect((await run("least-squares", "1,0\n1,1\n", { rhs: [1, 3] })).result).toEqual(fitted);
  expect((await run("mann-whitney", "old,new\n5,1\n6,2\n7,\n")).result.statistic).toBe(6);
  expect((await run("mann-whitney", "1\n2\n", { a: [5, 6, 7] })).result.statistic).toBe(6);
  expect((await run("theil-sen", "Y,note,X\n1,a,0\n5,b,2\n")).result.slope).toBe(2);
  await expect(run("theil-sen", "1,2,3\n4,5,6\n")).rejects.toThrow("reads `x` and then `y`");
});

test("a picture comes as text, and only the command line writes a file", async () => {
  const s = await open();

  expect((await s.run("fft", exampleOf("fft"), { plot: true })).plot).toMatch(/^<svg /);
  await expect(s.run("fft", exampleOf("fft"), { plot: "a.svg" })).rejects.toThrow(
    "Only the command line",
  );
  await expect(s.run("qubo", QUBO, { plot: true })).rejects.toThrow("draws no picture");
});
