import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTestStore, temporaryFolder } from "../../../testing/store.js";

async function archiveOf(s) {
  return (await s.call("export", { file: join(temporaryFolder(), randomUUID()) })).file;
}

test.each([1, -1])(
  "a bundle edited in two stores keeps both edits, with clocks %i s apart",
  async (gap) => {
    const [a, b] = [await openTestStore(), await openTestStore()];
    const [kept, dropped, ours, theirs] = await Promise.all(
      ["k", "d", "o", "t"].map((title) => a.cell({ title })),
    );
    const { hyperedgeId: ref } = await a.program([kept, dropped]);
    await b.call("import", { file: await archiveOf(a) });

    const edit = (s, cells) =>
      s.call("hyperedge.update", {
        ref,
        changes: { members: cells.map(({ id }) => ({ nodeId: id })) },
      });
    const members = async (s) =>
      (await s.call("hyperedge.show", { ref })).members.map((m) => m.nodeId).sort();

    a.clock.now += 5000;
    b.clock.now += 5000 + gap * 1000;
    await edit(a, [kept, ours]);
    await edit(b, [kept, dropped, theirs]);

    for (let round = 0; round < 2; round += 1) {
      const [fromA, fromB] = [await archiveOf(a), await archiveOf(b)];
      await a.call("import", { file: fromB });
      await b.call("import", { file: fromA });

      const joined = [kept.id, ours.id, theirs.id].sort();
      expect([await members(a), await members(b)]).toEqual([joined, joined]);
    }

    // Both now have every entry, and a later edit on one side is simply taken.
    expect((await a.call("import", { file: await archiveOf(b) })).added).toBe(0);
    b.clock.now += 60_000;
    await edit(b, [kept]);
    await a.call("import", { file: await archiveOf(b) });
    expect(await members(a)).toEqual([kept.id]);
  },
);
