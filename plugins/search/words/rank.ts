import {
  bearingOf,
  type CellFilter,
  Corrections,
  floorOf,
  fuse,
  type Graph,
  type Matched,
  type Neighbours,
  nearness,
  type Query,
  round,
} from "../../sdk/index.js";
import { SETTLEMENT } from "../likeness/pairs.js";
import { totalsOf } from "./rarity.js";
import { findMatches, holdsAll, type Match } from "./relevance.js";
import { importanceFactor } from "./scoring.js";

/** The share of its relevance that a cell keeps at an effective confidence of 0. */
const CONFIDENCE_FLOOR = 0.5;
const MAX_REPLACED = 50;
const MIN_NEIGHBOURS = 100;
/** Few cells bear on one question, so the neighbour at this rank is near by chance. */
const CHANCE_RANK = 20;
/** What a cell gains by having been written when the question says. */
const DATE_BOOST = 1;

export interface CellQuery extends Query {
  neighbours?: Neighbours;
}

/** The score at full confidence. */
function ceilingOf({ relevance, importance }: Match): number {
  return relevance * importanceFactor(importance);
}

function keywordMatches(
  graph: Graph,
  query: CellQuery,
  filter: CellFilter,
  limit: number,
): Match[] {
  const matches = findMatches(graph, query.terms, filter, limit);
  if (!query.period) return matches;

  // The period has its own allowance, so that its cells are not crowded out before the boost.
  const { start, end } = query.period.around;
  const since = Math.max(Math.floor(start), filter.since ?? -Infinity);
  const until = Math.min(Math.ceil(end), filter.until ?? Infinity);

  return [...matches, ...findMatches(graph, query.terms, { ...filter, since, until }, limit)];
}

/** What a cell scores that has each of the query's terms once, if no other cell has them. */
function fullScore(graph: Graph, { terms }: CellQuery): number {
  return terms.length * Math.log(1 + totalsOf(graph).cells);
}

/** The cells that match by their words or their vectors, each once. */
function allMatches(
  graph: Graph,
  query: CellQuery,
  filter: CellFilter,
  limit: number,
): (Match & { lead?: number })[] {
  const byWords = keywordMatches(graph, query, filter, limit);
  const matches = new Map(byWords.map((match) => [match.seq, match]));
  if (!query.neighbours) return [...matches.values()];

  const size = Math.max(MIN_NEIGHBOURS, 2 * limit);
  const near = query.neighbours.find(graph, filter, size);
  const similarities = new Map(near.map(({ seq, relevance }) => [seq, relevance]));
  const { minSimilarity, lacks } = query.neighbours;
  const scores = new Map(byWords.map(({ seq, relevance }) => [seq, relevance]));

  // A question in other words shares a word or two by chance, and that must not count as much.
  const best = byWords.reduce((most, { relevance }) => Math.max(most, relevance), 0);
  const weight = Math.min(1, best / fullScore(graph, query) || 0) ** 3;
  const floor = floorOf([...similarities.values()], size, minSimilarity);
  const fused = fuse(scores, similarities, floor, weight);

  const unseen = (seq: number) => !similarities.has(seq) && lacks?.(graph, seq);

  // Its words count for both halves, or every loose neighbour would outrank an exact match.
  for (const [seq, score] of scores) {
    if (unseen(seq)) fused.set(seq, ((1 + weight) * score) / best);
  }

  // A model can hardly tell OPS-4821 from OPS-4822, so having every word counts by itself.
  for (const seq of scores.keys()) {
    if (holdsAll(graph, seq, query.terms)) fused.set(seq, (fused.get(seq) ?? 0) + 1);
  }

  for (const match of near) {
    matches.set(match.seq, { ...match, active: graph.status(match.id) === "active" });
  }

  const chance = near[CHANCE_RANK - 1]?.relevance ?? minSimilarity;

  return Array.from(matches, ([seq, match]) => ({
    ...match,
    relevance: fused.get(seq) ?? 0,
    lead: unseen(seq) ? undefined : Math.max(0, (similarities.get(seq) ?? 0) - chance),
  }));
}

/** A settlement says nothing but how two notes stand, which their own lines show. */
function withoutSettlements(filter: CellFilter): CellFilter {
  const { condition = "1", params = {} } = filter.also ?? {};
  const also = { condition: `(${condition}) AND cells.kind <> '${SETTLEMENT}'`, params };

  return filter.kind === SETTLEMENT ? filter : { ...filter, also };
}

/** The best `limit` active matches, and the replaced ones among them, best first. */
export function bestMatches(
  graph: Graph,
  query: CellQuery,
  filter: CellFilter,
  limit: number,
): Matched[] {
  const matches = allMatches(graph, query, withoutSettlements(filter), limit);
  const chains = new Corrections(graph, []);

  const scored = matches.flatMap((match) => {
    // An old wording stands in for the cell that replaced it, so it is ranked by that one.
    const { status, effective } =
      match.effective === undefined
        ? graph.assess(match.active ? match.id : chains.latest(match.id))
        : { status: "active", effective: match.effective };
    const { weight } = bearingOf(graph, match.id);
    const written = { start: match.createdAt, end: match.createdAt };
    const score =
      ceilingOf(match) *
      weight *
      (CONFIDENCE_FLOOR + (1 - CONFIDENCE_FLOOR) * effective) *
      (1 + (query.period ? DATE_BOOST * nearness(query.period, written) : 0));

    return status === "active" && weight > 0 ? [{ match, score }] : [];
  });

  scored.sort((a, b) => b.score - a.score || b.match.seq - a.match.seq);

  const active = scored.filter(({ match }) => match.active);
  const cutoff = active[limit - 1]?.score ?? 0;
  const kept = new Set([
    ...active.slice(0, limit),
    ...scored.filter(({ match, score }) => !match.active && score >= cutoff).slice(0, MAX_REPLACED),
  ]);

  return scored
    .filter((each) => kept.has(each))
    .map(({ match: { id, lead }, score }) => ({ id, score: round(score, 6), lead }));
}
