import { createRequire } from "node:module";
import type { CallbackData, Highs, OptionValue } from "highs";
import type { Entry } from "../../fields.js";
import { at } from "../../vectors.js";
import type { Program } from "./program.js";

/** Its types describe the CommonJS build. Left to itself it logs to stdout, which may carry a protocol. */
export const startHighs = (log: (line: string) => void): Promise<Highs> =>
  createRequire(import.meta.url)("highs")({ print: log, printErr: log });

let running: Promise<Highs> | undefined;

/** Tighter than the verifier's limits. */
export const OPTIONS = {
  output_flag: false,
  primal_feasibility_tolerance: 1e-8,
  dual_feasibility_tolerance: 1e-9,
  mip_feasibility_tolerance: 1e-8,
  small_matrix_value: 1e-12,
};

export type Options = Record<string, OptionValue>;

export interface Outcome {
  /** `none`: the program is infeasible or unbounded. */
  status: "optimal" | "limited" | "none" | "failed";
  /** With the whole variables rounded. Undefined if no feasible point was found. */
  x?: number[];
  duals: number[];
  /** The least cost that the search for whole values left open. */
  bound: number;
}

/** Entries that are in order of their rows, as HiGHS takes them. */
function compressed(entries: Entry[], rows: number) {
  const starts = new Int32Array(rows + 1);
  for (const [row] of entries) starts[row + 1] = at(starts, row + 1) + 1;
  for (let row = 1; row <= rows; row++) starts[row] = at(starts, row) + at(starts, row - 1);

  return {
    starts,
    indices: entries.map(([, column]) => column),
    values: entries.map(([, , value]) => value),
  };
}

function rounded(x: Iterable<number>, integer: number[]): number[] {
  const point = Array.from(x);
  for (const column of integer) point[column] = Math.round(at(point, column));

  // Adding 0 turns −0 into 0.
  return point.map((value) => value + 0);
}

function runOn(
  highs: Highs,
  program: Program,
  options: Options,
  watch?: (search: CallbackData) => void,
): Outcome {
  const { callbackType, modelStatus: codes, solutionStatus, variableType } = highs.constants;
  const { cost, constant, squares, entries, rowLower, rowUpper, lower, upper, integer } = program;
  const size = { numRows: rowLower.length, numCols: cost.length };

  const integrality = new Int32Array(size.numCols);
  for (const column of integer) integrality[column] = variableType.integer;

  const statuses: Record<number, Outcome["status"]> = {
    [codes.optimal]: "optimal",
    // This is how HiGHS reports its limit of nodes.
    [codes.solutionLimit]: "limited",
    [codes.timeLimit]: "limited",
    [codes.infeasible]: "none",
    [codes.unbounded]: "none",
    [codes.unboundedOrInfeasible]: "none",
  };

  return highs.withModel((model): Outcome => {
    model.options.set({ ...OPTIONS, ...options });
    model.passModel({
      ...size,
      colCost: cost,
      offset: constant,
      colLower: lower,
      colUpper: upper,
      rowLower,
      rowUpper,
      matrix: { ...size, format: "csr", ...compressed(entries, size.numRows) },
      ...(integer.length > 0 && { integrality }),
      ...(squares.length > 0 && {
        hessian: {
          format: "triangular",
          dimension: cost.length,
          ...compressed(squares, cost.length),
        },
      }),
    });

    try {
      model.run(watch && { [callbackType.mipInterrupt]: ({ data }) => void watch(data) });
    } catch (error) {
      // The status says what became of the run.
      if (!(error instanceof highs.errors.HighsError)) throw error;
    }

    const status = statuses[model.getModelStatus()] ?? "failed";
    const found =
      status === "optimal" ||
      (status === "limited" &&
        model.info.get("primal_solution_status") === solutionStatus.feasible);
    if (!found) return { status, duals: [], bound: Number.NaN };

    const { colValue, rowDual } = model.getSolution();
    const bound = integer.length > 0 ? model.info.get("mip_dual_bound") : model.getObjectiveValue();

    return {
      status,
      x: rounded(colValue, integer),
      duals: Array.from(rowDual),
      bound: Number(bound),
    };
  });
}

export async function runHighs(
  program: Program,
  options: Options = {},
  watch?: (search: CallbackData) => void,
): Promise<Outcome> {
  running ??= startHighs(() => {});

  try {
    return runOn(await running, program, options, watch);
  } catch (error) {
    // A trap leaves its memory in any state, and this thread will solve other problems.
    running = undefined;

    throw error;
  }
}
