import { Matrix } from "ml-matrix";
import { at, dot, norm } from "../vectors.js";
import { balance, type Complex, eigenvalues, sizeOf } from "./matrices.js";

/** A direction whose new part is this small beside what it was computed from is rounding. */
const ROUNDING = 1e-12;

function without(basis: number[][], vector: number[]): number[] {
  // The second time removes the rounding of the first.
  return [...basis, ...basis].reduce((rest, unit) => {
    const share = dot(rest, unit);

    return rest.map((value, i) => value - share * at(unit, i));
  }, vector);
}

const unitOf = (vector: number[]): number[] => {
  const length = norm(vector);

  return vector.map((value) => value / length);
};

/** Orthonormal columns for all that orthonormal vectors, which are fewer than `size`, leave out. */
export function complementOf(basis: number[][], size: number): Matrix {
  const found: number[][] = [];
  let rests = Matrix.eye(size)
    .to2DArray()
    .map((axis) => without(basis, axis));

  while (basis.length + found.length < size) {
    const next = unitOf(
      without(
        basis,
        rests.reduce((a, b) => (norm(b) > norm(a) ? b : a)),
      ),
    );

    found.push(next);
    rests = rests.map((rest) => without([next], rest));
  }

  return new Matrix(found).transpose();
}

export function orthonormal(vectors: number[][]): number[][] {
  const basis: number[][] = [];
  for (const vector of vectors) basis.push(unitOf(without(basis, vector)));

  return basis;
}

/** The modes of A that no input can move. */
export function unreachableModes(A: Matrix, B: Matrix): Complex[] {
  const { balanced, units } = balance(A);
  const sizes = Matrix.abs(balanced);
  const basis: number[][] = [];
  const times = (matrix: Matrix, vector: number[]) =>
    matrix.mmul(Matrix.columnVector(vector)).to1DArray();

  function offer(direction: number[], scale: number): void {
    const rest = without(basis, direction);
    if (basis.length < A.rows && norm(rest) > ROUNDING * scale) basis.push(unitOf(rest));
  }

  for (const column of B.clone().divColumnVector(units).transpose().to2DArray()) {
    offer(column, norm(column));
  }

  for (const unit of basis) offer(times(balanced, unit), norm(times(sizes, unit.map(Math.abs))));
  if (basis.length === A.rows) return [];

  const rest = complementOf(basis, A.rows);
  const noise = ROUNDING * sizeOf(Matrix.abs(rest).transpose().mmul(sizes).mmul(Matrix.abs(rest)));

  return eigenvalues(rest.transpose().mmul(balanced).mmul(rest)).map(({ re, im }) => ({
    re: Math.abs(re) <= noise ? 0 : re,
    im,
  }));
}
