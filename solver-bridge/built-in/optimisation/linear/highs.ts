import { createRequire } from "node:module";
import type { Highs, Model, OptionValue } from "highs";
import { lazy } from "../../../../plugins/sdk/index.js";
import { at } from "../../vectors.js";
import type { Program } from "./program.js";

/** Its types describe the CommonJS build. */
export const loadHighs = lazy((): Promise<Highs> => createRequire(import.meta.url)("highs")());

/** Tighter than the verifier's limits. The log would go to stdout, which may carry a protocol. */
const OPTIONS = {
  output_flag: false,
  primal_feasibility_tolerance: 1e-8,
  dual_feasibility_tolerance: 1e-9,
  mip_feasibility_tolerance: 1e-8,
  small_matrix_value: 1e-12,
};

/** The model's memory is outside the heap, so it lives only as long as `use` runs. */
export function withModel<Result>(
  highs: Highs,
  program: Program,
  options: Record<string, OptionValue>,
  use: (model: Model) => Result,
): Result {
  const { cost, entries, rowLower, rowUpper, lower, upper, integer } = program;
  const size = { numRows: rowLower.length, numCols: cost.length };

  const starts = new Int32Array(size.numRows + 1);
  for (const [row] of entries) starts[row + 1] = at(starts, row + 1) + 1;
  for (let row = 1; row < starts.length; row++) starts[row] = at(starts, row) + at(starts, row - 1);

  const integrality = new Int32Array(size.numCols);
  for (const column of integer) integrality[column] = highs.constants.variableType.integer;

  const model = highs.createModel();

  try {
    model.options.set({ ...OPTIONS, ...options });
    model.passModel({
      ...size,
      colCost: cost,
      colLower: lower,
      colUpper: upper,
      rowLower,
      rowUpper,
      matrix: {
        ...size,
        format: "csr",
        starts,
        indices: entries.map(([, column]) => column),
        values: entries.map(([, , value]) => value),
      },
      ...(integer.length > 0 && { integrality }),
    });

    return use(model);
  } finally {
    model.dispose();
  }
}

export function rounded(x: Iterable<number>, integer: number[]): number[] {
  const point = Array.from(x);
  for (const column of integer) point[column] = Math.round(at(point, column));

  // Adding 0 turns −0 into 0.
  return point.map((value) => value + 0);
}
