import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { operationsOf } from "../../../surfaces/mcp/options.js";
import { gatedClaim, NEW } from "../../../testing/checks.js";
import { ROOT, start, testCli } from "../../../testing/cli.js";
import { startReceiver } from "../../../testing/receiver.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../../../testing/store.js";
import { writePrivateFile } from "../../sdk/index.js";

const ALL = ["memory", "agents", "search", "lattice", "solver", "eval"];

async function turnOff(s, names = ALL) {
  for (const name of names) await s.call("plugin.disable", { name });

  return openTestStore({ db: s.db });
}

test("a store for CI alone still gates, alerts and refuses credentials", async () => {
  const { db } = await turnOff(await openTestStore());
  const [s, receiver] = [await gatedClaim({ db }), await startReceiver()];
  await s.call("alert.add", { name: "team", webhook: receiver.url });

  await s.ingest(["!login"], { commit: NEW });
  await s.call("worker", { once: true });

  const title = `token ghp_${"a1B2c3".repeat(6)}`;
  const { issues } = await s.call("admit", { proposal: { content: { title } } });

  expect(receiver.alerts()).toMatchObject([
    { status: "firing", checks: [{ failures: ["login"] }] },
  ]);
  expect(issues).toMatchObject([{ code: "secret_refused" }]);
  expect((await s.call("status")).plugins.filter((name) => ALL.includes(name))).toEqual([]);
  await expect(s.call("search", { query: "x" })).rejects.toMatchObject({
    remedy: "Run `recall plugin enable search`.",
  });
  expect((await s.call("history", { ref: s.claim.id })).lineage).toHaveLength(1);
});

test("a process that still has search finds what one without it writes", async () => {
  const s = await openTestStore();
  const cell = await (await turnOff(s)).cell({ title: "The pool holds forty" });

  expect((await s.call("search", { query: "pool" })).results).toMatchObject([{ id: cell.id }]);
});

test("backups and archives carry the data of plugins that are off", async () => {
  const s = await openTestStore();
  await s.call("memory.remember", { content: "The pool holds forty" });
  await s.call("memory.recall", { query: "pool" });
  writePrivateFile(`${s.db}-solvers/mine.json`, { kept: true });

  const off = await turnOff(s);
  const [archive, backup, db] = ["a", "b", "c"].map((name) => join(temporaryFolder(), name));
  await off.call("export", { file: archive });
  await off.call("backup", { file: backup });
  await testCli().recall(["restore", backup, db]);

  expect(readFileSync(archive, "utf8")).toContain("memory_uses");
  expect(readFileSync(`${db}-solvers/mine.json`, "utf8")).toContain("kept");
});

test("the list of plugins, the hooks and the MCP tools follow what is off", async () => {
  const s = await openTestStore();
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: temporaryFolder() });
  const hook = () =>
    start(process.execPath, [join(ROOT, "bin", "recall-hook.js"), "--agent", "claude"], {
      input,
      env: { RECALL_DB: s.db },
    }).done;
  await s.cell({
    title: "Everyone's note",
    scope: { project: "global" },
    policy: { pinned: true },
  });
  expect((await hook()).stdout).toContain("Everyone");

  await turnOff(s);
  const { plugins } = (await testCli().recall(["plugin", "list", "--db", s.db])).json;

  expect(await hook()).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(plugins.filter(({ enabled }) => !enabled).map(({ name }) => name)).toEqual(ALL);
  expect(operationsOf(s.db).map(({ name }) => name)).not.toContain("search");
});

test.each(["graph", "store", "eval", "admin"])("a trusted plugin may be named %s", async (name) => {
  const s = await openTestStore({ plugins: [{ name, version: "1", apiVersion: 1 }] });

  expect((await s.call("status")).plugins).toEqual(expect.arrayContaining([name, "core", "evals"]));
});

test("a purge reaches the tables of plugins that are off", async () => {
  const s = await openTestStore();
  const cell = await s.cell({ title: "quetzalcoatl" });
  const payload = { ref: cell.id, reason: "quetzalcoatl" };
  await s.call("acp.send", { request: { toAgent: "bo", action: "forget", payload } });

  await (await turnOff(s)).call("purge", { refs: [cell.id], apply: true });

  expect(bytesOnDisk(s.db).includes("quetzalcoatl")).toBe(false);
});

test("nothing that another plugin needs, and no part of the gate, can be turned off", async () => {
  const s = await openTestStore();

  await expect(turnOff(s, ["search"])).rejects.toThrow("`memory` requires `search`");
  for (const name of ["firewall", "programs", "checker", "installer"]) {
    await expect(turnOff(s, [name])).rejects.toThrow("That one is built in");
  }

  await expect((await turnOff(s)).call("plugin.enable", { name: "memory" })).rejects.toThrow(
    "`memory` requires `search`",
  );
});

test.skipIf(process.platform === "win32")(
  "a list that came with a clone turns nothing off",
  async () => {
    const s = await turnOff(await openTestStore(), ["lattice"]);
    const state = async () =>
      (await (await openTestStore({ db: s.db })).call("plugin.list")).plugins.find(
        ({ name }) => name === "lattice",
      );

    expect((await state()).enabled).toBe(false);
    chmodSync(`${s.db}-plugins/built-in.off.json`, 0o644);
    expect((await state()).enabled).toBe(true);
  },
);
