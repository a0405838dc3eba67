// Small matrices as plain rows. At every step a filter makes a dozen, and ml-matrix takes longer to
// allocate one than to multiply it.

export type Rows = number[][];

/** Laid out for fractions. The loops below are several times as fast if they meet no other kind of list. */
function emptyRow(): number[] {
  const row = [0.5];
  row.pop();

  return row;
}

export function asRow(values: ArrayLike<number>): number[] {
  const row = emptyRow();
  for (let k = 0; k < values.length; k++) row.push(values[k] ?? 0);

  return row;
}

export function inner(a: number[], b: number[]): number {
  let total = 0;
  for (let k = 0; k < a.length; k++) total += (a[k] ?? 0) * (b[k] ?? 0);

  return total;
}

/** Of the first `count` rows. Four go at a time, so that no addition waits for the one before it. */
export function times(matrix: Rows, vector: number[], count = matrix.length): number[] {
  const product = emptyRow();
  let i = 0;

  for (; i + 4 <= count; i += 4) {
    const a = matrix[i] ?? vector,
      b = matrix[i + 1] ?? vector,
      c = matrix[i + 2] ?? vector,
      d = matrix[i + 3] ?? vector;
    let sumA = 0,
      sumB = 0,
      sumC = 0,
      sumD = 0;

    for (let k = 0; k < vector.length; k++) {
      const value = vector[k] ?? 0;

      sumA += (a[k] ?? 0) * value;
      sumB += (b[k] ?? 0) * value;
      sumC += (c[k] ?? 0) * value;
      sumD += (d[k] ?? 0) * value;
    }

    product.push(sumA, sumB, sumC, sumD);
  }

  for (; i < count; i++) product.push(inner(matrix[i] ?? vector, vector));

  return product;
}

/** a − share·b */
export function less(a: number[], share: number, b: number[]): number[] {
  const rest = emptyRow();
  for (let k = 0; k < a.length; k++) rest.push((a[k] ?? 0) - share * (b[k] ?? 0));

  return rest;
}

/** A·Bᵀ */
export const timesTransposed = (a: Rows, b: Rows): Rows => a.map((row) => times(b, row));

export const transposed = (matrix: Rows): Rows =>
  (matrix[0] ?? []).map((_, j) => asRow(matrix.map((row) => row[j] ?? 0)));

/** A·B·Aᵀ + C, for a symmetric B and C. It is symmetric to the last bit. */
export function sandwichPlus(a: Rows, b: Rows, c?: Rows): Rows {
  const sum = a.map((row, i) => times(a, times(b, row), i + 1));

  for (const [i, row] of sum.entries()) {
    const added = c?.[i];

    for (let j = 0; j <= i; j++) {
      const value = (row[j] ?? 0) + (added?.[j] ?? 0);

      row[j] = value;
      if (j < i) sum[j]?.push(value);
    }
  }

  return sum;
}

/** Whether two covariances differ by no more than that share of the deviations. */
export function isNear(a: Rows, b: Rows, share: number): boolean {
  for (let i = 0; i < a.length; i++) {
    const row = a[i] ?? [];
    const other = b[i] ?? [];

    for (let j = 0; j < row.length; j++) {
      const gap = Math.abs((row[j] ?? 0) - (other[j] ?? 0));
      if (gap !== 0 && !(gap <= share * Math.sqrt((row[i] ?? 0) * (a[j]?.[j] ?? 0)))) return false;
    }
  }

  return true;
}
