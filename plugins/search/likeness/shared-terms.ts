import { type CellFilter, firstOf, type Graph } from "../../sdk/index.js";
import { bestFirst } from "../words/best-first.js";
import { passing } from "../words/passing.js";
import { byRarity, type Term } from "../words/rarity.js";
import { SHARED_WEIGHT } from "../words/scoring.js";
import { TermIndex } from "../words/term-index.js";

/** Every write pays for this, so its terms are read rarest first, while one of these limits holds. */
const LIMITS = [
  { terms: 3, postings: Infinity },
  { terms: 12, postings: 20_000 },
  { terms: Infinity, postings: 1000 },
];
/** How many of the cells that share most are tried against the filter. */
const SHORTLIST = 500;
/** A small store says little of how rare a word is, so it counts as this many cells larger. */
const ASSUMED_CELLS = 100;

function worthReading(terms: Term[]): Term[] {
  let postings = 0;

  // A term that the cell alone holds leads nowhere.
  return terms
    .filter(({ holders }) => holders > 1)
    .filter(({ holders }, at) => {
      postings += holders;

      return LIMITS.some((limit) => at < limit.terms && postings <= limit.postings);
    });
}

function* upTo<Item>(items: Iterable<Item>, limit: number): Generator<Item> {
  let left = limit;

  for (const item of items) {
    yield item;

    left -= 1;
    if (left === 0) return;
  }
}

/** What each of a stored cell's terms weighs, and the cells that share the most weight with it. */
export function sharingTerms(graph: Graph, texts: string[], filter: CellFilter, limit: number) {
  const index = new TermIndex(graph.sql);
  const terms = byRarity(index, texts);
  const weightOf = (holders: number): number =>
    Math.log((index.totals.cells + ASSUMED_CELLS) / (holders + 2));

  const weights = new Map(texts.map((text) => [text, weightOf(0)]));
  for (const { text, holders } of terms) weights.set(text, weightOf(holders));

  const postingsOf = index.postingsIn(graph.view.projects);
  const read = worthReading(terms).map(({ text, holders }) => ({
    weight: weightOf(holders),
    postings: postingsOf(text),
  }));

  // The cell itself is the first of them.
  const wanted = limit + 1;
  const best = upTo(bestFirst(read, SHARED_WEIGHT, wanted), SHORTLIST);
  const sharers = firstOf(passing(graph, filter, best, wanted), limit).map(([, cell]) => cell);

  return { weights, sharers };
}
