import fc from "fast-check";
import { expect, test } from "vitest";
import { conclude, inLanes } from "../schemas/index.js";
import { gatedClaim, NEW } from "../testing/checks.js";
import { EFFORT } from "../testing/properties.js";
import { HOUR } from "../testing/store.js";
import { recorded, recordedOn } from "./ledger.js";

const STEPS = [["a", "b"], ["a"], ["!a", "b"], ["a", "!b"], "verified", "refuted", "error", "undo"];

test("a commit's reports add up the same without those that only repeat others", async () => {
  const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 20, maxLength: 30 });
  const query = { check: "unit", commit: NEW, live: true };
  let unread = 0;

  const property = fc.asyncProperty(steps, async (all) => {
    const s = await gatedClaim();
    const context = await s.context();
    const posted = [];

    for (const step of all) {
      s.clock.now += HOUR;

      if (Array.isArray(step)) posted.push(await s.ingest(step, { commit: NEW }));
      else if (step !== "undo") posted.push(await s.report(step, { commit: NEW }));
      else if (posted.length > 0) await s.rollback(posted.pop());

      context.read((graph) => {
        const sumOf = (some) => conclude(inLanes(some.map(({ report }) => report)), () => []);
        const gist = (sum) =>
          sum && [sum.verdict, sum.report.id, sum.verdict === "verified" && sum.at];
        const [every, some] = [[...recorded(graph, query)], recordedOn(graph, query)];

        unread += every.length - some.length;
        expect(gist(sumOf(some))).toEqual(gist(sumOf(every)));
        expect(gist(graph.checks(s.claim.id)[0]?.conclusion(NEW))).toEqual(gist(sumOf(every)));
      });
    }
  });

  await fc.assert(property, { seed: 20270102, numRuns: 5 * EFFORT });
  expect(unread).toBeGreaterThan(0);
});

test("explain lists a check's latest hundred verdicts, and all of them if asked", async () => {
  const s = await gatedClaim();
  await Promise.all(Array.from({ length: 103 }, () => s.verdict("unit", "verified", s.claim)));

  const some = await s.call("explain", { ref: s.claim.id });
  const all = await s.call("explain", { ref: s.claim.id, all: true });

  expect([some.supporters.length, some.leftOut.length, some.earlierVerdicts]).toEqual([
    1,
    99,
    true,
  ]);
  expect([all.leftOut.length, all.earlierVerdicts]).toEqual([102, undefined]);
});
