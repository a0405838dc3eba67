import type { CellFilter, Graph } from "../../sdk/index.js";

const MAX_ASKED = 4096;

export interface Passed {
  id: string;
  seq: number;
  importance: number;
  createdAt: number;
  actor: string;
  stated: number;
  /** Whether it is active at present, whatever the moment that is read. */
  active: boolean;
}

type Row = [
  place: number,
  id: string,
  importance: number,
  createdAt: number,
  actor: string,
  stated: number,
  active: number,
];

/** Runs of items, from `first` of them to twice as many each time. */
function* inRuns<Item>(items: Iterable<Item>, first: number): Generator<Item[]> {
  let run: Item[] = [];
  let size = first;

  for (const item of items) {
    if (run.push(item) < size) continue;

    yield run;
    run = [];
    size = Math.min(MAX_ASKED, 2 * size);
  }

  if (run.length > 0) yield run;
}

/**
 * Those of the candidates whose cells are in view and pass the filter, in their order. It reads no
 * further ahead than it must, going by how many are `wanted`.
 */
export function* passing<Candidate extends { seq: number }>(
  graph: Graph,
  filter: CellFilter,
  candidates: Iterable<Candidate>,
  wanted: number,
): Generator<[Candidate, Passed]> {
  const { condition, params } = graph.where(filter);

  for (const run of inRuns(candidates, wanted)) {
    // One JSON text crosses from SQLite several times faster than as many rows.
    const found = graph.sql.get<{ rows: string }>(
      `SELECT json_group_array(json_array(
         asked.key, cells.id, cells.importance, cells.created_at, cells.actor, cells.stated,
         cells.status = 'active' AND coalesce(cells.expires_at > :moment, 1)
       )) AS rows
       FROM json_each(:asked) AS asked CROSS JOIN cells_v1 AS cells ON cells.seq = asked.value
       WHERE ${condition}`,
      { ...params, moment: graph.now, asked: JSON.stringify(run.map(({ seq }) => seq)) },
    );
    const rows: Row[] = JSON.parse(found?.rows ?? "[]");

    for (const [place, id, importance, createdAt, actor, stated, active] of rows) {
      const candidate = run[place];
      if (!candidate) continue;

      const { seq } = candidate;

      yield [candidate, { id, seq, importance, createdAt, actor, stated, active: active === 1 }];
    }
  }
}
