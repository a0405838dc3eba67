// The least total of squared deviations and penalties into which a series can be cut.
import { largest, mean } from "../../vectors.js";

export interface Problem {
  series: number[];
  penalty: number;
  minSize: number;
}

/**
 * Sums of the first so many values, about their mean. A segment's squared deviations are its
 * squares less sum² / length, and since the squares add up to the same however the series is cut,
 * totals here leave them out.
 */
export function prefixSums(series: number[]): { sums: Float64Array; squares: number } {
  const centre = mean(series);
  const sums = new Float64Array(series.length + 1);
  let squares = 0;

  for (const [i, value] of series.entries()) {
    sums[i + 1] = (sums[i] ?? 0) + (value - centre);
    squares += (value - centre) ** 2;
  }

  return { sums, squares };
}

/** The ends of the best segments, by pruned exact linear time (PELT). */
export function bestEnds(
  { series, penalty, minSize }: Problem,
  progress: (message: string) => void,
): number[] {
  const { length } = series;
  const { sums } = prefixSums(series);
  const best = new Float64Array(length + 1);
  const lastStart = new Int32Array(length + 1);
  const starts = new Int32Array(length + 1);
  const totals = new Float64Array(length + 1);
  // A start that is beaten at some end is of use until a segment may follow that end.
  const expiry = new Int32Array(length + 1).fill(length + 1);
  let count = 0;

  for (let end = minSize; end <= length; end++) {
    const newest = end - minSize;
    if (newest === 0 || newest >= minSize) starts[count++] = newest;
    if (end % 1000 === 0) progress(`At value ${end} of ${length}.`);

    let least = Infinity;

    for (let i = 0; i < count; i++) {
      const start = starts[i] ?? 0;
      const total =
        (best[start] ?? 0) - ((sums[end] ?? 0) - (sums[start] ?? 0)) ** 2 / (end - start);

      totals[i] = total;
      if (total >= least) continue;

      least = total;
      lastStart[end] = start;
    }

    best[end] = least + penalty;

    let kept = 0;

    for (let i = 0; i < count; i++) {
      const start = starts[i] ?? 0;

      if ((totals[i] ?? 0) > least + penalty)
        expiry[start] = Math.min(expiry[start] ?? 0, end + minSize);
      if ((expiry[start] ?? 0) > end + 1) starts[kept++] = start;
    }

    count = kept;
  }

  const ends = [];
  for (let end = length; end > 0; end = lastStart[end] ?? 0) ends.push(end);

  return ends.reverse();
}

/**
 * The least total alone, by functional pruning: for each level that the last segment might have,
 * only the best start is kept. Few starts are the best for any level.
 */
export function leastTotal({ series, penalty, minSize }: Problem): number {
  const { sums, squares } = prefixSums(series);
  const best = new Float64Array(series.length + 1);
  const reach = 2 * largest(series) + 1;
  // Piece i holds the levels from the top of the piece before it up to its own.
  let [tops, owners, count] = [[reach], [0], 1];
  let [nextTops, nextOwners, nextCount] = [[reach], [0], 0];

  const totalOf = (start: number, end: number): number =>
    (best[start] ?? 0) - ((sums[end] ?? 0) - (sums[start] ?? 0)) ** 2 / (end - start);

  function extend(top: number, owner: number): void {
    if (nextCount > 0 && nextOwners[nextCount - 1] === owner) nextCount--;
    nextTops[nextCount] = top;
    nextOwners[nextCount++] = owner;
  }

  function admit(start: number): void {
    nextCount = 0;

    for (let i = 0, bottom = -reach; i < count; i++) {
      const top = tops[i] ?? 0;
      const owner = owners[i] ?? 0;
      const level = ((sums[start] ?? 0) - (sums[owner] ?? 0)) / (start - owner);
      const radius = Math.sqrt(((best[start] ?? 0) - totalOf(owner, start)) / (start - owner));
      const from = Math.max(bottom, level - radius);
      const to = Math.min(top, level + radius);

      if (from < to && bottom < from) extend(from, start);
      if (from < to) extend(to, owner);
      if (!(from < to && to === top)) extend(top, start);
      bottom = top;
    }

    [tops, owners, count, nextTops, nextOwners] = [nextTops, nextOwners, nextCount, tops, owners];
  }

  for (let end = minSize; end <= series.length; end++) {
    if (end >= 2 * minSize) admit(end - minSize);

    let least = Infinity;
    for (let i = 0; i < count; i++) least = Math.min(least, totalOf(owners[i] ?? 0, end));
    best[end] = least + penalty;
  }

  return squares + (best[series.length] ?? 0) - penalty;
}
