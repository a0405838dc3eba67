import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, SEED } from "../../../testing/properties.js";
import { HOUR, openTestStore, START } from "../../../testing/store.js";
import { indexTerms, queryTerms } from "../../sdk/index.js";
import { bestFirst } from "./best-first.js";
import { Mentions, Postings } from "./postings.js";

const DAY = 24 * HOUR;
const STOP_WORDS = ["the", "not"];
const WORDS = Array.from({ length: 150 }, (_, n) => `w${"x".repeat(n % 4)}${n}w`);

/** Numbers in [0, 1). */
function seeded(seed) {
  let state = (seed % 2147483646) + 1;

  return () => {
    state = (state * 48271) % 2147483647;

    return state / 2147483647;
  };
}

const pick = (random, items) => items[Math.floor(random() * items.length)];

test("pruning gives the order that scoring every posting gives, however far it is read", () => {
  const term = fc.record({
    weight: fc.constantFrom(0.1, 1, 2.5, 9),
    share: fc.constantFrom(0.0002, 0.005, 0.1),
  });

  return forAll(
    {
      seed: fc.nat(),
      terms: fc.array(term, { minLength: 1, maxLength: 6 }),
      expected: fc.constantFrom(1, 3, 50),
      read: fc.constantFrom(1, 60, Infinity),
      least: fc.constantFrom(0, 0.3),
    },
    ({ seed, terms, expected, read, least }) => {
      const random = seeded(seed);
      const perCharacter = least / 30;
      const factors = Float64Array.of(0.75, 1, 1.25);
      const sums = new Map();

      const lists = terms.map(({ weight, share }) => {
        const mentions = new Mentions();

        for (let seq = 1; seq <= 30_000; seq += 1) {
          if (random() >= share) continue;

          const [count, length] = [pick(random, [1, 1, 2, 200]), 1 + (seq % 7) * 20];
          mentions.add({ seq, standing: seq % 3, title: "", body: " ".repeat(length) }, count);
          sums.set(
            seq,
            (sums.get(seq) ?? 0) + weight * (count / (count + least + perCharacter * length)),
          );
        }

        return { weight, postings: new Postings(mentions.toBytes()) };
      });

      const all = Array.from(sums, ([seq, sum]) => [seq, sum * factors[seq % 3]]);
      all.sort((a, b) => b[1] - a[1] || b[0] - a[0]);

      const found = [];
      const scoring = { damping: { least, perCharacter }, factors };
      for (const { seq, rank } of bestFirst(lists, scoring, expected))
        if (found.push([seq, rank]) === read) break;

      expect(found.join(" ")).toBe(all.slice(0, read).join(" "));
    },
    80,
  );
});

/** Notes over several blocks of the index, written on three days. Some end, and some are purged. */
async function filledStore() {
  // A related note would be lifted above its match.
  const s = await openTestStore({ db: ":memory:", settings: { likeness: { enabled: false } } });
  const random = seeded(SEED);
  const text = (words) =>
    Array.from({ length: words }, () =>
      random() < 0.02 ? pick(random, STOP_WORDS) : WORDS[Math.floor(151 ** random()) - 1],
    ).join(" ");
  const notes = [];

  for (const rows of [4500, 4000, 37]) {
    const proposal = Array.from({ length: rows }, (_, at) => ({
      intent: { kind: random() < 0.01 ? "decision" : "observation" },
      content: { title: `${text(2)} n${notes.length + at}n`, body: text(1 + 12 * random()) },
      scope: { project: pick(random, ["global", "b", ...Array(8).fill("a")]) },
      importance: pick(random, [0, 0.5, 0.5, 0.5, 1]),
      provenance: random() < 0.0005 ? { created_at: "2020-01-01T00:00:00Z" } : {},
    }));
    const { results } = await s.call("admit", { proposal });

    notes.push(...results.map(({ node }) => ({ ...node, at: s.clock.now, endsAt: Infinity })));
    s.clock.now += DAY;
  }

  const some = (count) => new Set(Array.from({ length: count }, () => pick(random, notes)));

  for (const note of some(10)) {
    await s.call("forget", { ref: note.id });
    note.endsAt = s.clock.now;
  }

  const purged = some(10).add(notes.at(-1));
  await s.call("purge", { refs: [...purged].map(({ id }) => id), apply: true });

  return { ...s, notes: notes.filter((note) => !purged.has(note)) };
}

/** Plain BM25 over every note's text, best first and then the newest. */
function exhaustiveSearch(notes) {
  const indexed = notes.map((note) => {
    const [title, body] = [note.title, note.body].map(indexTerms);
    const length = ` ${title.join(" ")}  ${body.join(" ")} `.length;
    const counts = new Map();
    for (const term of [...title, ...title, ...body]) counts.set(term, (counts.get(term) ?? 0) + 1);

    return { note, length, counts };
  });
  const average = indexed.reduce((sum, { length }) => sum + length, 0) / notes.length;

  return (query) => {
    const idfs = queryTerms(query).map((term) => {
      const holders = indexed.filter(({ counts }) => counts.has(term)).length;

      return [term, Math.log(1 + (notes.length - holders + 0.5) / (holders + 0.5))];
    });

    const scored = indexed.map(({ note, length, counts }) => {
      const bm25 = idfs.reduce((sum, [term, idf]) => {
        const count = counts.get(term) ?? 0;

        return sum + (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * length) / average));
      }, 0);
      const score = bm25 * (0.75 + note.importance / 2) * (0.5 + note.effectiveConfidence / 2);

      return { note, score: Math.round(score * 1e9) / 1e9 };
    });

    return scored
      .filter(({ score }) => score > 0)
      .reverse()
      .sort((a, b) => b.score - a.score);
  };
}

test("a search gives the same top results as an exhaustive one, under any filter and at any moment", async () => {
  const s = await filledStore();
  const exhaustive = exhaustiveSearch(s.notes);
  const sometimes = (...values) =>
    fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
  const moment = sometimes(START - HOUR, START + HOUR, START + DAY + HOUR, START + 2 * DAY + HOUR);
  const iso = (time) => time && new Date(time).toISOString();
  const words = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...WORDS.slice(0, 6)) },
    { weight: 4, arbitrary: fc.constantFrom(...WORDS, "absent") },
    { weight: 1, arbitrary: fc.constantFrom(...STOP_WORDS) },
  );
  let answered = 0;

  await forAll(
    {
      query: fc.array(words, { minLength: 1, maxLength: 6 }).map((all) => all.join(" ")),
      limit: fc.constantFrom(1, 10, 40),
      kind: sometimes("decision"),
      project: sometimes("a", "b"),
      period: fc.oneof(fc.record({ since: moment }), fc.record({ until: moment })),
      asOf: moment,
    },
    async ({ query, limit, kind, project, period: { since, until }, asOf }) => {
      const at = asOf ?? s.clock.now;
      const expected = exhaustive(query)
        .filter(({ note }) => note.at <= at && at < note.endsAt)
        .filter(({ note }) => note.kind === (kind ?? note.kind))
        .filter(({ note }) => !project || [project, "global"].includes(note.scope.project))
        .filter(({ note }) => Date.parse(note.createdAt) >= (since ?? 0))
        .filter(({ note }) => Date.parse(note.createdAt) <= (until ?? Infinity))
        .slice(0, limit);

      const times = { since: iso(since), until: iso(until), asOf: iso(asOf) };
      const { results } = await s.call("search", { query, limit, kind, project, ...times });

      expect(results.map(({ id, score }) => [id, score])).toEqual(
        expected.map(({ note, score }) => [note.id, expect.closeTo(score, 5)]),
      );
      answered += Number(expected.length > 0);
    },
    80,
  );

  expect(answered).toBeGreaterThan(30);
}, 120_000);
