import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { ROOT } from "../../../testing/cli.js";
import { temporaryFolder } from "../../../testing/store.js";
import { runProcess } from "./child.js";

const node = (source) => [process.execPath, "-e", source];
const run = (command, options) =>
  runProcess(command, { cwd: temporaryFolder(), signal: new AbortController().signal, ...options });

test("a process need not read its input", async () => {
  const outcome = await run(node("console.log('hi')"), { input: "x".repeat(4_000_000) });

  expect(outcome).toMatchObject({ exitCode: 0, problem: undefined, log: "hi\n" });
});

test("output over the limit is a problem, also from a process that succeeds", async () => {
  const print = node("process.stdout.write('12345'); console.error('aside')");

  expect(await run(print, { maxOutputBytes: 5 })).toMatchObject({
    problem: undefined,
    stdout: Buffer.from("12345"),
    log: "aside\n",
  });
  expect((await run(print, { maxOutputBytes: 4 })).problem).toContain("limit of 4 bytes");
});

test("a signal that is aborted already interrupts it", async () => {
  const outcome = await run(node("setInterval(() => {}, 1000)"), { signal: AbortSignal.abort() });

  expect(outcome.problem).toBe("was interrupted");
});

describe.skipIf(process.platform === "win32")("in a group of its own", () => {
  const gone = (pid) => vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(/ESRCH/), 5000);

  test.each([
    [["no-such-program"], "ENOENT"],
    [[join(process.execPath, "below-a-file")], "ENOTDIR"],
    ["no-such-program", "status 127"],
  ])("%j could not be started", async (command, cause) => {
    expect((await run(command, { input: "" })).problem).toBe(`could not be started (${cause})`);
  });

  test.each([
    ["its end", "sleep 60 & echo $!", undefined],
    ["its deadline", "sleep 60 & echo $!; wait", "timed out after 2 s"],
  ])("what it started does not outlive %s", async (_, line, problem) => {
    const outcome = await run(line, { timeoutMs: 2000 });

    expect(outcome.problem).toBe(problem);
    await gone(Number(outcome.log));
  });

  test("what it started does not outlive us", async () => {
    const { log } = await run(
      node(`import("${pathToFileURL(join(ROOT, "dist", "plugin.js"))}").then(async (sdk) => {
        const { stdout } = await sdk.startProcess("sleep 60 & echo $!; wait", { cwd: "." });
        stdout.on("data", (pid) => process.stdout.write(pid, () => process.exit()));
      })`),
    );

    expect(log).toMatch(/^\d+\n$/);
    await gone(Number(log));
  });
});
