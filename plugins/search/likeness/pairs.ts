import {
  aloneAmong,
  firstOf,
  type Graph,
  isOffered,
  type RelatedCell,
  toIso,
  written,
} from "../../sdk/index.js";

export const MAX_RELATED = 3;
const MAX_NEWER = 2;

/** The kind of hyperedge which says that its two members both hold. */
export const COMPATIBLE = "compatible";
/** The kind of cell in which a writer says something of two others. */
export const SETTLEMENT = "settlement";

/**
 * Pairs may come from a model, so they are no part of the journal, and hold no text. What settles
 * one is read from the graph, and so follows every rollback.
 */
export const MIGRATIONS = [
  `
  CREATE TABLE likeness_pairs (
    newer     INTEGER NOT NULL,
    older     INTEGER NOT NULL,
    closeness REAL NOT NULL,
    PRIMARY KEY (newer, older)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX likeness_pairs_by_older ON likeness_pairs (older, closeness, newer);

  CREATE TABLE likeness_compared (seq INTEGER PRIMARY KEY, by_meaning INTEGER NOT NULL) STRICT;
  `,
];

export interface Pair {
  newer: string;
  older: string;
}

const SEQ_OF_ID = "(SELECT seq FROM cells_v1 WHERE id = :id)";
const IS_OLDER_IN_A_PAIR = `SELECT 1 FROM likeness_pairs WHERE older = ${SEQ_OF_ID}`;
const IS_IN_A_PAIR = `${IS_OLDER_IN_A_PAIR} OR newer = ${SEQ_OF_ID}`;

/** Whether a writer has already said how the two stand to each other. */
export function areLinked(graph: Graph, a: string, b: string): boolean {
  const links = (from: string, to: string): boolean =>
    graph.outgoing(from).some(({ target }) => target === to);

  return (
    links(a, b) ||
    links(b, a) ||
    graph
      .edges({ linkedTo: a, verdicts: false })
      .some(({ kind, members }) => kind === COMPATIBLE && members.some((m) => m.nodeId === b))
  );
}

/** Somebody who wrote neither has said that one is wrong, going by the other. */
function isJudged(graph: Graph, { newer, older }: Pair): boolean {
  const overrules = (right: string, wrong: string): boolean =>
    graph
      .incoming(right, "depends_on")
      .some(
        (id) => graph.status(id) === "active" && graph.incoming(wrong, "contradicts").includes(id),
      );

  return overrules(newer, older) || overrules(older, newer);
}

/** The unlinked pairs of active cells in view, and for the reader's branch. `clauses` is trusted SQL on `pairs`. */
function* openPairs(graph: Graph, clauses: string, id?: string): Generator<Pair> {
  // The stored status is the present's, so a look at the past asks the graph alone.
  const { asOf, upTo } = graph.view;
  const isPresent = asOf === undefined && upTo === undefined;
  const { condition, params } = graph.where(isPresent ? { active: true } : {});
  const inView = (end: string): string =>
    `(SELECT id FROM cells_v1 AS cells WHERE seq = pairs.${end} AND ${condition})`;

  const rows = graph.sql.iterate<Pair>(
    `SELECT ${inView("newer")} AS newer, ${inView("older")} AS older FROM likeness_pairs AS pairs
     WHERE ${inView("newer")} IS NOT NULL AND ${inView("older")} IS NOT NULL ${clauses}`,
    id === undefined ? params : { ...params, id },
  );

  for (const { newer, older } of rows) {
    const active = isPresent || [newer, older].every((end) => graph.status(end) === "active");
    const isHere = active && isOffered(graph, newer) && isOffered(graph, older);
    if (isHere && !areLinked(graph, newer, older)) yield { newer, older };
  }
}

function* unsettledAmong(graph: Graph, pairs: Iterable<Pair>): Generator<Pair> {
  for (const pair of pairs) if (!isJudged(graph, pair)) yield pair;
}

export function unsettledPairs(graph: Graph): Iterable<Pair> {
  return unsettledAmong(graph, openPairs(graph, "ORDER BY pairs.newer DESC, pairs.older DESC"));
}

export function relatedCell(graph: Graph, id: string): RelatedCell {
  const { title, actor, createdAt } = written(graph, id);

  return { id, title, actor, createdAt: toIso(createdAt) };
}

export function relatedTo(graph: Graph, id: string): RelatedCell[] {
  if (!graph.sql.get(IS_IN_A_PAIR, { id })) return [];

  const clauses = `AND (pairs.newer = ${SEQ_OF_ID} OR pairs.older = ${SEQ_OF_ID})
    ORDER BY closeness DESC, pairs.older DESC`;

  const pairs = openPairs(graph, clauses, id);
  // A judgement has an edge to both cells, and a cell that was just written has none yet.
  const unsettled = aloneAmong(graph, [id]).has(id) ? pairs : unsettledAmong(graph, pairs);

  return firstOf(unsettled, MAX_RELATED).map(({ newer, older }) =>
    relatedCell(graph, newer === id ? older : newer),
  );
}

/** A third person's judgement is no link between the two, so the newer one still has to be brought in. */
export function newerOf(graph: Graph, id: string): string[] {
  if (!graph.sql.get(IS_OLDER_IN_A_PAIR, { id })) return [];

  const clauses = `AND pairs.older = ${SEQ_OF_ID} ORDER BY closeness DESC, pairs.newer DESC`;

  return firstOf(openPairs(graph, clauses, id), MAX_NEWER).map(({ newer }) => newer);
}
