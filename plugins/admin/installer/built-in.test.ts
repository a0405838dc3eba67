import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { gatedClaim, NEW } from "../../../testing/checks.js";
import { startReceiver } from "../../../testing/receiver.js";
import { bytesOnDisk, openTestStore } from "../../../testing/store.js";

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
  await expect(s.call("search", { query: "x" })).rejects.toThrow("a plugin that is turned off");
});

test("search finds what was written while it was off", async () => {
  const off = await turnOff(await openTestStore());
  const cell = await off.cell({ title: "The pool holds forty" });
  await off.call("plugin.enable", { name: "search" });

  const { results } = await (await openTestStore({ db: off.db })).call("search", { query: "pool" });

  expect(results.map(({ id }) => id)).toEqual([cell.id]);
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
