import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { contribute, definePlugin, JOURNAL_CONSUMERS } from "../plugins/sdk/index.js";
import { ROOT, testCli } from "../testing/cli.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../testing/store.js";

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

async function mirrored(onPurge = () => {}) {
  const mirror = (context) => ({
    name: "mirror",
    consume: (entries) =>
      context.transaction(({ sql }) => {
        for (const { action, content } of entries) {
          if (action === "cell") sql.run("INSERT INTO mirror VALUES (?)", content?.title ?? "");
          if (action !== "purge") continue;

          onPurge();
          sql.run("DELETE FROM mirror");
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

  const purge = (store = s, { id } = cell) => store.call("purge", { refs: [id], apply: true });

  return { s, purge, isOnDisk: () => bytesOnDisk(s.db).includes("narwhal") };
}

test("a purge that reports success has reached a consumer's copy, with no worker running", async () => {
  const { purge, isOnDisk } = await mirrored();

  expect([(await purge()).erasedFromDisk, isOnDisk()]).toEqual([true, false]);
});

test("a purge fails while a consumer keeps its copy, and finishes when run again", async () => {
  let broken = true;
  const { purge, isOnDisk } = await mirrored(() => {
    if (broken) throw new Error("down");
  });

  expect(await purge()).toMatchObject({ erasedFromDisk: false, problem: { code: "hook_failed" } });
  expect(isOnDisk()).toBe(true);

  broken = false;
  expect([(await purge()).erasedFromDisk, isOnDisk()]).toEqual([true, false]);
});

test("a purge fails while a plugin that saw the text is off, and finishes once it is back", async () => {
  const { s, purge, isOnDisk } = await mirrored();
  const without = await openTestStore({ db: s.db });

  expect((await purge(without, await without.cell())).erasedFromDisk).toBe(true);
  expect(await purge(without)).toMatchObject({
    erasedFromDisk: false,
    problem: { remedy: expect.stringContaining("Enable or add mirror") },
  });
  expect(isOnDisk()).toBe(true);

  expect([(await purge()).erasedFromDisk, isOnDisk()]).toEqual([true, false]);
});

test("a single pass exits with an error while a consumer or a task fails, after doing all else", async () => {
  const { recall } = testCli();
  const folder = temporaryFolder();
  const [entry, mended] = [join(folder, "index.mjs"), join(temporaryFolder(), "mended")];
  const manifest = { name: "flaky", version: "1.0.0", apiVersion: 1 };

  writeFileSync(
    join(folder, "recall-plugin.json"),
    JSON.stringify({ ...manifest, tier: "trusted", main: "index.mjs" }),
  );
  writeFileSync(
    entry,
    `import { statSync } from "node:fs";
    import { BACKGROUND_TASKS, contribute, JOURNAL_CONSUMERS, periodicTask } from "${pathToFileURL(join(ROOT, "dist", "plugin.js"))}";
    const consumer = { name: "flaky", consume: () => void statSync(${JSON.stringify(mended)}) };
    export default {
      ...${JSON.stringify(manifest)},
      contributions: [
        contribute(JOURNAL_CONSUMERS, () => consumer),
        contribute(BACKGROUND_TASKS, ({ log }) =>
          periodicTask("sweep", 1000, log, async () => consumer.consume())),
      ],
    };`,
  );
  expect((await recall(["plugin", "add", folder, "--trusted"])).code).toBe(0);
  await recall(["remember", "The cache is slow"]);

  for (const command of ["worker --once", "daemon run-once", "operate once"]) {
    expect(await recall(command.split(" "))).toMatchObject({
      code: 2,
      json: {
        programsRun: 0,
        issues: ["`sweep`", "`flaky`"].map((name) => ({ message: expect.stringContaining(name) })),
      },
    });
  }

  writeFileSync(mended, "");
  expect(await recall(["worker", "--once"])).toMatchObject({ code: 0, json: { issues: [] } });
});
