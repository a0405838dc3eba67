import { cpSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ROOT } from "../../../testing/cli.js";
import { forAll } from "../../../testing/properties.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../../../testing/store.js";

const LONG = "shared padding ".repeat(1000);

const titles = async (s, query) =>
  (await s.call("search", { query })).results.map(({ title }) => title);
const load = (s, contents) =>
  s.call("admit", { proposal: contents.map((content) => ({ content })) });
const fillers = (count, name = "filler") =>
  Array.from({ length: count }, (_, n) => ({ title: `shared ${name} x${n}x` }));

test("the index is what a rebuild gives, however its cells were batched, long or purged", () => {
  const step = fc.oneof(
    fc.record({ rows: fc.constantFrom(1, 2, 30, 61, 64, 130), long: fc.option(fc.nat()) }),
    fc.record({ purge: fc.constantFrom(0, 0, 1, 40, 100) }),
  );

  return forAll(
    { steps: fc.array(step, { minLength: 3, maxLength: 6 }) },
    async ({ steps }) => {
      const s = await openTestStore({ db: ":memory:" });
      const ids = [];

      for (const [at, { rows, long, purge }] of steps.entries()) {
        if (rows) {
          const contents = fillers(rows, `step${at}`);
          if (long !== null) contents[long % rows].body = LONG;

          ids.unshift(...(await load(s, contents)).results.map(({ node }) => node.id).reverse());
        } else if (purge < ids.length) {
          await s.call("purge", { refs: ids.splice(purge, 1), apply: true });
        }
      }

      expect((await s.call("repair")).drifted).toEqual([]);
    },
    12,
  );
});

test("a batch with more distinct terms than a merge holds loses none of them", async () => {
  const s = await openTestStore({ db: ":memory:" });
  const word = (n) => `q${n}q`;
  const body = (cell) => Array.from({ length: 800 }, (_, n) => word(800 * cell + n)).join(" ");
  await load(
    s,
    Array.from({ length: 130 }, (_, n) => ({ title: `shared ${word(-n)}`, body: body(n) })),
  );

  for (const cell of [0, 62, 63, 64, 129]) {
    const { results } = await s.call("search", { query: word(800 * cell + 799) });

    expect(results.at(-1).body).toBe(body(cell));
  }

  expect((await s.call("search", { query: "shared", limit: 200 })).results).toHaveLength(130);
});

test.each([
  ["waits to be merged", "", 0],
  ["was merged with others", "", 200],
  ["was merged for its length", LONG, 0],
])("a purge erases the terms of a cell that %s", async (_, body, later) => {
  const s = await openTestStore();
  await s.cell({ title: "shared neighbour" });
  const { id } = await s.cell({ title: "shared Quokkas", body });
  if (later > 0) await load(s, fillers(later));

  expect(await titles(s, "quokka")).toEqual(["shared Quokkas"]);
  expect(bytesOnDisk(s.db)).toContain("quokka");

  await s.call("purge", { refs: [id], apply: true });

  expect((await s.call("repair")).drifted).toEqual([]);
  expect(bytesOnDisk(s.db)).not.toMatch(/quokka|padding/i);
  expect([await titles(s, "quokka"), await titles(s, "neighbour")]).toEqual([
    [],
    ["shared neighbour"],
  ]);
});

test("what another connection writes and merges is found at once", async () => {
  const reader = await openTestStore();
  const writer = await openTestStore({ db: reader.db });

  for (const name of ["quokka", "wombat"]) {
    expect(await titles(reader, name)).toEqual([]);
    await load(writer, [{ title: name }, ...fillers(70, `for${name}`)]);
    expect(await titles(reader, name)).toEqual([name]);
  }
});

test("an upgrade indexes a released store again, and leaves nothing of its former index", async () => {
  const db = join(temporaryFolder(), "recall.sqlite3");
  cpSync(join(ROOT, "plugins/store/archive/fixtures/0.1.0/home/recall.sqlite3"), db);

  const s = await openTestStore({ db, project: "shop" });
  await load(s, fillers(70));

  expect(await titles(s, "キャッシュ")).toEqual(["The cache TTL is 300s, キャッシュ"]);
  expect((await s.call("repair")).drifted).toEqual([]);

  const file = new Database(db, { readonly: true });
  const left = file.prepare("SELECT name FROM sqlite_schema WHERE name GLOB 'search_text_*'").all();
  file.close();

  expect(left).toEqual([]);
});
