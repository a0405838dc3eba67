import { AsyncLocalStorage } from "node:async_hooks";
import { statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT, startScript } from "../../testing/cli.js";
import { temporaryFolder } from "../../testing/store.js";
import { openDatabase } from "./store.js";

const FORMAT = {
  name: "a test",
  applicationId: 1,
  migrations: [
    `CREATE TABLE notes (text TEXT PRIMARY KEY, about TEXT REFERENCES notes DEFERRABLE INITIALLY DEFERRED)`,
  ],
};

async function setUp() {
  const path = join(temporaryFolder(), "file");
  const [db, other] = [await openDatabase(path, FORMAT), new Database(path)];
  onTestFinished(() => db.close() + other.close());

  const add = (text, about = null) => db.sql.run("INSERT INTO notes VALUES (?, ?)", text, about);
  const stored = () => other.prepare("SELECT text FROM notes ORDER BY text").pluck().all();
  const together = async (...bodies) =>
    (await Promise.allSettled(bodies.map((body) => db.write(body)))).map(({ status }) => status);

  return { path, db, other, add, stored, together };
}

test("writes that wait together are one commit, and none is answered before it", async () => {
  const { path, db, add, stored } = await setUp();
  const walSize = () => statSync(`${path}-wal`).size;

  const empty = walSize();
  await db.write(() => add("alone"));
  const oneCommit = walSize() - empty;

  const seen = await Promise.all(
    ["a", "b", "c"].map((text) => db.write(() => add(text)).then(stored)),
  );

  expect(seen).toEqual(Array(3).fill(["a", "alone", "b", "c"]));
  expect(walSize() - empty).toBe(2 * oneCommit);
});

test("a write that fails is undone, and its neighbours are kept", async () => {
  const { add, stored, together } = await setUp();

  const outcomes = await together(
    () => add("a"),
    () => add("half") + add("a"),
    async () => add("awaits"),
    () => add("b"),
  );

  expect(outcomes).toEqual(["fulfilled", "rejected", "rejected", "fulfilled"]);
  expect(stored()).toEqual(["a", "b"]);
});

test.each([
  ["its commit fails", ({ add }) => add("b", "nothing")],
  [
    "the disk fills",
    ({ db, add }) => db.sql.exec("PRAGMA max_page_count = 1") ?? add("b".repeat(99_999)),
  ],
])("a write is reported as done only if it is stored, when %s", async (_, breaks) => {
  const s = await setUp();
  const [first, second] = await s.together(
    () => s.add("a"),
    () => breaks(s),
  );

  expect(second).toBe("rejected");
  expect(s.stored()).toEqual(first === "fulfilled" ? ["a"] : []);
});

test("writes that waited for another process keep their order and their async context", async () => {
  const { db, other } = await setUp();
  const whose = new AsyncLocalStorage();
  const order = [];

  other.exec("BEGIN IMMEDIATE");
  const writes = [1, 2, 3].map((n) =>
    whose.run(n, () => db.write(() => order.push(whose.getStore()))),
  );
  setTimeout(() => other.exec("COMMIT"), 30);
  await Promise.all(writes);

  expect(order).toEqual([1, 2, 3]);
});

test("the WAL is emptied even though some read is always open", async () => {
  const { path, db } = await setUp();
  const readers = startScript(
    `import Database from "better-sqlite3";
     let [open, next] = [1, 2].map(() => new Database(${JSON.stringify(path)}));
     const begin = (db) => db.exec("BEGIN; SELECT count(*) FROM notes");

     begin(open);
     console.log("reading");
     setInterval(() => {
       begin(next);
       open.exec("COMMIT");
       [open, next] = [next, open];
     }, 40);`,
    { cwd: ROOT },
  );
  await vi.waitUntil(() => readers.output.stdout, { timeout: 20_000 });

  const sizes = [1];
  const grow = () => db.sql.run("REPLACE INTO notes VALUES (hex(randomblob(99999)), NULL)");

  for (
    let writes = 0;
    writes < 2000 && sizes.at(-1) > 0 && sizes.at(-1) < 200_000_000;
    writes += 1
  ) {
    await db.write(grow);
    sizes.push(statSync(`${path}-wal`).size);
  }

  expect(sizes.at(-1)).toBe(0);
});
