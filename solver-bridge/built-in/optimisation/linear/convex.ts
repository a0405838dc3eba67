// A convex quadratic program, for `qp` and `mpc`.
import type { SolverAnswer } from "../../../../plugins/sdk/index.js";
import { addAt, at, largest } from "../../vectors.js";
import { activityOf, curvatureOf, FEASIBILITY, violationOf } from "./certificates.js";
import { runHighs } from "./highs.js";
import { explain } from "./no-optimum.js";
import type { Program } from "./program.js";

export const KKT = { kind: "tolerance", bound: 1e-6, measure: "relative KKT residual" } as const;

/** What HiGHS adds to the diagonal. It moves the optimum, so none is tried first. */
const REGULARISATIONS = [0, 1e-10, 1e-8];
/** Its active set can cycle. */
const ITERATIONS_PER_CONSTRAINT = 200;
/** Beside the largest terms of any variable, what one variable's may be put down to rounding. */
const ROUNDING = 1e-6;

/**
 * How far a feasible point is from optimal: the part of its gradient that the multipliers of the
 * bounds that it touches leave unexplained, beside the terms of that gradient.
 */
export function kktResidual(program: Program, x: number[], duals: number[]): number {
  const { cost, entries, rowLower, rowUpper, lower, upper } = program;
  const { values: gradient, sizes } = curvatureOf(program, x);
  const rows = activityOf(program, x);

  const touches = (value: number, bound: number, size: number): boolean =>
    Math.abs(value - bound) <= FEASIBILITY * Math.min(1, size) + 1e-12 * Math.max(1, size);

  const held = duals.map((dual, i) =>
    touches(at(rows.values, i), at(dual > 0 ? rowLower : rowUpper, i), at(rows.sizes, i)) ||
    rowLower[i] === rowUpper[i]
      ? dual
      : 0,
  );

  function add(column: number, term: number): void {
    addAt(gradient, column, term);
    addAt(sizes, column, Math.abs(term));
  }

  for (const [column, value] of cost.entries()) add(column, value);
  for (const [row, column, value] of entries) add(column, -value * at(held, row));

  const floor = ROUNDING * largest(sizes) || 1;

  return largest(
    gradient.map((slope, j) =>
      touches(at(x, j), at(slope > 0 ? lower : upper, j), Math.abs(at(x, j)))
        ? 0
        : slope / (at(sizes, j) + floor),
    ),
  );
}

export async function solveConvex(
  program: Program,
): Promise<SolverAnswer<{ x: number[]; duals: number[] }>> {
  const { cost, squares, rowLower } = program;
  // HiGHS's tolerances are absolute, and suit squares of about 1.
  const unit = 2 ** Math.round(Math.log2(largest(squares.map(([, , value]) => value)) || 1));

  const scaled: Program = {
    ...program,
    cost: cost.map((value) => value / unit),
    squares: squares.map(([i, j, value]) => [i, j, value / unit]),
  };

  for (const regularisation of REGULARISATIONS) {
    const { x, duals: found } = await runHighs(scaled, {
      qp_regularization_value: regularisation,
      qp_iteration_limit: ITERATIONS_PER_CONSTRAINT * (cost.length + rowLower.length),
    });
    const duals = found.map((dual) => dual * unit);

    if (x && !violationOf(program, x, FEASIBILITY) && kktResidual(program, x, duals) <= KKT.bound) {
      return { status: "solved", result: { x, duals } };
    }
  }

  return explain(program);
}
