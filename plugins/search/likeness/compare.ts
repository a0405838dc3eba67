import {
  type Cell,
  type CellFilter,
  type Context,
  claimText,
  type Graph,
  messageOf,
  type Neighbours,
  type Sql,
  written,
} from "../../sdk/index.js";
import { CELL_NEIGHBOURS } from "../words/find.js";
import { beyondChance, closenessTo, subjectOf } from "./closeness.js";
import { MAX_RELATED, SETTLEMENT } from "./pairs.js";
import { sharingTerms } from "./shared-terms.js";

/** From the words, and as many again from the model. */
const CANDIDATES = 10;
/** Whoever waits for many cells to be compared waits about this long. The rest is caught up later. */
const PATIENCE_MS = 2000;
const CATCH_UP_ROWS = 1000;
/** How far back a read looks for notes that were never compared, and how long it spends on them. */
const LATEST = { cells: 30, patienceMs: 200 };

/** What somebody states. Saved state, and what a program or a plugin writes, have their own successors. */
const IS_NOTE = `cells.kind NOT IN ('state', 'witness', '${SETTLEMENT}')
  AND cells.actor NOT GLOB 'program:*' AND cells.actor NOT GLOB 'plugin:*'`;

interface Note {
  id: string;
  seq: number;
}

interface Found {
  newer: number;
  older: number;
  closeness: number;
}

/** The notes written before this one that seem to be on its subject. */
function pairsFor(graph: Graph, cell: Cell, seq: number, neighbours?: Neighbours): Found[] {
  const text = claimText(cell);
  const createdAt = Date.parse(cell.createdAt);
  const also = { condition: `cells.seq < :own AND ${IS_NOTE}`, params: { own: seq } };
  const filter = { active: true, also } as const;
  const { weights, sharers } = sharingTerms(graph, subjectOf(text), filter, CANDIDATES);

  const near = neighbours?.find(graph, filter, CANDIDATES) ?? [];
  const chance = near[CANDIDATES - 1]?.relevance ?? neighbours?.minSimilarity ?? 0;
  const similarities = new Map(
    near.map((each) => [each.seq, beyondChance(each.relevance, chance)]),
  );
  const similarityOf = (other: number): number | undefined =>
    similarities.get(other) ?? (!neighbours || neighbours.lacks?.(graph, other) ? undefined : 0);
  const closeness = closenessTo(text, weights);

  return [...new Map([...sharers, ...near].map((each) => [each.seq, each.id]))]
    .flatMap(([at, id]) => {
      const other = written(graph, id);
      // Slots, such as those of two facts, have already said which replaces which.
      if (cell.slot !== undefined && other.slot !== undefined) return [];

      const score = closeness(claimText(other), similarityOf(at));
      // An import may bring a note that is older than those already here.
      const [newer, older] = other.createdAt > createdAt ? [at, seq] : [seq, at];

      return score >= 1 ? [{ newer, older, closeness: score, at }] : [];
    })
    .sort((a, b) => b.closeness - a.closeness || b.at - a.at)
    .slice(0, MAX_RELATED);
}

function save(sql: Sql, seq: number, byMeaning: boolean, found: Found[]): void {
  // What the model finds takes the place of what words alone found.
  sql.run(
    `DELETE FROM likeness_pairs
     WHERE (newer = :seq AND older < :seq) OR (older = :seq AND newer < :seq)`,
    { seq },
  );
  sql.run("REPLACE INTO likeness_compared VALUES (?, ?)", seq, Number(byMeaning));

  for (const { newer, older, closeness } of found) {
    sql.run("INSERT INTO likeness_pairs VALUES (?, ?, ?)", newer, older, closeness);
  }
}

async function neighboursOf(text: string, context: Context): Promise<Neighbours | undefined> {
  const [find] = await context.extensions(CELL_NEIGHBOURS);

  return find?.(text);
}

interface Round {
  useModel: boolean;
  patienceMs: number;
  /** Whether the caller may wait for the write lock to keep what was found. */
  writes: boolean;
}

/** Compares notes in turn, with no lock held while the model works. False if it did not finish. */
async function compareEach(notes: Note[], context: Context, round: Round): Promise<boolean> {
  const until = performance.now() + round.patienceMs;
  let modelAnswers = round.useModel;

  for (const { id, seq } of notes) {
    if (performance.now() > until) return false;

    const cell = context.read((graph) => graph.cell(id));
    const withheld = cell.policy.allow_background_use === false;
    const neighbours: Neighbours | undefined =
      modelAnswers && !withheld ? await neighboursOf(claimText(cell), context) : undefined;
    if (!withheld) modelAnswers = neighbours !== undefined;

    const view = { project: cell.scope.project };
    const found = context.read((graph) => pairsFor(graph, cell, seq, neighbours), view);
    // No model will ever see a withheld note, so there is nothing more to do for it.
    const keep = (sql: Sql): void => save(sql, seq, withheld || modelAnswers, found);

    // Even for a writer this comes first, since it spares a second wait for the disk.
    if (context.store.tryWrite(keep)) continue;
    if (!round.writes) return false;

    await context.transaction(({ sql }) => keep(sql));
  }

  return true;
}

/** Active notes that were not yet compared, or not yet by meaning, latest first. */
function waiting(context: Context, byMeaning: boolean, also?: CellFilter["also"]): Note[] {
  return context.read(
    (graph) => {
      const { condition, params } = graph.where({ active: true, also });

      return graph.sql.all<Note>(
        `SELECT id, seq FROM cells_v1 AS cells
         WHERE NOT EXISTS (SELECT 1 FROM likeness_compared AS done
                           WHERE done.seq = cells.seq AND by_meaning >= :byMeaning)
           AND ${condition} AND ${IS_NOTE}
         ORDER BY seq DESC LIMIT ${CATCH_UP_ROWS}`,
        { ...params, byMeaning: Number(byMeaning) },
      );
    },
    { projects: undefined },
  );
}

/** The cells are committed by now, so nothing that goes wrong here may look like a failed write. */
export async function compareWritten(ids: string[], context: Context): Promise<void> {
  const condition = `cells.seq IN
    (SELECT seq FROM cells_v1 WHERE id IN (SELECT value FROM json_each(:ids)))`;

  try {
    const notes = waiting(context, false, { condition, params: { ids: JSON.stringify(ids) } });

    await compareEach(notes, context, { useModel: true, patienceMs: PATIENCE_MS, writes: true });
  } catch (error) {
    context.notice(`It was written, but not compared with earlier notes: ${messageOf(error)}`);
  }
}

/** For what came as a fact, a session's summary or an approval. With none, it is one small query. */
export async function compareLatest(context: Context): Promise<void> {
  const condition = `cells.seq IN (SELECT seq FROM cells_v1 ORDER BY seq DESC LIMIT ${LATEST.cells})`;
  const notes = waiting(context, false, { condition, params: {} });

  await compareEach(notes, context, {
    useModel: true,
    patienceMs: LATEST.patienceMs,
    writes: false,
  });
}

/** For what came by an upgrade or a bulk load, or before the model. False if some is left. */
export async function catchUp(context: Context): Promise<boolean> {
  const all = waiting(context, true);
  if (all.length === 0) return true;

  const useModel = (await neighboursOf("test", context)) !== undefined;
  const notes = useModel ? all : waiting(context, false);
  const round = { useModel, patienceMs: PATIENCE_MS, writes: false };

  return (await compareEach(notes, context, round)) && notes.length < CATCH_UP_ROWS;
}
