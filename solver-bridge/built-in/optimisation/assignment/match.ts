import type { Vector } from "../../vectors.js";

export const FREE = -1;

/** The state of a search for the shortest path from one row to a free column. */
interface Search {
  rowOf: Int32Array;
  /** While a column is settled its price is −∞ and its distance ∞, so that a scan needs no test. */
  prices: Float64Array;
  distances: Float64Array;
  reachedFrom: Int32Array;
}

/** Several times faster than a typed array's own `set`. */
function copyInto(target: Float64Array, values: Vector, factor: number): Float64Array {
  for (let i = 0; i < target.length; i++) target[i] = factor * Number(values[i]);

  return target;
}

/**
 * Offers each open column a path through a row, and gives the nearest. Among ties a free one ends
 * the search. No column can be nearer than `floor`.
 */
function relax(
  search: Search,
  row: number,
  cost: Float64Array,
  offset: number,
  floor: number,
): number {
  const { rowOf, prices, distances, reachedFrom } = search;
  let nearest = 0;
  let least = Number.MAX_VALUE;

  for (let column = 0; column < cost.length; column++) {
    const through = offset + Number(cost[column]) - Number(prices[column]);
    let distance = Number(distances[column]);

    if (through < distance) {
      distance = through;
      distances[column] = through;
      reachedFrom[column] = row;
    }

    if (distance > least) continue;

    const isFree = rowOf[column] === FREE;
    if (isFree && distance <= floor) return column;

    if (isFree || distance < least) {
      least = distance;
      nearest = column;
    }
  }

  return nearest;
}

/** The free column that is nearest to a row. `reachedFrom` leads back from it. */
function pathFrom(search: Search, costs: Float64Array[], first: number, own: Float64Array): number {
  const { rowOf, prices, distances } = search;
  const settled: { column: number; price: number; distance: number }[] = [];

  distances.fill(Number.POSITIVE_INFINITY);

  let column = relax(search, first, own, 0, Number.NEGATIVE_INFINITY);

  for (let row = Number(rowOf[column]); row !== FREE; row = Number(rowOf[column])) {
    const [price, distance] = [Number(prices[column]), Number(distances[column])];
    const cost = costs[row] ?? own;

    settled.push({ column, price, distance });
    prices[column] = Number.NEGATIVE_INFINITY;
    distances[column] = Number.POSITIVE_INFINITY;
    column = relax(search, row, cost, distance - (Number(cost[column]) - price), distance);
  }

  for (const each of settled) {
    prices[each.column] = each.price + Math.min(0, each.distance - Number(distances[column]));
  }

  return column;
}

/**
 * The column of least sign × cost for each row, of which there are no more than columns. Each row
 * joins by a shortest augmenting path (Jonker and Volgenant). At the `prices`, each likes its own best.
 */
export function match(rows: Vector[], sign: number) {
  const width = rows[0]?.length ?? 0;
  const cells = new Float64Array(rows.length * width);
  const costs = rows.map((row, i) =>
    copyInto(cells.subarray(i * width, (i + 1) * width), row, sign),
  );

  const columnOf = new Int32Array(rows.length).fill(FREE);
  const search: Search = {
    rowOf: new Int32Array(width).fill(FREE),
    prices: new Float64Array(width),
    distances: new Float64Array(width),
    reachedFrom: new Int32Array(width),
  };
  const { rowOf, reachedFrom, prices } = search;

  for (const [first, own] of costs.entries()) {
    for (let column = pathFrom(search, costs, first, own); column !== FREE; ) {
      const row = Number(reachedFrom[column]);
      const before = Number(columnOf[row]);

      rowOf[column] = row;
      columnOf[row] = column;
      column = before;
    }
  }

  return { columnOf, rowOf, prices };
}
