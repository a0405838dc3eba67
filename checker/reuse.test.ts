import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { declared, writeFiles } from "../testing/releases.js";
import { HOUR, temporaryFolder } from "../testing/store.js";

const FILES = { "api/main.js": "1", "api/notes.md": "1", "libs/é b.js": "1", "web/main.js": "1" };

async function verified(rules = {}) {
  const checks = { e2e: { paths: ["api/**", "libs", "!**/*.md"], ...rules } };
  const s = await declared({ checks, gates: { production: {} } }, { files: FILES });

  for (let index = 1; index <= (rules.shards ?? 1); index += 1) {
    await s.ingest("e2e", ["a"], { shard: rules.shards && `${index}/${rules.shards}` });
  }

  return { ...s, reused: async (input) => (await s.reuse("e2e", input)).reused };
}

test("a verdict is carried over while its paths are the same, and cites the commit that earned it", async () => {
  const s = await verified({ shards: 2 });

  for (const change of [{ "web/main.js": "2" }, { "api/notes.md": "2" }]) {
    s.commit(change);
    expect(await s.status()).toBe("inconclusive");
    expect(await s.reuse("e2e")).toMatchObject({ reused: true, from: s.head });
    expect((await s.gate()).requirements[0]).toMatchObject({
      status: "pass",
      detail: expect.stringContaining(s.head),
    });
  }

  expect(await s.reused()).toBe(true);
});

test.each([
  ["an edit", (s) => s.commit({ "libs/é b.js": "2" })],
  ["a new file", (s) => s.commit({ "api/deep/.env": "" })],
  ["a rename", (s) => s.git("mv", "api/main.js", "api/index.js") + s.commit()],
  [
    "a change of mode",
    (s) =>
      s.git("update-index", "--chmod=+x", "api/main.js") +
      s.git("commit", "-m", "x") +
      s.git("checkout", "."),
  ],
  ["an edit that is not committed", (s) => s.commit() + writeFiles(s.dir, { "api/main.js": "2" })],
  [
    "an edit that the commit's own file leaves out",
    (s) =>
      s.commit({
        "api/main.js": "2",
        "recall.checks.json": { checks: { e2e: { paths: ["libs"] } } },
      }),
  ],
  [
    "a change of its rules",
    (s) =>
      s.reapply({
        checks: { e2e: { paths: ["api/**", "libs", "!**/*.md"], required: ["b"] } },
        gates: { production: {} },
      }),
  ],
])("nothing is carried over %s", async (_, change) => {
  const s = await verified();

  await change(s);
  expect(await s.reused()).toBe(false);
  expect(await s.status()).toBe("inconclusive");
});

test("a shallow clone gives the same answers as a whole one", async () => {
  const s = await verified();

  function shallow() {
    const dir = join(temporaryFolder(), "clone");
    s.git("clone", "--depth=1", pathToFileURL(s.dir).href, dir);

    return s.reused({ dir });
  }

  s.commit({ "web/main.js": "2" });
  expect(await shallow()).toBe(true);

  s.commit({ "api/main.js": "2" });
  s.commit({ "web/main.js": "3" });
  expect(await shallow()).toBe(false);
});

test("a pattern that matches no file is no sign that nothing changed", async () => {
  const s = await verified({ paths: ["aip/**", "libs/**"] });

  s.commit({ "api/main.js": "2" });
  expect(await s.reuse("e2e")).toMatchObject({
    reused: false,
    reason: expect.stringContaining("matches no file"),
  });
});

test("a later failure on the same inputs ends it, even on the commit that earned it", async () => {
  const s = await verified();

  s.commit();
  expect(await s.reused()).toBe(true);

  await s.call("checker.report", { check: "e2e", verdict: "refuted", commit: s.head });
  s.commit();
  expect(await s.reuse("e2e")).toMatchObject({
    reused: false,
    reason: expect.stringContaining(`refuted on ${s.head}`),
  });
});

test("another branch's verdict is carried only along that branch", async () => {
  const s = await verified();

  s.git("switch", "-c", "feature");
  s.commit({ "api/main.js": "2" });
  await s.ingest("e2e");
  s.commit();
  expect(await s.reused()).toBe(true);

  s.git("switch", "main");
  s.commit({ "api/main.js": "2" });
  expect(await s.reused()).toBe(false);
});

test("a carried verdict is as old as the one that earned it", async () => {
  const s = await verified({ maxAge: "2h" });

  s.clock.now += HOUR;
  s.commit();
  expect(await s.reused()).toBe(true);

  s.clock.now += 1.5 * HOUR;
  expect(await s.status()).toBe("inconclusive");
  s.commit();
  expect(await s.reused()).toBe(false);
});

test("one job of a matrix does not spare another its tests", async () => {
  const s = await verified();

  s.commit({ "api/main.js": "2" });
  await s.ingest("e2e", ["on linux"]);
  expect(await s.reused()).toBe(false);
});

test("a later failure whose inputs are not known may be of the same ones", async () => {
  const s = await verified();

  await s.call("checker.report", { check: "e2e", verdict: "refuted", commit: s.commit() });
  s.commit();
  expect(await s.reuse("e2e")).toMatchObject({
    reused: false,
    reason: expect.stringContaining("not known"),
  });
});

test("a carried verdict ends when its source is refuted, until the tests run", async () => {
  const s = await verified();
  const next = s.commit({ "web/main.js": "2" });

  expect(await s.reused()).toBe(true);
  await s.call("checker.report", { check: "e2e", verdict: "refuted", commit: s.head });

  expect(await s.status()).toBe("inconclusive");
  expect(await s.call("checker.gate", { ref: next, dir: s.dir })).toMatchObject({ passed: false });
  expect(await s.reused()).toBe(false);

  await s.ingest("e2e", ["a"]);
  expect(await s.status()).toBe("pass");
});
