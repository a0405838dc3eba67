import { type CellFilter, firstOf, type Graph } from "../../sdk/index.js";
import { passing } from "../words/passing.js";
import { TermIndex } from "../words/term-index.js";

/** Every write pays for this, so only its rarer terms are read: these, and more up to so many postings. */
const RAREST = 3;
const POSTINGS = 1000;
const SHORTLIST = 200;
/** A small store says little of how rare a word is, so it counts as this many cells larger. */
const ASSUMED_CELLS = 100;

/** What each of a stored cell's terms weighs, and the cells that share the most weight with it. */
export function sharingTerms(graph: Graph, terms: string[], filter: CellFilter, limit: number) {
  const index = new TermIndex(graph.sql);
  const weighed = index.holders(terms).map((holders, at) => ({
    term: terms[at] ?? "",
    holders,
    weight: Math.log((index.totals.cells + ASSUMED_CELLS) / (holders + 2)),
  }));

  // A term that the cell alone holds leads nowhere.
  const shared = weighed.filter(({ holders }) => holders > 1).sort((a, b) => a.holders - b.holders);
  const shares = new Map<number, number>();
  let read = 0;

  for (const [at, { term, holders, weight }] of shared.entries()) {
    read += holders;
    if (at >= RAREST && read > POSTINGS) break;

    const postings = index.postings(term);

    for (let place = 0; place < postings.size; place += 1) {
      const seq = postings.seq(place);
      shares.set(seq, (shares.get(seq) ?? 0) + weight);
    }
  }

  const best = [...shares]
    .sort((a, b) => b[1] - a[1] || b[0] - a[0])
    .slice(0, SHORTLIST)
    .map(([seq]) => ({ seq }));

  return {
    weights: new Map(weighed.map(({ term, weight }) => [term, weight])),
    sharers: firstOf(passing(graph, filter, best, limit + 1), limit).map(([, cell]) => cell),
  };
}
