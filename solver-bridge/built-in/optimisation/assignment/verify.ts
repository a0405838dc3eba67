import * as z from "zod";
import type { SolverCheck } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, WRONG_SIZE, within } from "../../checks.js";
import { at, range, sum, type Vector } from "../../vectors.js";

export interface Problem {
  cost: number[][];
  sense: "minimize" | "maximize";
}

/** A row's costs and its column. */
type Choice = [cost: Vector, column: number];

const ROUNDING = 1e-12;

export function transposed(matrix: number[][]): Float64Array[] {
  const [height, width] = [matrix.length, matrix[0]?.length ?? 0];
  const cells = new Float64Array(height * width);

  for (const [i, row] of matrix.entries()) {
    for (let j = 0; j < width; j++) cells[j * height + i] = Number(row[j]);
  }

  return range(width).map((j) => cells.subarray(j * height, (j + 1) * height));
}

/** At these prices, what the rows would gain by each taking its best column. No matching saves more. */
function regret(choices: Choice[], sign: number, prices: Float64Array): number {
  const taken = new Set(choices.map(([, column]) => column));
  if (prices.some((price, j) => price > 0 || (price < 0 && !taken.has(j)))) return Number.NaN;

  let total = 0;

  for (const [cost, column] of choices) {
    let least = Number.POSITIVE_INFINITY;

    for (let j = 0; j < cost.length; j++) {
      const net = sign * Number(cost[j]) - Number(prices[j]);
      if (net < least) least = net;
    }

    total += sign * at(cost, column) - at(prices, column) - least;
  }

  return total;
}

/** Without prices: Bellman and Ford look for a chain or a circle of moves that saves something. */
function canImprove(choices: Choice[], sign: number, width: number): boolean {
  const taken = new Set(choices.map(([, column]) => column));
  const prices = new Float64Array(width);

  for (let pass = 0; pass <= choices.length; pass++) {
    let settled = true;

    for (const [cost, column] of choices) {
      const [own, price] = [sign * at(cost, column), at(prices, column)];
      const slack = ROUNDING * (Math.abs(own) - price);

      for (let j = 0; j < width; j++) {
        const offered = price + (sign * at(cost, j) - own);
        if (offered + slack >= at(prices, j)) continue;
        if (!taken.has(j)) return true;

        prices[j] = offered;
        settled = false;
      }
    }

    if (settled) return false;
  }

  return true;
}

export function verifyMatching(
  { cost, sense }: Problem,
  { columns, objective }: { columns: (number | null)[]; objective: number },
  certificate: unknown,
): SolverCheck {
  const width = cost[0]?.length ?? 0;
  const pairs = columns.flatMap((column, row) => (column === null ? [] : [{ row, column }]));
  if (columns.length !== cost.length || pairs.length !== Math.min(cost.length, width))
    return WRONG_SIZE;

  const distinct = new Set(pairs.map(({ column }) => column).filter((column) => column < width));
  if (distinct.size < pairs.length) return refuted("a column is taken twice, or does not exist");

  const paid = pairs.map(({ row, column }) => at(cost[row] ?? [], column));
  const slack = ROUNDING * sum(paid.map(Math.abs));

  if (!within(objective, sum(paid), slack)) {
    return refuted(`the pairs cost ${brief(sum(paid))}, not ${brief(objective)}`);
  }

  const tall = cost.length > width;
  const lines = tall ? transposed(cost) : cost;
  const choices = pairs.map(
    ({ row, column }): Choice => (tall ? [lines[column] ?? [], row] : [lines[row] ?? [], column]),
  );

  const sign = sense === "maximize" ? -1 : 1;
  const longer = Math.max(cost.length, width);
  const prices = z.array(z.number()).length(longer).safeParse(certificate).data;

  if (prices && regret(choices, sign, Float64Array.from(prices)) <= slack) {
    return verified("the duals rule out a better matching");
  }

  return canImprove(choices, sign, longer)
    ? refuted("a chain of exchanges gives a better matching")
    : verified("no chain of exchanges gives a better matching");
}
