import * as z from "zod";
import { closedObject, defineSolver, type Plot, plural } from "../../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../../checks.js";
import { panel } from "../../pictures.js";
import { at, dot, range, toList } from "../../vectors.js";
import { byNormalEquations } from "./normal-equations.js";
import { checked, columnsOf, type Regression, regressionFields, singular } from "./regression.js";
import { Triangle } from "./triangle.js";

const MAX_COLUMNS = 1000;

function byRotations(problem: Regression): number[] {
  const triangle = new Triangle(columnsOf(problem));
  for (const [i, row] of problem.matrix.entries()) triangle.add(row, at(problem.rhs, i));

  return triangle.isSingular() ? singular() : triangle.solution();
}

/** Each column's product with the residual, which is 0 at the optimum, against the size of its terms. */
function slopesAt({ matrix, rhs }: Regression, x: Float64Array): Float64Array {
  const [slopes, scales] = [new Float64Array(x.length), new Float64Array(x.length)];
  const residuals = new Float64Array(rhs.length);
  let size = 0;

  for (let i = 0; i < matrix.length; i++) {
    const row = matrix[i] ?? [];
    let residual = rhs[i] ?? 0;
    let terms = Math.abs(residual);

    for (let j = 0; j < x.length; j++) {
      const entry = row[j] ?? 0;

      residual -= entry * (x[j] ?? 0);
      terms += Math.abs(entry * (x[j] ?? 0));
    }

    residuals[i] = residual;
    size = Math.max(size, terms);
  }

  for (let i = 0; i < matrix.length; i++) {
    const row = matrix[i] ?? [];
    const share = (residuals[i] ?? 0) / (size || 1);

    for (let j = 0; j < x.length; j++) {
      slopes[j] = (slopes[j] ?? 0) + (row[j] ?? 0) * share;
      scales[j] = (scales[j] ?? 0) + Math.abs(row[j] ?? 0);
    }
  }

  return slopes.map((slope, j) => (size < Infinity ? relative(slope, at(scales, j)) : Number.NaN));
}

/** Against the one column that varies, if there is just one, and otherwise against the row. */
function plotFit({ matrix, rhs }: Regression, { x }: { x: number[] }): Plot {
  const varying = range(x.length).filter((j) => matrix.some((row) => row[j] !== matrix[0]?.[j]));
  const column = varying.length === 1 ? varying[0] : undefined;
  const points = matrix
    .map((row, i) => ({
      along: column === undefined ? i : at(row, column),
      value: at(rhs, i),
      fitted: dot(row, x),
    }))
    .sort((a, b) => a.along - b.along);
  const along = points.map((point) => point.along);
  const label = column === undefined ? "Row" : `Column ${column + 1}`;

  return {
    title: `Least squares fit of ${plural(x.length, "coefficient")}`,
    panels: [
      panel(
        label,
        "Value",
        { name: "observed", style: "points", x: along, y: points.map(({ value }) => value) },
        { name: "fitted", x: along, y: points.map(({ fitted }) => fitted) },
      ),
      {
        ...panel(label, "Residual", {
          name: "residual",
          style: "points",
          x: along,
          y: points.map(({ value, fitted }) => value - fitted),
        }),
        rules: [{ y: 0 }],
      },
    ],
  };
}

export const leastSquares = defineSolver({
  name: "least-squares",
  version: "1",
  summary: "The x that brings Ax nearest to b",
  contracts: ["tolerance"],
  limit: "1,000 columns; 1,000,000 entries",
  verifiedBy: "the residual's being at right angles to every column",
  csv: { field: "matrix", last: "rhs", shape: "matrix" },
  example: {
    matrix: [
      [1, 0],
      [1, 1],
      [1, 2],
    ],
    rhs: [1, 3, 4],
  },
  input: () => closedObject(regressionFields(MAX_COLUMNS)).transform(checked),
  output: () => z.object({ x: z.array(z.number()) }),
  contract: () => ({ kind: "tolerance", bound: 1e-11, measure: "relative gradient" }),

  solve(problem) {
    const quick = byNormalEquations(problem);

    return { status: "solved", result: { x: quick ? toList(quick) : byRotations(problem) } };
  },

  verify(problem, { x }, contract) {
    if (x.length !== columnsOf(problem)) return WRONG_SIZE;

    return judgeErrors(slopesAt(problem, new Float64Array(x)), contract, "substitution");
  },

  describe: ({ rhs }, { x }) =>
    `${plural(x.length, "coefficient")} fitted to ${plural(rhs.length, "row")}`,
  plot: plotFit,
});
