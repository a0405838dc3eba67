import { expect, test } from "vitest";
import { gatedClaim, NEW } from "../../../testing/checks.js";
import { openTestStore } from "../../../testing/store.js";

const titles = async (s, query, input) =>
  (await s.call("search", { query, ...input })).results.map(({ title }) => title);

test("a cell is found by its handle, its id, its address or the start of its id", async () => {
  const s = await openTestStore();
  const cell = await s.cell({ title: "Cache TTL is 60s", kind: "decision" });
  await s.cell({ title: "Another decision", kind: "decision" });

  for (const query of [
    cell.handle,
    cell.id,
    cell.cellAddress,
    ` ${cell.id.slice(0, 6).toUpperCase()} `,
  ])
    expect(await titles(s, query), query).toEqual(["Cache TTL is 60s"]);

  expect(await titles(s, `risk:${cell.id.slice(0, 8)}`)).toEqual([]);
  expect(await titles(s, cell.handle, { by: "bo" })).toEqual([]);
});

test("a named cell that has ended is shown, under its correction", async () => {
  const s = await openTestStore();
  const old = await s.cell({ title: "Cache TTL is 60s" });
  await s.cell({ title: "Cache TTL is 300s", supersedes: old });

  expect((await s.call("search", { query: old.handle })).results).toMatchObject([
    { title: "Cache TTL is 300s", corrects: [old.id] },
    { id: old.id, status: "superseded" },
  ]);
});

test("a commit finds the cells that were checked on it, and notes that spell it another way", async () => {
  const s = await gatedClaim();
  await s.report("refuted", { commit: NEW });
  await s.cell({ title: `Reverted ${NEW.slice(0, 8)}` });
  await s.cell({ title: `Bisected to ${NEW}` });

  for (const query of [NEW, NEW.slice(0, 7)]) {
    const [first, ...others] = await titles(s, query);

    expect([first, ...others.sort()]).toEqual([
      "main is safe",
      `Bisected to ${NEW}`,
      `Reverted ${NEW.slice(0, 8)}`,
    ]);
  }
});

test("pages of one actor's results hold each cell once", async () => {
  const s = await openTestStore();
  for (let at = 0; at < 10; at += 1)
    await s.cell({ title: `Cache rule ${at}`, actor: at % 2 ? "bo" : "cy" });

  const pages = await Promise.all(
    [0, 2, 4].map((offset) => titles(s, "cache", { by: "bo", limit: 2, offset })),
  );

  expect(pages.flat()).toEqual(await titles(s, "cache", { by: "bo" }));
  expect(pages.flat().sort()).toEqual([1, 3, 5, 7, 9].map((at) => `Cache rule ${at}`));
});

test("pages skip and repeat nothing where a deeper search would rank differently", async () => {
  const s = await openTestStore();
  const proposal = Array.from({ length: 150 }, (_, at) => ({
    content: { title: `Cache w${at} x${at} y${at}` },
  }));
  await s.call("admit", { proposal });

  // The best by their words, which a search learns to distrust only once it has picked them.
  const { results } = await s.call("search", { query: "cache", limit: 60 });
  for (const cell of results) await s.verdict("unit", "refuted", cell);

  const pages = [];
  for (let offset = 0; offset < 175; offset += 25)
    pages.push(...(await titles(s, "cache", { limit: 25, offset })));

  expect(pages.toSorted()).toEqual(proposal.map(({ content }) => content.title).sort());
});
