import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { testCli } from "../../testing/cli.js";
import { startServer } from "../../testing/server.js";
import { openTestStore, temporaryFolder } from "../../testing/store.js";
import { isPatched } from "./consent.js";

const NEEDS_CONSENT = Number.parseInt(process.versions.node, 10) < 22;
const OPEN = { operation: "custom", source: "() => ({ output: { passed: true } })" };
const THE_WAY = expect.stringContaining("`recall sandbox allow`");
const REFUSAL = { code: "consent_needed", remedy: THE_WAY };

function policy(phase = "validate") {
  const folder = temporaryFolder();
  const permissions = [phase, "read-text"];
  const manifest = { name: "policy", version: "1", apiVersion: 1, main: "main.mjs", permissions };

  writeFileSync(join(folder, "recall-plugin.json"), JSON.stringify(manifest));
  writeFileSync(
    join(folder, "main.mjs"),
    `export default { hooks: { check: { phase: "${phase}", run() {} } } };`,
  );

  return folder;
}

const doctor = async (s, name) => (await s.call("doctor")).checks.find((c) => c.name === name);

test("only the releases of isolated-vm that have the fix count as patched", () => {
  const releases = ["5.0.4", "6.1.2", "6.2.0", "6.10.0", "7.0.0", "7.0.1", "7.1.0", "8.0.0", ""];

  expect(releases.filter(isPatched)).toEqual(["6.2.0", "6.10.0", "7.0.1", "7.1.0", "8.0.0"]);
});

test("only an admin on the store's machine consents", async () => {
  const s = await startServer();
  const request = { toAgent: "cy", action: "sandbox.allow" };

  await expect(s.call("sandbox.allow", {}, { role: "checker" })).rejects.toThrow("admin");
  await expect(s.call("acp.send", { request })).rejects.toMatchObject({ code: "forbidden" });
  expect((await s.post(await s.token("ana", "admin"), "sandbox.allow")).status).toBe(403);
});

test.skipIf(NEEDS_CONSENT)("with the fix, foreign code needs no consent", async () => {
  const s = await openTestStore({ consent: false });
  await s.call("plugin.add", { source: policy() });
  const { id } = await s.program([await s.cell()], OPEN);

  expect(await s.call("gate", { program: id })).toMatchObject({ passed: true });
  expect(await doctor(s, "sandbox")).toMatchObject({ status: "ok" });
});

describe.runIf(NEEDS_CONSENT)("without the fix", () => {
  test("a custom program runs by no path once consent is withdrawn elsewhere", async () => {
    const { recall, db } = testCli();
    const s = await openTestStore({ db });
    const { id: program } = await s.program([await s.cell()], OPEN);
    const { run } = await s.call("program.run", { program });

    expect(await s.call("gate", { program })).toMatchObject({ passed: true });
    expect((await doctor(s, "sandbox")).detail).toContain("allowed plugins and custom programs");
    expect((await recall(["sandbox", "deny"])).code).toBe(0);

    for (const args of [
      ["gate", program],
      ["program", "run", program],
      ["program", "test", program],
      ["program", "replay", run.id],
      ["program", "backtest", program, "--since", "2026-01-01"],
      ["program", "board"],
    ]) {
      const { stdout, stderr } = await recall(args);

      expect(stdout + stderr, args.join(" ")).toEqual(THE_WAY);
    }

    expect((await recall(["gate", program])).code).toBe(2);
    expect(await doctor(s, "sandbox")).toMatchObject({ status: "warn", remedy: THE_WAY });

    await recall(["sandbox", "allow"]);
    expect(await s.call("gate", { program })).toMatchObject({ passed: true });
  });

  test("a worker records that it cannot run one, and goes on to the built-in ones", async () => {
    const s = await openTestStore({ clock: Date.now });

    const claim = await s.cell();
    const custom = await s.program([claim], OPEN);
    await s.call("sandbox.deny");
    const builtIn = await s.program([claim], { operation: "score" });
    await s.cell({ contradicts: claim, actor: "bo" });
    await s.call("worker", { once: true });

    const lastRun = async ({ id }) => (await s.call("program.runs", { program: id })).runs[0];

    expect(await lastRun(custom)).toMatchObject({ output: null, error: THE_WAY });
    expect((await lastRun(builtIn)).output.score).toBeLessThan(0.7);
  });

  test.each(["validate", "mutate"])(
    "a %s hook fails closed, and can be disabled",
    async (phase) => {
      const s = await openTestStore({ consent: false });
      const source = policy(phase);
      const remember = (text) => s.call("remember", { text });

      await expect(s.call("plugin.add", { source, dryRun: true })).rejects.toMatchObject(REFUSAL);
      await s.call("sandbox.allow");
      await s.call("plugin.add", { source });
      expect(await remember("The cache is cold")).toMatchObject({ accepted: true });

      await s.call("sandbox.deny");
      expect(await remember("It rains")).toMatchObject({ accepted: false, issues: [REFUSAL] });
      expect(await doctor(s, "plugin policy")).toMatchObject({ status: "fail", remedy: THE_WAY });

      await s.call("plugin.configure", { name: "policy", onFailure: "open" });
      expect((await remember("It rains")).warnings).toContainEqual(
        expect.objectContaining(REFUSAL),
      );

      await s.call("plugin.configure", { name: "policy", onFailure: "closed" });
      await s.call("plugin.disable", { name: "policy" });
      expect(await remember("Builds take nine minutes")).toMatchObject({ accepted: true });
    },
  );

  test.each(["022", "077"])("a clone made under umask %s brings no consent", async (umask) => {
    const s = await openTestStore();
    const { id: program } = await s.program([await s.cell()], OPEN);
    await s.recall.close();

    const clone = temporaryFolder();
    const git = (...args) => execFileSync("git", args, { cwd: dirname(s.db) });
    git("init", "--quiet");
    git("add", "--force", ".");
    git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--quiet", "-m", "store");
    execFileSync("sh", ["-c", `umask ${umask} && git clone --quiet . "$0"`, clone], {
      cwd: dirname(s.db),
    });

    const cloned = await openTestStore({ db: join(clone, "store.sqlite3"), consent: false });

    await expect(cloned.call("gate", { program })).rejects.toMatchObject(REFUSAL);
  });

  test("a store in memory keeps its own consent", async () => {
    const gateOf = async (consent) => {
      const s = await openTestStore({ db: ":memory:", consent });
      const { id: program } = await s.program([await s.cell()], OPEN);

      return s.call("gate", { program });
    };

    expect(await gateOf(true)).toMatchObject({ passed: true });
    await expect(gateOf(false)).rejects.toMatchObject(REFUSAL);
  });
});
