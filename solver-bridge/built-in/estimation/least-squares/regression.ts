// What `least-squares` and `recursive-least-squares` have in common.
import {
  demandAtMost,
  demandLength,
  demandShape,
  invalid,
  list,
  MAX_VALUES,
  vector,
} from "../../fields.js";

export interface Regression {
  matrix: number[][];
  rhs: number[];
}

export const regressionFields = (maxColumns: number) => ({
  matrix: list(vector(maxColumns), MAX_VALUES).describe(
    "A: a row for each observation. For an intercept, add a column of ones",
  ),
  rhs: vector().describe("b"),
});

export const columnsOf = ({ matrix }: Regression): number => matrix[0]?.length ?? 0;

export function checked<Problem extends Regression>(problem: Problem): Problem {
  const { matrix, rhs } = problem;
  const columns = columnsOf(problem);

  demandShape("matrix", matrix, matrix.length, columns);
  demandLength("rhs", rhs, matrix.length);
  demandAtMost(matrix.length * columns, MAX_VALUES, "Rows × columns");
  if (matrix.length < columns)
    invalid("matrix", "has fewer rows than columns, so no one x is best");

  return problem;
}

export function singular(): never {
  return invalid("matrix", "is singular: a column is, to within rounding, a combination of others");
}
