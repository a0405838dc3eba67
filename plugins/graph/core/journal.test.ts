import { expect, test } from "vitest";
import { declared } from "../../../testing/releases.js";
import { HOUR, openTestStore, START } from "../../../testing/store.js";

const listed = async (s, input) => (await s.call("rollback.list", input)).rollback;

test("pages of the journal hold each entry once, either way, although times are equal", async () => {
  const s = await openTestStore({ consent: false });

  for (let at = 0; at < 7; at += 1) {
    s.clock.now = START + Math.floor(at / 3) * HOUR;
    await s.cell({ title: `${at}` });
  }

  async function walk(input) {
    const seen = [];

    for (let page = await listed(s, { ...input, limit: 2 }); page.length > 0; ) {
      seen.push(...page.map(({ summary }) => summary));
      page = await listed(s, { ...input, limit: 2, after: page.at(-1).id });
    }

    return seen.join("");
  }

  const second = new Date(START + HOUR).toISOString();
  expect(await walk({})).toBe("6543210");
  expect(await walk({ oldestFirst: true })).toBe("0123456");
  expect(await walk({ oldestFirst: true, since: second, until: second })).toBe("345");
});

test("each kind of entry is listed alone, in words", async () => {
  const policy = { checks: { unit: {} }, gates: { production: { approvals: { count: 1 } } } };
  const s = await declared(policy, { project: "shop", consent: false });
  const note = await s.cell({ title: "A slip", actor: "bo" });
  await s.call("forget", { ref: note.id, reason: "mistyped" });
  await s.ingest("unit", ["!a"], { shard: "1/2" });
  await s.act("approve", "bo");
  const short = s.head.slice(0, 10);

  for (const [kind, row] of Object.entries({
    withdrawal: { summary: "A slip", cellId: note.id, reason: "mistyped" },
    verdict: { summary: "unit shard 1/2: refuted", commit: s.head },
    release: { summary: `approval of ${short} for production`, commit: s.head },
    program: { summary: "production" },
    link: { summary: "production" },
    setting: { summary: "the release policy of shop" },
  }))
    expect(await listed(s, { kind }), kind).toMatchObject([{ kind, ...row }]);

  expect(await listed(s, { kind: "note", by: "bo" })).toMatchObject([{ summary: "A slip" }]);
});

test("a history's current version is not a correction that was refuted, or only hinted at", async () => {
  const s = await openTestStore();
  const old = await s.cell();
  const current = async () => (await s.call("history", { ref: old.id })).current;

  await s.cell({ actor: "cy", stated: 0.2, contradicts: old });
  expect(await current()).toBe(old.id);

  const correction = await s.cell({ actor: "bo", contradicts: old });
  expect(await current()).toBe(correction.id);

  await s.verdict("unit", "refuted", correction);
  expect(await current()).toBe(old.id);
});
