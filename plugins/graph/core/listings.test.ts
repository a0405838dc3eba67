import { expect, test } from "vitest";
import { openTestStore } from "../../../testing/store.js";

test("conflicts are the active cells with a standing challenge, the latest first", async () => {
  const s = await openTestStore();
  const scope = { project: "shop" };
  const refuted = await s.cell({ scope });
  const [contradicted, mended, doubted, replaced] = await Promise.all(
    [1, 2, 3, 4].map(() => s.cell()),
  );

  await s.cell({ actor: "bo", contradicts: [contradicted, replaced] });
  await s.cell({ actor: "bo", concerns: doubted });
  await s.cell({ supersedes: replaced });
  await s.verdict("unit", "refuted", mended);
  await s.verdict("unit", "verified", mended);
  await s.verdict("lint", "refuted", refuted);

  expect(await s.call("conflicts")).toMatchObject({
    conflicts: [
      { id: refuted.id, challengedBy: ["lint"] },
      { id: contradicted.id, challengedBy: ["bo"] },
    ],
    more: false,
  });
  expect(await s.call("conflicts", { limit: 1 })).toMatchObject({ conflicts: [{}], more: true });

  const limited = s.recall.asCaller({ actor: "cy", role: "reader", projects: ["shop"] });
  expect((await limited.call("conflicts")).conflicts).toMatchObject([{ id: refuted.id }]);
});

test("the journal names a verdict by its check, and a review by what became of it", async () => {
  const s = await openTestStore();
  await s.verdict("unit", "refuted", await s.cell({ title: "Ship it" }));
  const { reviewId } = await s.cell({ title: "Held words", policy: { requires_review: true } });
  await s.call("review.reject", { id: reviewId });

  expect((await s.call("rollback.list")).rollback.map(({ summary }) => summary)).toEqual([
    `a write was rejected (review ${reviewId.slice(0, 8)})`,
    `a write was held (review ${reviewId.slice(0, 8)})`,
    "unit: refuted",
    "Ship it",
  ]);
});
