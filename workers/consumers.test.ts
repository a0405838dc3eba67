import { expect, test } from "vitest";
import { contribute, definePlugin, JOURNAL_CONSUMERS } from "../plugins/sdk/index.js";
import { bytesOnDisk, openTestStore } from "../testing/store.js";

const consuming = (name, consume) =>
  definePlugin({
    name,
    version: "1",
    apiVersion: 1,
    contributions: [contribute(JOURNAL_CONSUMERS, () => ({ name, consume }))],
  });

test("a consumer gets every entry in order, and goes on from its cursor in another process", async () => {
  const seen = [];
  const plugins = [
    consuming("mirror", (entries) => void seen.push(...entries.map(({ seq }) => seq))),
  ];
  const s = await openTestStore({ plugins });
  const proposal = Array.from({ length: 501 }, (_, at) => ({ content: { title: `note ${at}` } }));

  await (await s.context()).admit(proposal.map((each) => ({ type: "cell", proposal: each })));
  await s.call("worker", { once: true });
  await s.cell();
  await (await openTestStore({ db: s.db, plugins })).call("worker", { once: true });

  expect(seen).toEqual(Array.from({ length: 502 }, (_, at) => at + 1));
});

test("one that throws gets the page again, holds up no other, and shows in the status meanwhile", async () => {
  const pages = { flaky: [], steady: [] };
  const s = await openTestStore({
    plugins: [
      consuming("flaky", (entries) => {
        if (pages.flaky.push(entries.length) === 1) throw new Error("down");
      }),
      consuming("steady", (entries) => void pages.steady.push(entries.length)),
    ],
  });
  const failing = async () =>
    (await s.call("status")).warnings.filter(({ code }) => code === "consumer_failing");

  await s.cell();
  await s.call("worker", { once: true });
  expect(await failing()).toMatchObject([{ message: expect.stringContaining("`flaky`") }]);

  await s.cell();
  await s.call("worker", { once: true });
  expect([pages, await failing()]).toEqual([{ flaky: [1, 2], steady: [1, 1] }, []]);
});

test("what one erases on a purge is gone from the file", async () => {
  const mirror = (context) => ({
    name: "mirror",
    consume: (entries) =>
      context.transaction(({ sql }) => {
        for (const { action, content } of entries) {
          if (action === "cell") sql.run("INSERT INTO mirror VALUES (?)", content.title);
          if (action === "purge") sql.run("DELETE FROM mirror");
        }
      }),
  });
  const plugin = {
    ...consuming("mirror"),
    migrations: ["CREATE TABLE mirror (title)"],
    contributions: [contribute(JOURNAL_CONSUMERS, mirror)],
  };
  const s = await openTestStore({ plugins: [plugin] });
  const cell = await s.cell({ title: "narwhal" });
  await s.call("worker", { once: true });

  await s.call("purge", { refs: [cell.id], apply: true });
  expect(bytesOnDisk(s.db).includes("narwhal")).toBe(true);

  await s.call("worker", { once: true });
  expect(bytesOnDisk(s.db).includes("narwhal")).toBe(false);
});
