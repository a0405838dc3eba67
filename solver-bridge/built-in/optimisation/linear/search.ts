// The verifier's own branch and bound. HiGHS's simplex only suggests points and multipliers:
// a branch is dropped, and a point accepted, on the arithmetic of certificates.ts alone.
import type { Highs, Model } from "highs";
import { type Entry, summed } from "../../fields.js";
import { at, dot } from "../../vectors.js";
import { CANCELLED, costFloor, isImprovingRay, violationOf } from "./certificates.js";
import { rounded, withModel } from "./highs.js";
import { type Program, withoutCost } from "./program.js";

const MAX_BRANCHES = 5000;
/** Branches × the problem's size, so that the search is short and always ends at the same place. */
const MAX_WORK = 5_000_000;
/** A point that refutes a solver must be feasible beyond doubt. */
const STRICT = 1e-9;

const SIMPLEX = { presolve: "off" };

type Box = Pick<Program, "lower" | "upper">;

/** A point, or that there is none, or that the search could not tell. */
export type Found = number[] | "none" | "unknown";

/** Minimises how far the rows are broken. Where that stays above 0, its multipliers show why. */
function elastic(program: Program): Program {
  const { cost, entries, rowLower, lower, upper } = program;
  const give = rowLower.flatMap((_, row): Entry[] => [
    [row, cost.length + 2 * row, 1],
    [row, cost.length + 2 * row + 1, -1],
  ]);

  return {
    ...program,
    cost: [...cost.map(() => 0), ...give.map(() => 1)],
    entries: summed([...entries, ...give]),
    lower: [...lower, ...give.map(() => 0)],
    upper: [...upper, ...give.map(() => Number.POSITIVE_INFINITY)],
  };
}

function solveIn(highs: Highs, model: Model, { lower, upper }: Box) {
  model.changeColsBounds({ kind: "range", from: 0, to: lower.length - 1 }, lower, upper);

  const optimal = model.run().modelStatus === highs.constants.modelStatus.optimal;

  return optimal ? model.getSolution() : undefined;
}

const crossed = (lower: number[], upper: number[]): boolean =>
  lower.some((least, index) => least > at(upper, index));

/** The two halves of a box, on either side of the whole variable that is furthest from whole. */
function split({ lower, upper }: Box, x: Float64Array, integer: number[]): Box[] {
  const inside = (j: number): number => Math.min(Math.max(at(x, j), at(lower, j)), at(upper, j));
  const doubt = (j: number): number => Math.abs(inside(j) - Math.round(inside(j)));

  const column = integer.reduce(
    (worst, j) => (doubt(j) > doubt(worst) ? j : worst),
    integer[0] ?? 0,
  );
  if (integer.length === 0 || doubt(column) === 0) return [];

  return [
    { lower, upper: upper.with(column, Math.floor(inside(column))) },
    { lower: lower.with(column, Math.ceil(inside(column))), upper },
  ];
}

/** Looks for a feasible point that costs less than `limit`. */
export function findBelow(highs: Highs, program: Program, limit: number): Found {
  const { cost, entries, rowLower, rowUpper, integer } = program;
  if (crossed(rowLower, rowUpper) || crossed(program.lower, program.upper)) return "none";

  // Where every cost is whole, one that is below the limit is below it by a whole step.
  const whole = new Set(integer);
  const stepped = cost.every((each, j) => each === 0 || (whole.has(j) && Number.isInteger(each)));
  const enough = stepped ? Math.min(limit, Math.ceil(limit) - 0.999) : limit;

  function explore(relaxed: Model, loosened: Model): Found {
    const open: Box[] = [program];
    const size = entries.length + cost.length + rowLower.length;
    let budget = Math.min(MAX_BRANCHES, Math.ceil(MAX_WORK / size));
    let complete = true;

    for (let box = open.pop(); box; box = open.pop()) {
      if (budget-- === 0) return "unknown";
      if (crossed(box.lower, box.upper)) continue;

      const part = { ...program, lower: box.lower, upper: box.upper };
      const solution = solveIn(highs, relaxed, box);

      if (!solution) {
        const multipliers = solveIn(highs, loosened, box)?.rowDual ?? rowLower.map(() => 0);
        const proof = costFloor(withoutCost(part), multipliers);
        complete &&= proof.floor > CANCELLED * proof.size;
      } else if (!(costFloor(part, solution.rowDual).floor >= enough)) {
        const point = rounded(solution.colValue, integer);
        if (dot(cost, point) < limit && !violationOf(program, point, STRICT)) return point;

        const halves = split(box, solution.colValue, integer);
        complete &&= halves.length > 0;
        open.push(...halves);
      }
    }

    return complete ? "none" : "unknown";
  }

  const relaxation = { ...program, integer: [] };

  return withModel(highs, relaxation, SIMPLEX, (relaxed) =>
    withModel(highs, elastic(relaxation), SIMPLEX, (loosened) => explore(relaxed, loosened)),
  );
}

export function findFeasible(highs: Highs, program: Program): Found {
  return findBelow(highs, withoutCost(program), Number.POSITIVE_INFINITY);
}

/** Whether the cost falls without end from any feasible point. Undefined if that is not shown. */
export function hasImprovingRay(highs: Highs, program: Program): boolean | undefined {
  const open = (bounds: number[], reach: number) =>
    bounds.map((bound) => (Number.isFinite(bound) ? 0 : reach));

  const directions = {
    ...program,
    rowLower: open(program.rowLower, Number.NEGATIVE_INFINITY),
    rowUpper: open(program.rowUpper, Number.POSITIVE_INFINITY),
    lower: open(program.lower, -1),
    upper: open(program.upper, 1),
    integer: [],
  };

  const best = withModel(highs, directions, SIMPLEX, (model) => solveIn(highs, model, directions));
  if (!best) return undefined;
  if (isImprovingRay(program, Array.from(best.colValue))) return true;

  return Number.isFinite(costFloor(program, best.rowDual).floor) ? false : undefined;
}
