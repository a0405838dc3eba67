import { aloneAmong, type CellFilter, effectiveOf, type Graph } from "../../sdk/index.js";
import { bestFirst, type RankedCell, type Scoring, type WeighedPostings } from "./best-first.js";
import { allPassing, type Passed, passing } from "./passing.js";
import { countIn, type IndexedCell } from "./postings.js";
import { byRarity } from "./rarity.js";
import { bm25, bm25Weight } from "./scoring.js";
import { spanOf } from "./spans.js";
import { TermIndex } from "./term-index.js";

const MIN_POOL = 50;
/** Some of the best cells are replaced or out of view, so this many times the pool are ranked. */
const RANKED_AHEAD = 1.5;
/** Once this share of the postings has been tried best first, it is quicker to filter all the rest. */
const TRIED = { share: 0.1, least: 1000 };

export interface Match extends Pick<Passed, "id" | "seq" | "importance" | "createdAt"> {
  active: boolean;
  /** BM25 over all of the query's terms. */
  relevance: number;
  /** The effective confidence of an active cell that no evidence bears on. */
  effective?: number;
}

export function holdsAll({ sql }: Graph, seq: number, terms: string[]): boolean {
  const cell = sql.get<IndexedCell>("SELECT * FROM search_text WHERE seq = ?", seq);

  return terms.every((term) => cell !== undefined && countIn(cell, term) > 0);
}

/** Cells best first. For a reader who goes on and on, it leaves out those that the filter would. */
function* candidates(
  graph: Graph,
  filter: CellFilter,
  terms: WeighedPostings[],
  scoring: Scoring,
  expected: number,
): Generator<RankedCell> {
  const lists = terms.map(({ postings }) => postings);
  const patience = TRIED.least + TRIED.share * lists.reduce((sum, { size }) => sum + size, 0);
  const tried: number[] = [];

  for (const cell of bestFirst(terms, scoring, expected)) {
    yield cell;
    if (tried.push(cell.seq) >= patience) break;
  }

  if (tried.length < patience) return;

  const left = allPassing(graph, filter, lists);
  for (const seq of tried) left.delete(seq);

  const narrowed = terms.map(({ weight, postings }) => ({ weight, postings: postings.only(left) }));

  yield* bestFirst(narrowed, scoring, expected);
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
  const span = spanOf(graph.sql, filter);
  if (!span) return [];

  const index = new TermIndex(graph.sql);
  const postingsOf = index.postingsIn(graph.view.projects);
  const terms = byRarity(index, texts).map(({ text, holders }) => ({
    weight: bm25Weight(holders, index.totals),
    postings: postingsOf(text).within(span),
  }));

  // Replaced cells have their own allowance, so a long chain of versions crowds nothing out.
  const room = { active: Math.max(MIN_POOL, 2 * limit), superseded: MIN_POOL };
  const expected = Math.ceil(RANKED_AHEAD * room.active);
  const ranked = candidates(graph, filter, terms, bm25(index.totals), expected);
  const isPresent = graph.view.asOf === undefined && graph.view.upTo === undefined;
  const pool: { cell: Passed; active: boolean; relevance: number }[] = [];

  for (const [{ relevance }, cell] of passing(graph, filter, ranked, room.active)) {
    const status = isPresent && cell.active ? "active" : graph.status(cell.id);
    if ((status !== "active" && status !== "superseded") || room[status] === 0) continue;

    room[status] -= 1;
    pool.push({ cell, active: status === "active", relevance });
    if (room.active === 0) break;
  }

  const alone = aloneAmong(
    graph,
    pool.map(({ cell }) => cell.id),
  );

  return pool.map(({ cell, active, relevance }) => {
    const { id, seq, importance, createdAt, actor, stated } = cell;
    const effective =
      active && alone.has(id)
        ? effectiveOf({ stated, trust: graph.trust(actor), support: 0, challenge: 0 })
        : undefined;

    return { id, seq, importance, createdAt, active, relevance, effective };
  });
}
