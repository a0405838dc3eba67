import { expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";

const recordOf = async (s, name) =>
  (await s.call("calibration")).actors.find(({ actor }) => actor === name);

async function claims(s, count, stated) {
  const cells = [];
  for (let at = 0; at < count; at += 1) cells.push(await s.cell({ stated }));

  return cells;
}

test("a standing refutation counts against the score, and not against trust", async () => {
  const s = await openTestStore();
  const cells = await claims(s, 5, 0.9);
  for (const cell of cells.slice(0, 3)) await s.verdict("unit", "refuted", cell);

  expect(await recordOf(s, "ana")).toMatchObject({
    ...{ brier: 0.49, trust: 1, provenWrong: 0, bins: [{ stated: 0.9, observed: 0.4 }] },
    ...{ overConfident: true, summary: "over-confident: said 90%, right 40%" },
  });

  await s.call("forget", { ref: cells[0].id });
  expect((await recordOf(s, "ana")).brier).toBe(0.49);

  for (const cell of cells.slice(1, 3)) await s.verdict("unit", "verified", cell);
  expect(await recordOf(s, "ana")).toMatchObject({
    brier: 0.17,
    summary: "over-confident: said 90%, right 80%",
  });
});

test("a cell that is both refuted and contradicted is wrong once", async () => {
  const s = await openTestStore();
  const [cell] = await claims(s, 4, 0.7);
  await s.verdict("unit", "refuted", cell);
  await s.cell({ actor: "bo", contradicts: cell });

  expect(await recordOf(s, "ana")).toMatchObject({
    ...{ provenWrong: 1, overConfident: false },
    summary: "not over-confident: said 70%, right 75%",
  });
});

test("many modest notes do not hide sure claims that failed", async () => {
  const s = await openTestStore();
  await claims(s, 20, 0.7);
  for (const cell of await claims(s, 3, 0.95)) await s.verdict("unit", "refuted", cell);

  expect((await recordOf(s, "ana")).summary).toBe("over-confident when surest: said 95%, right 0%");
});
