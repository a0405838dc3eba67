// A convex quadratic program, for `qp` and `mpc`.
import type { SolverAnswer } from "../../../../plugins/sdk/index.js";
import { addAt, at, largest } from "../../vectors.js";
import { activityOf, curvatureOf, FEASIBILITY, violationOf } from "../linear/certificates.js";
import { runHighs } from "../linear/highs.js";
import { explain } from "../linear/no-optimum.js";
import type { Program } from "../linear/program.js";
import type { Optimum } from "../linear/simplex.js";
import { approaches } from "./lagrangian.js";

export const KKT = { kind: "tolerance", bound: 1e-6, measure: "relative KKT residual" } as const;

/** A residual that is not worth lowering. */
const SETTLED = 1e-9;
/** HiGHS's active set can cycle, and on a large problem is the slower method. */
const ITERATIONS_PER_CONSTRAINT = 20;
const MAX_ITERATIONS = 1000;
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

export async function solveConvex(program: Program): Promise<SolverAnswer<Optimum>> {
  const { cost, squares, rowLower } = program;
  // Both methods suit squares of about 1.
  const unit = 2 ** Math.round(Math.log2(largest(squares.map(([, , value]) => value)) || 1));

  const scaled: Program = {
    ...program,
    cost: cost.map((value) => value / unit),
    squares: squares.map(([i, j, value]) => [i, j, value / unit]),
  };

  let best: { result?: Optimum; residual: number } = { residual: KKT.bound };

  function isSettledBy({ x, duals }: Optimum): boolean {
    const isLoose = violationOf(program, x, SETTLED);
    const residual = Math.max(kktResidual(scaled, x, duals), isLoose ? KKT.bound / 2 : 0);

    if (residual < best.residual && !violationOf(program, x, FEASIBILITY)) {
      best = { residual, result: { x, duals: duals.map((dual) => dual * unit) } };
    }

    return best.residual <= SETTLED;
  }

  const { x, duals } = await runHighs(scaled, {
    // What it adds to the diagonal moves the optimum.
    qp_regularization_value: 0,
    qp_iteration_limit: Math.min(
      MAX_ITERATIONS,
      ITERATIONS_PER_CONSTRAINT * (cost.length + rowLower.length),
    ),
  });

  if (!(x && isSettledBy({ x, duals }))) {
    const answer = best.result ? undefined : await explain(program);
    if (answer && answer.status !== "not_converged") return answer;

    for (const point of approaches(scaled)) if (isSettledBy(point)) break;
  }

  return best.result
    ? { status: "solved", result: best.result }
    : { status: "not_converged", detail: "the problem is too badly scaled" };
}
