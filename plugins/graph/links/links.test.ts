import { expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";

async function setUp() {
  const s = await openTestStore();
  const note = (title, { sources = [], project = "shop", body } = {}) =>
    s.cell({ title, body, scope: { project }, evidence: { source_refs: sources } });
  const linksOf = async ({ id }) =>
    (await s.call("memory.read", { ref: id })).links.map(({ title, reasons }) => [title, reasons]);

  return { ...s, note, linksOf };
}

test("cells are linked by mentions, words and sources, each with its reason", async () => {
  const s = await setUp();
  const cache = await s.note("Edge caching keeps invoices", { sources: ["src/cache.ts:12"] });
  await s.note("The invoice is cached", { project: "bank" });
  await s.note("Headers vary", { sources: ["src/cache.ts#L90"] });
  await s.note("Only one invoice word");
  await s.note("Lunch is at noon");
  const mention = await s.note("Postmortem", {
    body: `See [[${cache.handle}|that]] and [[abcdef12]]`,
  });

  expect(await s.linksOf(cache)).toEqual([
    ["Postmortem", ["mentions this", "is in the same project"]],
    ["Headers vary", expect.arrayContaining(["also cites src/cache.ts", "is in the same project"])],
    [
      "The invoice is cached",
      [expect.stringMatching(/^shares the words invoices, caching$|caching, invoices$/)],
    ],
  ]);
  expect(await s.linksOf(mention)).toEqual([
    [cache.title, ["is mentioned here", "is in the same project"]],
  ]);
});

test("linking writes nothing, moves no confidence, and covers every cell in pages", async () => {
  const s = await setUp();
  const first = await s.note("Retries back off");
  const before = await s.effective(first);
  for (const n of [1, 2]) await s.note(`Aside ${n}`, { body: `[[${first.id}]]` });
  const { journal } = await s.stats();

  const page = await s.call("memory.link", { limit: 2 });
  const rest = await s.call("memory.link", { limit: 2, offset: page.next });

  expect(page.cells.map(({ title }) => title)).toEqual(["Aside 2", "Aside 1"]);
  expect(rest).toMatchObject({ cells: [{ id: first.id, links: [{}, {}] }], next: null });
  expect([await s.effective(first), (await s.stats()).journal]).toEqual([before, journal]);
});

test("a cell that has ended is linked only where it is named, and a purge leaves no key", async () => {
  const s = await setUp();
  const old = await s.note("Retries back off", { sources: ["wiki/retries"] });
  const other = await s.note("Retries back off slowly", { sources: ["wiki/retries"] });
  const naming = await s.note("Aside", { body: `[[${old.id.slice(0, 8)}]]` });
  await s.call("forget", { ref: old.id });

  expect(await s.linksOf(other)).toEqual([]);
  expect((await s.call("memory.read", { ref: naming.id })).links).toMatchObject([
    { id: old.id, status: "withdrawn" },
  ]);

  await s.call("purge", { refs: [old.id, other.id, naming.id], apply: true });

  expect((await s.context()).read(({ sql }) => sql.all("SELECT * FROM link_keys"))).toEqual([]);
  expect((await s.call("repair")).ok).toBe(true);
});
