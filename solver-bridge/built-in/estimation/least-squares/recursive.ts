import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { judgeErrors, refuted, relative, WRONG_SIZE } from "../../checks.js";
import { indexed, panel } from "../../pictures.js";
import { at } from "../../vectors.js";
import { checked, columnsOf, regressionFields, singular } from "./regression.js";
import { Triangle } from "./triangle.js";

const MAX_COLUMNS = 64;
const PLOTTED = 6;

export const recursiveLeastSquares = defineSolver({
  name: "recursive-least-squares",
  version: "1",
  summary: "Track a linear model's coefficients row by row, forgetting old rows",
  contracts: ["tolerance"],
  limit: "64 columns; 1,000,000 entries",
  verifiedBy: "substitution in the weighted normal equations of every row",
  csv: { field: "matrix", last: "rhs", shape: "matrix" },
  example: {
    matrix: [
      [1, 0],
      [1, 1],
      [1, 2],
      [1, 3],
    ],
    rhs: [1, 3, 4, 8],
    forgetting: 0.9,
  },
  input: () =>
    closedObject({
      ...regressionFields(MAX_COLUMNS),
      forgetting: z
        .number()
        .min(0.5)
        .max(1)
        .default(1)
        .describe("The weight that a row keeps with each later one"),
    }).transform(checked),
  output: () =>
    z.object({
      x: z.array(z.number()).describe("After the last row"),
      firstRow: z.int().min(0).describe("The row, from 0, since which the rows have determined x"),
      estimates: z.array(z.array(z.number())).describe("After that row, and after each later one"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "relative gradient" }),

  solve(problem) {
    const { matrix, rhs, forgetting } = problem;
    const triangle = new Triangle(columnsOf(problem));
    let estimates: number[][] = [];

    for (const [i, row] of matrix.entries()) {
      triangle.add(row, at(rhs, i), Math.sqrt(forgetting));

      if (triangle.hasPivots()) estimates.push(triangle.solution());
      else estimates = [];
    }

    const x = estimates.at(-1);
    if (!x || triangle.isSingular()) singular();

    return {
      status: "solved",
      result: { x, firstRow: matrix.length - estimates.length, estimates },
    };
  },

  verify(problem, { x, firstRow, estimates }, contract) {
    const { matrix, rhs, forgetting } = problem;
    const size = columnsOf(problem);
    const fits =
      firstRow + estimates.length === matrix.length &&
      [x, ...estimates].every(({ length }) => length === size);
    if (!fits) return WRONG_SIZE;
    if (x.some((value, j) => value !== estimates.at(-1)?.[j]))
      return refuted("x is not the last estimate");

    // [A b]ᵀW[A b], of the rows so far.
    const width = size + 1;
    const gram = new Float64Array(width * width);
    const [entries, lengths] = [new Float64Array(width), new Float64Array(width)];
    let worst = 0;

    for (const [step, row] of matrix.entries()) {
      entries.set(row);
      entries[size] = at(rhs, step);

      for (let i = 0; i < width; i++) {
        for (let j = 0; j < width; j++) {
          gram[i * width + j] =
            forgetting * (gram[i * width + j] ?? 0) + (entries[i] ?? 0) * (entries[j] ?? 0);
        }

        lengths[i] = Math.sqrt(gram[i * width + i] ?? 0);
      }

      if (step < firstRow) continue;

      entries.set(estimates[step - firstRow] ?? []);
      entries[size] = -1;

      const scale = lengths.reduce(
        (total, length, j) => total + length * Math.abs(entries[j] ?? 0),
        0,
      );

      for (let i = 0; i < size; i++) {
        let slope = 0;
        for (let j = 0; j < width; j++) slope += (gram[i * width + j] ?? 0) * (entries[j] ?? 0);
        worst = Math.max(worst, relative(slope, (lengths[i] ?? 0) * scale));
      }
    }

    return judgeErrors([worst], contract, "substitution");
  },

  describe: ({ rhs }, { x }) =>
    `${plural(x.length, "coefficient")} tracked over ${plural(rhs.length, "row")}`,

  plot(_, { x, firstRow, estimates }) {
    const paths = x.slice(0, PLOTTED).map((_, j) =>
      indexed(
        `x${j + 1}`,
        estimates.map((each) => at(each, j)),
        { first: firstRow },
      ),
    );

    return { title: "Recursive least squares", panels: [panel("Row", "Coefficient", ...paths)] };
  },
});
