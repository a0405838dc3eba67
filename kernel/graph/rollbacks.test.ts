import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KERNEL_MIGRATIONS } from "../../schemas/index.js";
import { EFFORT } from "../../testing/properties.js";
import { openTestStore } from "../../testing/store.js";

/** What the migration makes of a store's marks. */
function migrated(marks) {
  const db = new Database(":memory:");
  for (const script of KERNEL_MIGRATIONS.slice(0, 2)) db.exec(script);

  const insert = db.prepare("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)");
  for (const mark of marks) insert.run(Object.values(mark));

  return db.exec(KERNEL_MIGRATIONS[2]).prepare("SELECT * FROM rollbacks").all();
}

test("in any tree of rollbacks, at any moment, an entry stands unless a standing one names it", async () => {
  // How far back each rollback reaches, so that most build on a recent one.
  const reaches = fc.array(fc.nat(3), { minLength: 5, maxLength: 25 });

  const property = fc.asyncProperty(reaches, async (steps) => {
    const s = await openTestStore({ db: ":memory:" });
    const context = await s.context();
    const entries = [await s.cell()];

    for (const [at, reach] of steps.entries()) {
      const target = entries[Math.max(0, at - reach)];
      const { journalId } = await s.rollback(target, { actor: `actor-${at}` });

      entries.push({ journalId, target });
    }

    for (let count = 1; count <= entries.length; count += 1) {
      const then = entries.slice(0, count);
      const stands = (entry) => !then.some((each) => each.target === entry && stands(each));
      const upTo = context.read((graph) => graph.journal.get(then.at(-1).journalId).seq);

      for (const view of [{ upTo }, ...(count === entries.length ? [{}] : [])]) {
        const standing = (graph) => then.map((entry) => !graph.rolledBackBy(entry.journalId));

        expect(context.read(standing, view)).toEqual(then.map(stands));
      }
    }

    const rows = (table) => context.read(({ sql }) => sql.all(`SELECT * FROM ${table}`));
    expect(migrated(rows("marks"))).toEqual(rows("rollbacks"));
    await s.recall.close();
  });

  await fc.assert(property, { seed: 20270102, numRuns: 10 * EFFORT });
});
