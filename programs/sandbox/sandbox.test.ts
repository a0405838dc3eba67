import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { HOUR } from "../../testing/store.js";
import { MAX_PROCESSES } from "./foreign-pool.js";
import { SandboxProcess } from "./process.js";
import { Sandbox } from "./sandbox.js";

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const run = (source, options) =>
  sandbox.run({ code: { source }, input: "[21]", now: 1e12, ...options });
const value = async (source, options) => JSON.parse((await run(source, options)).json);

test.each([
  ["loops", "() => { for (;;); }", /time limit/],
  ["loops in a microtask", "() => { Promise.resolve().then(() => { for (;;); }); }", /time limit/],
  ["backtracks", "() => /(a+)+$/.test('a'.repeat(64) + '!')", /time limit/],
  ["fills one huge array", "() => new Array(1e8).fill(1).length", /limit|memory/],
  [
    "pushes for ever",
    "() => { const all = []; for (;;) all.push(new Array(1e4).fill(all.length)); }",
    /limit|memory/,
  ],
  [
    "allocates buffers",
    "() => { const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1)); }",
    /alloc|memory/,
  ],
  ["recurses", "function down() { return down() + 1; }", /call stack/],
  ["returns too much", "() => 'x'.repeat(2e6)", /over the limit of 1 MiB/],
  ["returns a cycle", "() => { const o = {}; o.o = o; return o; }", /circular/],
  ["throws what cannot be printed", "() => { throw { toString() { throw 1; } }; }", /./],
  ["reaches for process", "() => process.env", /process is not defined/],
  ["reaches for require", "() => require('fs')", /require is not defined/],
  ["reaches for the network", "() => fetch", /fetch is not defined/],
  [
    "reaches for WebAssembly",
    "() => new WebAssembly.Memory({ initial: 4096 })",
    /WebAssembly is not defined/,
  ],
  ["is async", "async () => 1", /must not be async/],
  ["is no function", "42", /not a function/],
  ["does not parse", "() => {", /SyntaxError/],
])("code that %s ends as an error, and the next run succeeds", async (_, source, error) => {
  expect(await run(source)).toEqual({ error: expect.stringMatching(error) });
  expect(await value("(n) => n * 2")).toBe(42);
});

test("the clock and the dice come from the job, so a run can be repeated", async () => {
  const source =
    "() => [Date.now(), +new Date(), +new (new Date().constructor)(), +new Date(5), Math.random(), Math.random()]";
  const first = await value(source);

  expect(first.slice(0, 4)).toEqual([1e12, 1e12, 1e12, 5]);
  expect(first[4]).not.toBe(first[5]);
  expect(await value(source)).toEqual(first);
});

test("one program leaves nothing for the next, nor for the built-in operations", async () => {
  await run("() => { globalThis.left = 1; Array.prototype.filter = () => { throw 1; }; }");
  const input = JSON.stringify([{ bundle: { members: [] } }]);

  expect(await value("() => typeof left")).toBe("undefined");
  expect(await value("", { code: { builtIn: "score" }, input })).toMatchObject({
    output: { score: 0.5 },
  });
});

const LOOP = "() => { for (;;); }";
const EMPTY = JSON.stringify([{ bundle: { members: [] } }]);

/** A sandbox in which so many jobs loop for longer than any test, until it is closed. */
function withLoops(count) {
  const own = new Sandbox();
  const ended = [];
  const job = { code: { source: LOOP }, input: "[]", now: 0, timeoutMs: HOUR };
  const loops = Array.from({ length: count }, () =>
    own.run(job).then(
      (result) => ended.push(result),
      ({ code }) => ended.push(code),
    ),
  );
  onTestFinished(() => own.close());

  return { own, ended, close: () => Promise.all([own.close(), ...loops]) };
}

test("more loops than there are processes hold up neither built-in nor other code", async () => {
  const asked = vi.spyOn(SandboxProcess.prototype, "ask");
  const { own, ended, close } = withLoops(MAX_PROCESSES + 2);

  const builtIn = await own.run({ code: { builtIn: "score" }, input: EMPTY, now: 0 });
  const other = await own.run({ code: { source: "(n) => n * 2" }, input: "[21]", now: 0 });

  expect([JSON.parse(builtIn.json).output.score, other, ended]).toEqual([0.5, { json: "42" }, []]);
  expect(new Set(asked.mock.contexts).size).toBe(MAX_PROCESSES + 1);

  await close();
  expect(ended).toEqual(Array(MAX_PROCESSES + 2).fill("sandbox_unavailable"));
});

test("a job whose trial was too short gets its whole time limit later", async () => {
  const results = await Promise.all(
    Array.from({ length: MAX_PROCESSES + 1 }, () => run(LOOP, { timeoutMs: 1500 })),
  );

  expect(new Set(results.map(({ error }) => error))).toEqual(
    new Set(["It ran past the time limit of 1500 ms."]),
  );
});

test("built-in calls that wait together share a trip, and one that fails does so alone", async () => {
  const asked = vi.spyOn(SandboxProcess.prototype, "ask");
  const inputs = [EMPTY, "[null]", EMPTY];
  const results = await Promise.all(
    inputs.map((input) => sandbox.run({ code: { builtIn: "score" }, input, now: 0 })),
  );

  expect(results.map((result) => "json" in result)).toEqual([true, false, true]);
  expect(asked).toHaveBeenCalledTimes(1);
});

test("a limit that ends their shared trip fails none of them", async () => {
  const { ask } = SandboxProcess.prototype;
  const members = Array.from({ length: 200 }, () => ({ status: "active", effective: 1 }));
  const job = { code: { builtIn: "score" }, input: JSON.stringify([{ bundle: { members } }]) };

  // The real trip is made, with too much to do in the time that it is given.
  const asked = vi.spyOn(SandboxProcess.prototype, "ask").mockImplementationOnce(function ({
    calls,
  }) {
    return ask.call(this, { calls: Array(500).fill(calls[0]), timeoutMs: 1 });
  });
  const results = await Promise.all([0, 1].map((now) => sandbox.run({ ...job, now })));

  expect(await asked.mock.results[0].value).toMatchObject({ late: true });
  expect(results.map(({ json }) => JSON.parse(json).output.memberCount)).toEqual([200, 200]);
});
