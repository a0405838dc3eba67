// The quick way for a well-conditioned matrix: Cholesky's factor of AᵀA, and refinement against A
// itself, which wins back the digits that squaring lost.
import { norm } from "../../vectors.js";
import { columnsOf, type Regression } from "./regression.js";

/** The rows that are worked on at once, which stay in the processor's cache. */
const BLOCK = 128;
const TILE = 3;
/** A pivot below this share of its column's square leaves too few digits to refine. */
const LEAST_PIVOT = 1e-8;
const LEAST_SQUARE = 1e-200;
const SETTLED = 1e-10;
const ROUNDS = 3;

/** Adds the products of three columns with three others, which takes the fewest loads for its work. */
function addTile(
  gram: Float64Array,
  width: number,
  block: Float64Array,
  i: number,
  j: number,
): void {
  let s00 = 0,
    s01 = 0,
    s02 = 0,
    s10 = 0,
    s11 = 0,
    s12 = 0,
    s20 = 0,
    s21 = 0,
    s22 = 0;

  for (let p = i * BLOCK, q = j * BLOCK, end = p + TILE * BLOCK; p < end; p += TILE, q += TILE) {
    const b0 = block[q] ?? 0;
    const b1 = block[q + 1] ?? 0;
    const b2 = block[q + 2] ?? 0;
    const a0 = block[p] ?? 0;
    const a1 = block[p + 1] ?? 0;
    const a2 = block[p + 2] ?? 0;

    s00 += a0 * b0;
    s01 += a0 * b1;
    s02 += a0 * b2;
    s10 += a1 * b0;
    s11 += a1 * b1;
    s12 += a1 * b2;
    s20 += a2 * b0;
    s21 += a2 * b1;
    s22 += a2 * b2;
  }

  addThree(gram, i * width + j, s00, s01, s02);
  addThree(gram, (i + 1) * width + j, s10, s11, s12);
  addThree(gram, (i + 2) * width + j, s20, s21, s22);
}

function addThree(values: Float64Array, at: number, a: number, b: number, c: number): void {
  values[at] = (values[at] ?? 0) + a;
  values[at + 1] = (values[at + 1] ?? 0) + b;
  values[at + 2] = (values[at + 2] ?? 0) + c;
}

/** The lower triangle of [A b]ᵀ[A b], in rows of `width`. */
function gramOf({ matrix, rhs }: Regression, size: number, width: number): Float64Array {
  const gram = new Float64Array(width * width);
  const block = new Float64Array(width * BLOCK);
  // In a block, each three columns lie together, row after row.
  const places = Int32Array.from(
    { length: size + 1 },
    (_, j) => (j - (j % TILE)) * BLOCK + (j % TILE),
  );

  for (let start = 0; start < matrix.length; start += BLOCK) {
    const count = Math.min(BLOCK, matrix.length - start);
    if (count < BLOCK) block.fill(0);

    for (let k = 0; k < count; k++) {
      const row = matrix[start + k] ?? [];

      for (let j = 0; j < size; j++) block[(places[j] ?? 0) + TILE * k] = row[j] ?? 0;
      block[(places[size] ?? 0) + TILE * k] = rhs[start + k] ?? 0;
    }

    for (let i = 0; i < width; i += TILE) {
      for (let j = 0; j <= i; j += TILE) addTile(gram, width, block, i, j);
    }
  }

  return gram;
}

/** In place, and false if a pivot is too small. */
function factorise(gram: Float64Array, size: number, width: number): boolean {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      const product = gram[i * width + j] ?? 0;
      let rest = product;

      for (let k = 0; k < j; k++) rest -= (gram[i * width + k] ?? 0) * (gram[j * width + k] ?? 0);
      if (i === j && !(rest > LEAST_PIVOT * product + LEAST_SQUARE)) return false;

      gram[i * width + j] = i === j ? Math.sqrt(rest) : rest / (gram[j * width + j] ?? 0);
    }
  }

  return true;
}

/** Solves LLᵀx = y in place. */
function substitute(factor: Float64Array, width: number, y: Float64Array): Float64Array {
  for (let i = 0; i < y.length; i++) {
    let rest = y[i] ?? 0;
    for (let k = 0; k < i; k++) rest -= (factor[i * width + k] ?? 0) * (y[k] ?? 0);
    y[i] = rest / (factor[i * width + i] ?? 0);
  }

  for (let i = y.length - 1; i >= 0; i--) {
    const value = (y[i] ?? 0) / (factor[i * width + i] ?? 0);
    y[i] = value;
    for (let k = 0; k < i; k++) y[k] = (y[k] ?? 0) - (factor[i * width + k] ?? 0) * value;
  }

  return y;
}

/** Aᵀ(b − Ax) */
function gradientAt({ matrix, rhs }: Regression, x: Float64Array): Float64Array {
  const gradient = new Float64Array(x.length);

  for (let i = 0; i < matrix.length; i++) {
    const row = matrix[i] ?? [];
    let residual = rhs[i] ?? 0;

    for (let j = 0; j < x.length; j++) residual -= (row[j] ?? 0) * (x[j] ?? 0);
    for (let j = 0; j < x.length; j++) gradient[j] = (gradient[j] ?? 0) + (row[j] ?? 0) * residual;
  }

  return gradient;
}

/** Undefined if the matrix is too ill-conditioned for it. */
export function byNormalEquations(problem: Regression): Float64Array | undefined {
  const size = columnsOf(problem);
  const width = TILE * Math.ceil((size + 1) / TILE);
  const gram = gramOf(problem, size, width);
  const lengths = Array.from({ length: size + 1 }, (_, j) => Math.sqrt(gram[j * width + j] ?? 0));
  const effectOf = (x: Float64Array): number =>
    norm(x.map((value, j) => value * (lengths[j] ?? 0)));
  if (!factorise(gram, size, width)) return undefined;

  let x = substitute(gram, width, gram.slice(size * width, size * width + size));

  for (let round = 0; round < ROUNDS; round++) {
    const step = substitute(gram, width, gradientAt(problem, x));

    x = x.map((value, j) => value + (step[j] ?? 0));
    if (effectOf(step) < SETTLED * (effectOf(x) + (lengths[size] ?? 0))) return x;
  }

  return undefined;
}
