import { expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";

test("each page shows its own active cells, and only those in the caller's projects", async () => {
  const s = await openTestStore();
  const kinds = {
    reflections: "belief_update",
    "agent-profile": "identity",
    "user-profile": "preference",
    witnesses: "witness",
    workbench: "task",
    handoffs: "handoff",
    objectives: "objective",
  };
  const titles = async (name) => (await s.call("page", { name })).cells.map(({ title }) => title);

  for (const [title, kind] of Object.entries(kinds)) {
    await s.cell({ title, kind, supersedes: await s.cell({ kind }) });
  }
  for (const name of Object.keys(kinds)) expect(await titles(name)).toEqual([name]);

  await s.call("fact.set", { subject: "user", predicate: "name", value: "Ana" });
  expect(await titles("user-profile")).toHaveLength(2);

  const index = await s.call("page", { limit: 3 });
  expect([index.pages.length, index.cells.length, index.stats.active]).toEqual([10, 3, 8]);
  expect((await s.call("page", { name: "team-metrics" })).actors).toMatchObject([{ actor: "ana" }]);

  const limited = s.recall.asCaller({ actor: "cy", role: "reader", projects: ["elsewhere"] });
  expect(await limited.call("page")).toMatchObject({ cells: [], stats: { nodes: 0 } });
  await expect(limited.call("page", { name: "acp-queue" })).rejects.toMatchObject({
    code: "forbidden",
  });
});

test("the queue's page holds what has not been processed", async () => {
  const s = await openTestStore();
  const send = (toAgent) => s.call("acp.send", { request: { toAgent, action: "status" } });
  const [waiting] = [await send("bo"), await send("cy")];
  await s.call("acp.process", { toAgent: "cy" });

  expect((await s.call("page", { name: "acp-queue" })).requests).toEqual([waiting]);
});
