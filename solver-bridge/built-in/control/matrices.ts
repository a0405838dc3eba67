import { EigenvalueDecomposition, LuDecomposition, Matrix } from "ml-matrix";
import { relative } from "../checks.js";
import { at, largest, range } from "../vectors.js";

export type Rows = number[][];

export interface Complex {
  re: number;
  im: number;
}

/** The entry that is largest in size. NaN if any is. */
export const sizeOf = (matrix: Matrix): number => largest(matrix.to1DArray());

export const rowsOf = (matrix: Matrix): Rows =>
  matrix.to2DArray().map((row) => row.map((value) => value + 0));

export const symmetrised = (matrix: Matrix): Matrix =>
  Matrix.add(matrix, matrix.transpose()).div(2);

export const hasShape = (rows: Rows, height: number, width: number): boolean =>
  rows.length === height && rows.every(({ length }) => length === width);

export function blocks(grid: Matrix[][]): Matrix {
  return new Matrix(
    grid.flatMap((band) =>
      range(band[0]?.rows ?? 0).map((i) => band.flatMap((each) => each.getRow(i))),
    ),
  );
}

export function block(matrix: Matrix, row: number, column: number, rows: number, columns: number) {
  return matrix.subMatrix(row, row + rows - 1, column, column + columns - 1);
}

/** left⁻¹·right. All NaN where left is singular, so that every check on it fails. */
export function divided(left: Matrix, right = Matrix.eye(left.rows)): Matrix {
  const factors = new LuDecomposition(left);

  return factors.isSingular() ? right.clone().fill(Number.NaN) : factors.solve(right);
}

/** A sum of products that should be 0, as a share of the sizes that went into it. */
export function residualOf(...products: [Matrix, ...Matrix[]][]): number {
  const total = (change: (matrix: Matrix) => Matrix): Matrix =>
    products
      .map((factors) => factors.map(change).reduce((left, right) => left.mmul(right)))
      .reduce((sum, each) => Matrix.add(sum, each));

  return relative(sizeOf(total((each) => each)), sizeOf(total((each) => Matrix.abs(each))));
}

/** How far a matrix is from its transpose, as a share of its size. */
export const asymmetryOf = (matrix: Matrix): number =>
  residualOf([matrix], [matrix.transpose().neg()]);

const BALANCING_PASSES = 30;

/** Other units for the states, in which rows and columns weigh alike: D⁻¹AD, and D's diagonal. */
export function balance(matrix: Matrix): { balanced: Matrix; units: number[] } {
  const balanced = matrix.clone();
  const units = range(matrix.rows).map(() => 1);

  for (let [pass, changed] = [0, true]; changed && pass < BALANCING_PASSES; pass++) {
    changed = false;

    for (const i of units.keys()) {
      const [row, column] = [balanced.getRow(i), balanced.getColumn(i)];
      const ratio = largest(row.with(i, 0)) / largest(column.with(i, 0));
      const factor = 2 ** Math.trunc(Math.log2(ratio) / 2);
      if (!(factor > 0 && Number.isFinite(factor)) || factor === 1) continue;

      balanced.mulRow(i, 1 / factor).mulColumn(i, factor);
      units[i] = at(units, i) * factor;
      changed = true;
    }
  }

  return { balanced, units };
}

export function eigenvalues(matrix: Matrix): Complex[] {
  // The library's iteration need not end on these.
  if (!(sizeOf(matrix) < 1e150)) return range(matrix.rows).map(() => ({ re: Number.NaN, im: 0 }));

  const { realEigenvalues, imaginaryEigenvalues } = new EigenvalueDecomposition(
    balance(matrix).balanced,
  );

  return realEigenvalues.map((re, i) => ({ re, im: at(imaginaryEigenvalues, i) }));
}

export const magnitudeOf = ({ re, im }: Complex): number => Math.hypot(re, im);

/** Nearer than this to the edge of stability, beside the fastest mode, rounding decides the side. */
const EDGE = 1e-13;

/** The first of a system's modes that does not die away. */
export function lastingMode(modes: Complex[], discrete: boolean): Complex | undefined {
  const edge = EDGE * largest(modes.map(magnitudeOf));

  return modes.find((mode) => !(discrete ? magnitudeOf(mode) < 1 - EDGE : mode.re < -edge));
}
