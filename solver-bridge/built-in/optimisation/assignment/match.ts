import { addAt } from "../../vectors.js";

export const FREE = -1;

/**
 * The cheapest column for each row, of which there are no more than columns. Each row joins by a
 * shortest augmenting path (Jonker and Volgenant). At the `prices`, every row likes its own best.
 */
export function match(costs: Float64Array[], width: number) {
  const columnOf = new Int32Array(costs.length).fill(FREE);
  const rowOf = new Int32Array(width).fill(FREE);
  const prices = new Float64Array(width);
  const distances = new Float64Array(width);
  const reachedFrom = new Int32Array(width);
  /** The columns that are not settled yet come first. */
  const order = Int32Array.from(prices.keys());

  /** Offers the first `open` columns a path through a row, and gives the place of the nearest. */
  function relax(row: number, cost: Float64Array, offset: number, open: number): number {
    let nearest = 0;
    let least = Number.POSITIVE_INFINITY;

    for (let place = 0; place < open; place++) {
      const column = order[place] ?? 0;
      const through = offset + (cost[column] ?? 0) - (prices[column] ?? 0);
      let distance = distances[column] ?? 0;

      if (through < distance) {
        distance = through;
        distances[column] = through;
        reachedFrom[column] = row;
      }

      // Among ties, a free column ends the search.
      if (distance < least || (distance === least && rowOf[column] === FREE)) {
        least = distance;
        nearest = place;
      }
    }

    return nearest;
  }

  function pathFrom(first: number): number {
    let [row, column, open] = [first, 0, width];
    distances.fill(Number.POSITIVE_INFINITY);
    for (let place = 0; place < width; place++) order[place] = place;

    for (let cost = costs[row]; cost; cost = row === FREE ? undefined : costs[row]) {
      const own = (cost[column] ?? 0) - (prices[column] ?? 0);
      const place = relax(row, cost, row === first ? 0 : (distances[column] ?? 0) - own, open);

      column = order[place] ?? 0;
      open -= 1;
      order[place] = order[open] ?? 0;
      order[open] = column;
      row = rowOf[column] ?? FREE;
    }

    for (const settled of order.subarray(open)) {
      addAt(prices, settled, (distances[settled] ?? 0) - (distances[column] ?? 0));
    }

    return column;
  }

  for (const first of costs.keys()) {
    for (let column = pathFrom(first); column !== FREE; ) {
      const row = reachedFrom[column] ?? 0;
      const before = columnOf[row] ?? FREE;

      rowOf[column] = row;
      columnOf[row] = column;
      column = before;
    }
  }

  return { columnOf, rowOf, prices };
}
