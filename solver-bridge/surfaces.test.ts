import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../surfaces/http/index.js";
import { ROOT, testCli } from "../testing/cli.js";
import { openTestStore } from "../testing/store.js";

const SMALL = { name: "qubo", input: { matrix: [[-1]] } };
const REPLY = JSON.stringify({
  protocol: "recall.solve.v1",
  status: "solved",
  result: { x: [1], energy: -1 },
});
const ENDLESS = {
  name: "qubo",
  input: { matrix: [[-1]], method: "anneal", sweeps: 1_000_000, restarts: 10_000 },
};

/** Starts a solve that would take minutes, and expects other calls to be answered meanwhile. */
async function expectAnswersDuringASolve(run, other) {
  const controller = new AbortController();
  let ended = false;
  const long = run(ENDLESS, controller.signal)
    .catch(() => undefined)
    .finally(() => (ended = true));

  for (let round = 0; round < 3; round++) {
    expect((await run(SMALL)).result).toEqual({ x: [1], energy: -1 });
    await other();
  }

  expect(ended).toBe(false);
  controller.abort();
  await long;
}

describe("the command line", () => {
  test("joins a CSV to the JSON, and answers again from the graph", async () => {
    const { recall, folder } = testCli();
    const args = ["solver", "run", "fir", "--json", "-", "--csv", "log.csv", "--column", "volts"];
    const input = { taps: [0.5, 0.5] };
    writeFileSync(join(folder, "log.csv"), "\ufefftime;volts\r\n0;1,5\r\n1;2,5\r\n");

    const first = await recall([...args, "--derive"], { input });
    const again = await recall([...args, "--format", "text"], { input });

    expect([first.code, first.json.result]).toEqual([0, { output: [0.75, 2] }]);
    expect(again.stdout).toContain("answered from the graph");
    expect(again.stdout).toContain(first.json.node.handle);
  });

  test("draws a result into a file, also one that is answered from the graph", async () => {
    const { recall, folder } = testCli();
    const run = (...flags) => recall(["solver", "run", "theil-sen", "--csv", "line.csv", ...flags]);
    writeFileSync(join(folder, "line.csv"), "x,y\n1,3\n2,5\n3,7\n");

    await run("--derive");

    expect((await run("--plot", "fit.svg")).json).toMatchObject({ cached: true, plot: "fit.svg" });
    expect(readFileSync(join(folder, "fit.svg"), "utf8")).toContain("slope 2, intercept 1");
    expect((await run("--plot", "line.csv")).error.message).toContain("must end in .svg");
  });

  test.skipIf(process.platform === "win32")(
    "says how far a long solve is, and stops at Ctrl-C",
    async () => {
      const { recall, env, folder } = testCli();
      const args = [
        join(ROOT, "bin", "recall.js"),
        "solver",
        "run",
        "qubo",
        "--json",
        "-",
        "--derive",
      ];
      const child = spawn(process.execPath, args, { env, cwd: folder });
      onTestFinished(() => child.kill());
      child.stdin.end(JSON.stringify(ENDLESS.input));

      for await (const line of createInterface({ input: child.stderr })) {
        if (/Still at work after \d+ s\. \S/.test(line)) break;
      }

      child.kill("SIGINT");

      expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
      expect((await recall(["search", "qubo"])).stdout).not.toContain("qubo problem");
    },
  );

  test.each([
    ['{"objective": [NaN], "matrix": []}', "not_finite"],
    ['{"objective": [-Infinity], "matrix": []}', "not_finite"],
    ['{"objective": [1e999], "matrix": []}', "not_finite"],
    ['{"objective": [1], "matrix": [[1]], "rowUpper": -1}', "infeasible"],
  ])("exits 1 for %s", async (input, code) => {
    const run = await testCli().recall(["solver", "run", "lp", "--json", "-"], { input });

    expect([run.code, (run.error ?? run.json.issues[0]).code]).toEqual([1, code]);
  });
});

test("the plugin in the docs solves, and its thread is ended if it never yields", async () => {
  const { recall, folder } = testCli();
  const source = readFileSync(join(ROOT, "docs", "solvers.md"), "utf8")
    .split(/```(?:js)?\n/)
    .at(-2);
  const manifest = {
    name: "roots",
    version: "1",
    apiVersion: 1,
    tier: "trusted",
    main: "main.mjs",
  };
  const run = (...flags) =>
    recall(["solver", "run", "square-root", "--json", "-", ...flags], { input: { n: 9 } });

  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules", "recall-graph"), "junction");
  symlinkSync(join(ROOT, "node_modules", "zod"), join(folder, "node_modules", "zod"), "junction");
  writeFileSync(join(folder, "recall-plugin.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "main.mjs"), source);

  expect((await recall(["plugin", "add", ".", "--trusted"])).error).toBeUndefined();
  expect((await run()).json).toMatchObject({ verified: true, result: { root: 3 } });

  writeFileSync(join(folder, "main.mjs"), `${source}solvers[0].solve = () => { for (;;); };`);

  expect((await run("--timeout-ms", "1000")).error.code).toBe("solver_timeout");
});

test("an agent solves over MCP, is answered during a long solve, and registers nothing", async () => {
  const { env, folder } = testCli();
  const client = new Client({ name: "agent", version: "1" });
  const args = [join(ROOT, "bin", "recall-mcp.js"), "--tools", "solver"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env, cwd: folder }),
  );
  onTestFinished(() => client.close());

  const names = (await client.listTools()).tools.map(({ name }) => name);
  const run = async (input, signal) =>
    (await client.callTool({ name: "recall_solver_run", arguments: input }, undefined, { signal }))
      .structuredContent;
  const input = JSON.stringify({ objective: [1], matrix: [], upper: null, lower: 2 });

  expect(names.filter((name) => name.includes("solver")).sort()).toEqual(
    ["list", "run", "show"].map((name) => `recall_solver_${name}`),
  );
  expect(await run({ name: "lp", input, derive: true })).toMatchObject({
    result: { x: [2] },
    node: { kind: "computation" },
  });
  await expectAnswersDuringASolve(run, () => client.ping());
});

describe("the server", () => {
  async function served() {
    const s = await openTestStore();
    const server = await serve({
      db: s.db,
      port: 0,
      background: "none",
    });
    onTestFinished(() => server.close());

    async function as(role, project) {
      const { token } = await s.call("token.create", { actor: "bo", role, project });

      return async (route, body, signal) => {
        const response = await fetch(`${server.url}/v1/${route}`, {
          method: "POST",
          headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
          body: JSON.stringify(body),
          signal,
        });

        return { ...(await response.json()), response };
      };
    }

    return { ...s, as };
  }

  const manifestOf = (source) => ({
    ...{ name: "mine", version: "1", solves: "qubo" },
    command: [process.execPath, "-e", source],
  });

  test("answers during a long solve", async () => {
    const post = await (await served()).as("writer");

    await expectAnswersDuringASolve(
      (input, signal) => post("solver/run", input, signal),
      async () => expect((await post("search", { query: "x" })).results).toEqual([]),
    );
  });

  test("gives only an admin a longer deadline", async () => {
    const s = await served();
    const noticesOf = async (role) => {
      const { response } = await (await s.as(role))("solver/run", { ...SMALL, timeoutMs: 90_000 });

      return decodeURIComponent(response.headers.get("recall-notices") ?? "");
    };

    expect(await noticesOf("reader")).toContain("The deadline is 60000 ms");
    expect(await noticesOf("admin")).not.toContain("deadline");
  });

  test("keeps each project's claims to its own tokens", async () => {
    const s = await served();
    const [api, web] = [await s.as("writer", ["api"]), await s.as("writer", ["web"])];
    const runs = [];

    for (const post of [api, web, api])
      runs.push(await post("solver/run", { ...SMALL, derive: true }));

    expect(runs.map(({ cached }) => cached)).toEqual([false, false, true]);
    expect((await web("cell/show", { ref: runs[0].node.id })).error.code).toBe("not_found");
  });

  test("runs no external solver, and lets no token register one", async () => {
    const s = await served();
    const admin = await s.as("admin");
    const manifest = manifestOf(`console.log('${REPLY}')`);

    expect((await admin("solver/add", { manifest })).response.ok).toBe(false);

    await s.call("solver.add", { manifest });

    expect((await s.call("solver.run", { ...SMALL, name: "mine" })).verified).toBe(true);
    expect((await admin("solver/run", { ...SMALL, name: "mine" })).error.code).toBe("not_found");
    expect((await admin("solver/list", {})).solvers.some(({ external }) => external)).toBe(false);
    expect((await admin("solver/remove", { name: "mine" })).response.ok).toBe(false);
  });
});
