import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ROOT, testCli } from "../../testing/cli.js";
import { chance, leastEnergy, times } from "../../testing/solver.js";
import { openTestStore, temporaryFolder } from "../../testing/store.js";

const CC = process.env.TEST_CC ?? "gcc";
const INPUT = {
  terms: [
    [0, 0, -1],
    [1, 1, -2],
    [0, 1, 5],
  ],
};

const PRELUDE = `
  const fs = require("node:fs");
  const request = JSON.parse(fs.readFileSync(0, "utf8"));
  const reply = (fields) => console.log(JSON.stringify({ protocol: request.protocol, ...fields }));
  const solved = (result) => reply({ status: "solved", result });`;
const HONEST = "solved({ x: [0, 1], energy: -2 });";

const program = (source) => [process.execPath, "-e", PRELUDE + source];
const manifestOf = (source, fields) => ({
  ...{ name: "mine", version: "1", solves: "qubo", command: program(source) },
  ...fields,
});

async function withSolver(source, fields) {
  const s = await openTestStore();
  const dir = temporaryFolder();
  const add = (changes, options, identity) =>
    s.call(
      "solver.add",
      { manifest: manifestOf(source, { ...fields, ...changes }), dir, ...options },
      identity,
    );
  const run = (options, identity) =>
    s.call("solver.run", { name: "mine", input: INPUT, derive: true, ...options }, identity);
  await add();

  return { ...s, dir, add, run };
}

test.skipIf(!CC)("the annealer in C compiles, and finds what brute force finds", async () => {
  const example = join(ROOT, "examples", "solvers", "annealer");
  const dir = temporaryFolder();
  const flags = ["-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror"];
  execFileSync(CC, [...flags, "-o", "anneal", join(example, "anneal.c"), "-lm"], { cwd: dir });

  const s = await openTestStore();
  const manifest = JSON.parse(readFileSync(join(example, "solver.json"), "utf8"));
  await s.call("solver.add", { manifest, dir });

  for (const matrix of [[[0]], ...times(10, (seed) => chance(seed).matrix(20, 20))]) {
    const run = await s.call("solver.run", { name: "qubo-c", input: { matrix }, derive: true });

    expect(run).toMatchObject({
      contract: { kind: "heuristic" },
      node: { effectiveConfidence: 0.7 },
    });
    expect(run.result.energy).toBeCloseTo(leastEnergy(matrix), 6);
  }
});

test("a solver gets the documented request in its folder, and its result is claimed", async () => {
  const s = await withSolver(`fs.writeFileSync("seen", JSON.stringify(request)); ${HONEST}`);

  expect(await s.run({ seed: 5 })).toMatchObject({ node: { effectiveConfidence: 0.99 } });
  expect(JSON.parse(readFileSync(join(s.dir, "seen"), "utf8"))).toEqual({
    protocol: "recall.solve.v1",
    action: "solve",
    seed: 5,
    timeoutMs: 60_000,
    contract: { kind: "exact" },
    problem: { size: 2, terms: INPUT.terms.toSorted(), method: "auto", sweeps: 300, restarts: 16 },
  });
});

test("a solver inherits the environment, less Recall's own variables", async () => {
  vi.stubEnv("RECALL_REDIS_URL", "redis://:password@127.0.0.1");
  vi.stubEnv("RECALL_TOKEN", "rcl_mine");
  vi.stubEnv("SOLVER_LICENCE", "kept");
  onTestFinished(() => vi.unstubAllEnvs());

  const s = await withSolver(`fs.writeFileSync("seen", JSON.stringify(process.env)); ${HONEST}`);
  await s.run();
  const seen = JSON.parse(readFileSync(join(s.dir, "seen"), "utf8"));

  expect(seen.SOLVER_LICENCE).toBe("kept");
  expect(Object.keys(seen).filter((name) => name.startsWith("RECALL_"))).toEqual([]);
});

describe("a solver that lies", () => {
  test.each([
    ["its energy", "solved({ x: [0, 1], energy: -99 });"],
    ["being optimal", "solved({ x: [1, 0], energy: -1 });"],
    ["what a variable may be", "solved({ x: [0, 2], energy: -4 });"],
  ])("about %s is refuted, and admits no claim", async (_, source) => {
    const s = await withSolver(source);
    const { node, refutation, result, issues } = await s.run();

    expect([node, result, issues[0].code]).toEqual([undefined, null, "result_refuted"]);
    expect([refutation.kind, (await s.stats()).nodes]).toEqual(["verification_result", 1]);
  });

  test("cannot raise its own contract", async () => {
    const s = await withSolver(
      `reply({ status: "solved", contract: { kind: "exact" }, result: { x: [1, 0], energy: -1, optimal: true } });`,
      { contract: { kind: "heuristic" } },
    );
    const { contract, result } = await s.run();

    expect([contract, result]).toEqual([{ kind: "heuristic" }, { x: [1, 0], energy: -1 }]);
  });
});

test.each([
  ["prints garbage", "console.log('<html>');", "did not print exactly one JSON object"],
  ["prints bytes", "fs.writeSync(1, Buffer.from([255, 254]));", "did not print exactly one"],
  ["prints nothing", "", "printed nothing"],
  ["replies twice", HONEST + HONEST, "did not print exactly one"],
  ["speaks another version", `request.protocol = "v2"; ${HONEST}`, "did not reply in"],
  ["sends another shape", "solved({ x: 'all' });", "The result is malformed at x"],
  ["fails after its reply", `${HONEST} process.exitCode = 3;`, "exited with status 3"],
  ["floods its output", "setInterval(() => console.log('x'.repeat(999)));", "limit of 5000 bytes"],
])("a solver that %s admits nothing", async (_, source, cause) => {
  const s = await withSolver(source, { maxOutputBytes: 5000 });

  await expect(s.run()).rejects.toMatchObject({
    code: "solver_failed",
    message: expect.stringContaining(cause),
  });
  expect((await s.stats()).nodes).toBe(0);
});

test("a failure shows the end of stderr, without credentials", async () => {
  const s = await withSolver(`console.error("no licence for ghp_" + "a1B2c3".repeat(6));`);
  const { message } = await s.run().catch((error) => error);

  expect(message).toContain("no licence for");
  expect(message).not.toContain("a1B2c3");
});

describe("a solver that hangs", () => {
  // It and its child each hold a connection to the test, which closes only when they end.
  async function hanging() {
    const counts = { started: 0, ended: 0 };
    const server = createServer((socket) => {
      counts.started += 1;
      socket.on("error", () => undefined).on("close", () => (counts.ended += 1));
    }).unref();
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

    const hold = `require("node:net").connect(${server.address().port}, "127.0.0.1");`;
    const source = `process.on("SIGTERM", () => {}); ${hold}
      require("node:child_process").spawn(process.execPath, ["-e", ${JSON.stringify(hold)}]);`;
    const both = (event) => vi.waitFor(() => expect(counts[event]).toBe(2), 30_000);

    return { source, both };
  }

  test("is given the operator's deadline and no more, and admits nothing", async () => {
    const s = await withSolver(`${HONEST} setInterval(() => {}, 1000);`, { timeoutMs: 1000 });

    await expect(s.run({ timeoutMs: 600_000 })).rejects.toMatchObject({
      code: "solver_timeout",
      message: expect.stringContaining("1000 ms"),
    });
    expect((await s.stats()).nodes).toBe(0);
  });

  test("ends with its child when the caller gives up", async () => {
    const { source, both } = await hanging();
    const s = await withSolver(source);
    const running = s.run().catch((error) => error.code);

    await both("started");
    await s.recall.close();
    await both("ended");
    expect(await running).toBe("solver_failed");
  });

  test.skipIf(process.platform === "win32")("ends with its child on Ctrl-C", async () => {
    const { source, both } = await hanging();
    const { recall, begin } = testCli();
    await recall(["solver", "add", "--json", "-"], { input: manifestOf(source) });
    const { child, done } = begin(["solver", "run", "mine", "--json", "-"], { input: INPUT });

    await both("started");
    child.kill("SIGINT");
    await both("ended");
    expect((await done).code).not.toBe(0);
  });
});

describe("a solver with its own schemas and verifier", () => {
  const root = {
    solves: undefined,
    contract: { kind: "exact" },
    input: { type: "object", required: ["n"] },
    output: { type: "number" },
    verifier: program(`
      const right = request.result ** 2 === request.problem.n;
      reply({ verdict: right ? "verified" : "refuted", detail: "by squaring" });`),
  };

  test("is judged by them", async () => {
    const s = await withSolver("solved(3);", root);

    expect(await s.run({ input: { n: 9 } })).toMatchObject({ result: 3, verified: true });
    expect(await s.run({ input: { n: 8 } })).toMatchObject({ result: null, status: "refuted" });
    await expect(s.run({ input: {} })).rejects.toMatchObject({ code: "invalid_input" });
  });

  test("admits nothing if its verifier breaks", async () => {
    const s = await withSolver("solved(3);", {
      ...root,
      verifier: program("reply({ ok: true });"),
    });

    await expect(s.run({ input: { n: 9 } })).rejects.toMatchObject({ code: "solver_failed" });
    expect((await s.stats()).nodes).toBe(0);
  });

  test.each([
    [{ verifier: undefined }, "manifest.verifier"],
    [{ verifier: program("") }, "manifest.verifier"],
    [{ input: { type: "thing" } }, "manifest.input"],
    [{ command: ["./missing"] }, "manifest.command"],
    [{ solves: "qubo" }, "manifest.input"],
    [{ name: "lp" }, "manifest.name"],
    [{ name: "../up" }, "manifest.name"],
  ])("is not registered with a wrong field (%#)", async (changes, field) => {
    await expect(withSolver("", { ...root, ...changes })).rejects.toMatchObject({ field });
  });
});

describe("registration", () => {
  test("is the operator's, and a reader starts no program", async () => {
    const s = await withSolver(`fs.writeFileSync("ran", ""); ${HONEST}`);
    const forbidden = { code: "forbidden" };

    await expect(s.add({ name: "other" }, {}, { role: "writer" })).rejects.toMatchObject(forbidden);
    await expect(s.run({ derive: false }, { role: "reader" })).rejects.toMatchObject(forbidden);
    expect(existsSync(join(s.dir, "ran"))).toBe(false);
  });

  test("is replaced only on request, and its removal keeps the claims", async () => {
    const s = await withSolver(HONEST);
    await expect(s.add({ version: "2" })).rejects.toMatchObject({ code: "name_taken" });
    await s.add({ version: "2" }, { replace: true });

    const { node, solver } = await s.run();
    await s.call("solver.remove", { name: "mine" });

    await expect(s.run()).rejects.toMatchObject({ code: "not_found" });
    expect([solver.version, await s.status(node)]).toEqual(["2", "active"]);
  });

  test.skipIf(process.platform === "win32")("starts nothing if it came with a clone", async () => {
    const s = await withSolver(`fs.writeFileSync("ran", ""); ${HONEST}`);
    chmodSync(`${s.db}-solvers/mine.json`, 0o644);

    await expect(s.run()).rejects.toThrow("`mine` must be readable by its owner alone");
    expect((await s.call("solver.list")).solvers.some(({ external }) => external)).toBe(false);
    expect(existsSync(join(s.dir, "ran"))).toBe(false);
  });
});
