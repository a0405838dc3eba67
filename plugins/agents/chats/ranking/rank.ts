import {
  floorOf,
  fuse,
  nearness,
  type OwnDatabase,
  type Query,
  type QueryVector,
  type ReadSql,
} from "../../../sdk/index.js";
import { inScope, type Scope } from "../scope.js";
import { chatOf, type MessageRow, type Totals, totalsOf } from "../tables.js";
import { nearestMessages } from "../vectors.js";
import { feedbackFeatures } from "./feedback.js";
import { addTo, type Feature, queryFeatures } from "./postings.js";
import { bestByChat, type Corpus, saturated, score, sideWeights, topScores } from "./views.js";

const MIN_CANDIDATES = 100;
const MIN_NEIGHBOURS = 200;
const HITS = 3;

/** What the feedback's best chat gains, as a share of the best score. */
const FEEDBACK_WEIGHT = 0.3;
/** Words score a whole chat in several ways, and a vector only its nearest message. */
const KEYWORD_WEIGHT = 2;
/** From the time asked about, a chat's score is multiplied by 1 + `factor` and gains a `share`. */
const DATE = { factor: 2, share: 0.2 };

function highest(scores: ReadonlyMap<number, number>): number {
  return [...scores.values()].reduce((a, b) => Math.max(a, b), 0);
}

/** From the postings alone: a chat's best message, and all the terms that it holds anywhere. */
function roughScores(features: Feature[], scope: Scope): Map<number, number> {
  const [messages, chats] = [new Map<number, number>(), new Map<number, number>()];

  for (const { weight, counts } of features) {
    const holders = [...counts.keys()].filter((id) => inScope(scope, id));

    for (const id of holders) addTo(messages, id, weight);
    for (const chat of new Set(holders.map(chatOf))) addTo(chats, chat, weight / 2);
  }

  for (const [chat, sum] of topScores(messages)) addTo(chats, chat, sum);

  return chats;
}

/** Raises the chats near the time asked about. One within it needs no word in common. */
function dated(
  scores: ReadonlyMap<number, number>,
  query: Query,
  scope: Scope,
  nearnessOf: (chat: number) => number,
): Map<number, number> {
  const { period } = query;
  if (!period) return new Map(scores);

  const gain = DATE.share * (highest(scores) || 1);
  const raised = new Map<number, number>();

  for (const chat of scope.keys()) {
    const [near, own] = [nearnessOf(chat), scores.get(chat)];

    if (own !== undefined || near === 1) {
      raised.set(chat, (own ?? 0) * (1 + DATE.factor * near) + gain * near);
    }
  }

  return raised;
}

/** Ties go to the chat that was active last. */
function bestFirst(scores: ReadonlyMap<number, number>, scope: Scope): [number, number][] {
  const endOf = (chat: number): number => scope.get(chat)?.end ?? 0;

  return [...scores].sort(([a, scoreA], [b, scoreB]) => scoreB - scoreA || endOf(b) - endOf(a));
}

/** Each chat's best message by BM25, for which only the lengths of those that match are read. */
function bestMessageScores(
  sql: ReadSql,
  features: Feature[],
  totals: Totals,
  isWanted: (id: number) => boolean,
): Map<number, number> {
  const ids = new Set(features.flatMap(({ counts }) => [...counts.keys()].filter(isWanted)));
  const average = totals.length / totals.messages || 1;

  const rows = sql.all<Pick<MessageRow, "id" | "length">>(
    "SELECT id, length FROM messages WHERE id IN (SELECT value FROM json_each(?))",
    JSON.stringify([...ids]),
  );

  const bm25 = (id: number, length: number): number =>
    features.reduce(
      (sum, { weight, counts }) => sum + weight * saturated(counts.get(id) ?? 0, length),
      0,
    );

  return topScores(rows.map(({ id, length }) => [id, bm25(id, length / average)]));
}

/** Chats that hold the same terms have one rough score. `settle` chooses among them, not age. */
function shortlist(
  ranked: [number, number][],
  size: number,
  settle: (tied: Set<number>) => Map<number, number>,
): number[] {
  const firstOut = ranked[size]?.[1] ?? -Infinity;
  const clear = ranked.filter(([, rough]) => rough > firstOut).map(([chat]) => chat);
  const tied = ranked.filter(([, rough]) => rough === firstOut).map(([chat]) => chat);
  if (tied.length === 0 || clear.length === size) return clear;

  const finer = settle(new Set(tied));
  tied.sort((a, b) => (finer.get(b) ?? 0) - (finer.get(a) ?? 0));

  return [...clear, ...tied].slice(0, size);
}

function messagesOf(sql: ReadSql, chats: Iterable<number>, scope: Scope): Map<number, MessageRow> {
  const messages = new Map<number, MessageRow>();

  for (const chat of chats) {
    const { first = 0, last = 0 } = scope.get(chat) ?? {};
    const query = "SELECT * FROM messages WHERE id BETWEEN ? AND ?";

    for (const row of sql.all<MessageRow>(query, first, last)) messages.set(row.id, row);
  }

  return messages;
}

/** Feedback reorders the chats that matched, and brings in no other. */
function byWords(
  sql: ReadSql,
  query: Query,
  features: Feature[],
  corpus: Corpus,
  chats: Set<number>,
) {
  const views = score(features, corpus);
  const scores = new Map([...views.chats].filter(([chat]) => chats.has(chat)));

  const related = feedbackFeatures(sql, views.exchanges, query.terms, corpus.totals);
  const feedback = new Map([...score(related, corpus).chats].filter(([chat]) => scores.has(chat)));
  const scale = (FEEDBACK_WEIGHT * highest(scores)) / (highest(feedback) || 1);

  for (const [chat, gain] of feedback) addTo(scores, chat, scale * gain);

  return { chats: scores, messages: views.messages };
}

/** For each chat, its message that is nearest to the time asked about, and how near. */
function nearestInTime(query: Query, messages: Iterable<MessageRow>) {
  const nearest = new Map<number, { id: number; near: number }>();

  for (const { id, at } of messages) {
    const near = query.period ? nearness(query.period, { start: at, end: at }) : 0;

    if (near > (nearest.get(chatOf(id))?.near ?? -1)) nearest.set(chatOf(id), { id, near });
  }

  return nearest;
}

/**
 * The best chats in the scope, each with the ids of its best messages. Postings choose some
 * candidates, which are then scored in full.
 */
export function rankChats(
  index: OwnDatabase,
  query: Query & { vector?: QueryVector },
  scope: Scope,
  limit: number,
) {
  const { sql } = index;
  const { period, vector } = query;
  const totals = totalsOf(sql);
  const features = queryFeatures(sql, query.terms, totals);

  const rough = dated(roughScores(features, scope), query, scope, (chat) => {
    const part = scope.get(chat);

    return period && part ? nearness(period, part) : 0;
  });
  const room = Math.max(MIN_NEIGHBOURS, 10 * limit);
  const similar = vector ? nearestMessages(index, vector, scope, room) : new Map<number, number>();
  const candidates = new Set([
    ...shortlist(bestFirst(rough, scope), Math.max(MIN_CANDIDATES, 2 * limit), (tied) =>
      bestMessageScores(sql, features, totals, (id) => tied.has(chatOf(id)) && inScope(scope, id)),
    ),
    ...Array.from(similar.keys(), chatOf),
  ]);

  const messages = messagesOf(sql, candidates, scope);
  const weightOf = sideWeights(query.text);
  let scores = byWords(sql, query, features, { totals, messages, weightOf }, candidates);

  if (vector) {
    const floor = floorOf([...similar.values()], room, vector.minSimilarity);

    scores = {
      chats: fuse(scores.chats, topScores(similar), floor, KEYWORD_WEIGHT),
      messages: fuse(scores.messages, similar, floor),
    };
  }

  const inTime = nearestInTime(query, messages.values());
  const final = dated(scores.chats, query, scope, (chat) => inTime.get(chat)?.near ?? 0);
  const hits = bestByChat(scores.messages, HITS);

  return bestFirst(final, scope)
    .slice(0, limit)
    .map(([seq, value]) => ({
      seq,
      score: value,
      // A chat that matched only by its title or its date shows where it begins.
      hits: hits.get(seq) ?? [inTime.get(seq)?.id ?? []].flat(),
    }));
}
