import type { CellFilter, Graph } from "../../sdk/index.js";
import { bestFirst } from "./best-first.js";
import { type Passed, passing } from "./passing.js";
import { countIn, type IndexedCell } from "./postings.js";
import { weigh } from "./rarity.js";
import { TermIndex } from "./term-index.js";

const MIN_POOL = 50;
/** Some of the best cells are replaced or out of view, so this many times the pool are ranked. */
const RANKED_AHEAD = 1.5;

export interface Match extends Passed {
  /** At the moment that is read. */
  active: boolean;
  /** BM25 over all of the query's terms. */
  relevance: number;
}

export function holdsAll({ sql }: Graph, seq: number, terms: string[]): boolean {
  const cell = sql.get<IndexedCell>("SELECT * FROM search_text WHERE seq = ?", seq);

  return terms.every((term) => cell !== undefined && countIn(cell, term) > 0);
}

/**
 * The active cells that match best, and the replaced ones among them: just those that scoring every
 * cell would give. There are more than `limit`, since confidence has yet to move them.
 */
export function findMatches(
  graph: Graph,
  texts: string[],
  filter: CellFilter,
  limit: number,
): Match[] {
  const index = new TermIndex(graph.sql);
  const terms = weigh(index, texts).map(({ text, idf }) => ({
    idf,
    postings: index.postings(text),
  }));

  // Replaced cells have their own allowance, so a long chain of versions crowds nothing out.
  const room = { active: Math.max(MIN_POOL, 2 * limit), superseded: MIN_POOL };
  const averageLength = index.totals.length / index.totals.cells;
  const ranked = bestFirst(terms, averageLength, Math.ceil(RANKED_AHEAD * room.active));
  const isPresent = graph.view.asOf === undefined && graph.view.upTo === undefined;
  const matches: Match[] = [];

  for (const [{ relevance }, cell] of passing(graph, filter, ranked, room.active)) {
    const status = isPresent && cell.active ? "active" : graph.status(cell.id);
    if ((status !== "active" && status !== "superseded") || room[status] === 0) continue;

    room[status] -= 1;
    matches.push({ ...cell, active: status === "active", relevance });
    if (room.active === 0) break;
  }

  return matches;
}
