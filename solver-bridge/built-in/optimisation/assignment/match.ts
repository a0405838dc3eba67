import { addAt, type Vector } from "../../vectors.js";

export const FREE = -1;

/** The state of a search for the shortest path from one row to a free column. */
interface Search {
  sign: number;
  costs: Vector[];
  rowOf: Int32Array;
  prices: Float64Array;
  distances: Float64Array;
  reachedFrom: Int32Array;
  /** The columns, of which the first `open` are not settled yet. */
  order: Int32Array;
  open: number;
}

/** Starts at a row, and gives its nearest column. Among ties, a free one ends the search soonest. */
function begin({ sign, rowOf, prices, distances }: Search, cost: Vector): number {
  let nearest = 0;
  let least = Number.POSITIVE_INFINITY;

  distances.set(cost);

  for (let column = 0; column < distances.length; column++) {
    const distance = sign * (distances[column] ?? 0) - (prices[column] ?? 0);
    distances[column] = distance;

    if (distance <= least && (distance < least || rowOf[column] === FREE)) {
      least = distance;
      nearest = column;
    }
  }

  return nearest;
}

/** A typed array is read several times faster. Many rows are read only once, and need none. */
function costOf({ costs }: Search, row: number): Float64Array {
  const given = costs[row] ?? [];
  const cost = given instanceof Float64Array ? given : new Float64Array(given);
  costs[row] = cost;

  return cost;
}

/** Offers the open columns a path through a settled one and its row. Gives the nearest's place. */
function relax(search: Search, settled: number, row: number): number {
  const cost = costOf(search, row);
  const { sign, rowOf, prices, distances, reachedFrom, order, open } = search;
  const offset = (distances[settled] ?? 0) - (sign * (cost[settled] ?? 0) - (prices[settled] ?? 0));
  let nearest = 0;
  let least = Number.POSITIVE_INFINITY;

  for (let place = 0; place < open; place++) {
    const column = order[place] ?? 0;
    const through = offset + sign * (cost[column] ?? 0) - (prices[column] ?? 0);
    let distance = distances[column] ?? 0;

    if (through < distance) {
      distance = through;
      distances[column] = through;
      reachedFrom[column] = row;
    }

    if (distance <= least && (distance < least || rowOf[column] === FREE)) {
      least = distance;
      nearest = place;
    }
  }

  return nearest;
}

/** The free column that is nearest to a row. `reachedFrom` leads back from it. */
function pathFrom(search: Search, first: number): number {
  const { costs, rowOf, prices, distances, reachedFrom, order } = search;
  let column = begin(search, costs[first] ?? []);

  reachedFrom[column] = first;
  if (rowOf[column] === FREE) return column;

  reachedFrom.fill(first);
  search.open = order.length;
  for (let place = 0; place < order.length; place++) order[place] = place;

  for (let place = column, row = rowOf[column] ?? FREE; row !== FREE; row = rowOf[column] ?? FREE) {
    search.open -= 1;
    order[place] = order[search.open] ?? 0;
    order[search.open] = column;

    place = relax(search, column, row);
    column = order[place] ?? 0;
  }

  for (const settled of order.subarray(search.open)) {
    addAt(prices, settled, Math.min(0, (distances[settled] ?? 0) - (distances[column] ?? 0)));
  }

  return column;
}

/**
 * The column of least sign × cost for each row, of which there are no more than columns. Each row
 * joins by a shortest augmenting path (Jonker and Volgenant). At the `prices`, each likes its own best.
 */
export function match(costs: Vector[], sign: number) {
  const width = costs[0]?.length ?? 0;
  const columnOf = new Int32Array(costs.length).fill(FREE);
  const search: Search = {
    sign,
    costs: [...costs],
    rowOf: new Int32Array(width).fill(FREE),
    prices: new Float64Array(width),
    distances: new Float64Array(width),
    reachedFrom: new Int32Array(width),
    order: new Int32Array(width),
    open: width,
  };
  const { rowOf, reachedFrom, prices } = search;

  for (const first of costs.keys()) {
    for (let column = pathFrom(search, first); column !== FREE; ) {
      const row = reachedFrom[column] ?? 0;
      const before = columnOf[row] ?? FREE;

      rowOf[column] = row;
      columnOf[row] = column;
      column = before;
    }
  }

  return { columnOf, rowOf, prices };
}
