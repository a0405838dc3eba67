/** The lower triangle of a symmetric matrix, which costs only as much as its band is wide. */
export class Symmetric {
  readonly #rows: Float64Array[];
  /** The first column of each row that is not 0. */
  readonly #firsts: Int32Array;

  constructor(size: number) {
    this.#rows = Array.from({ length: size }, (_, i) => new Float64Array(i + 1));
    this.#firsts = Int32Array.from(this.#rows.keys());
  }

  /** To one entry and its mirror image, for j ≤ i. */
  add(i: number, j: number, value: number): void {
    const row = this.#rows[i];
    if (row) row[j] = Number(row[j]) + value;
    if (j < (this.#firsts[i] ?? 0)) this.#firsts[i] = j;
  }

  /** Becomes its Cholesky factor. False if it is not positive definite. */
  factor(): boolean {
    const firsts = this.#firsts;

    for (const [i, row] of this.#rows.entries()) {
      for (let j = firsts[i] ?? 0; j <= i; j++) {
        const other = this.#rows[j] ?? row;
        let rest = Number(row[j]);

        for (let k = Math.max(firsts[i] ?? 0, firsts[j] ?? 0); k < j; k++) {
          rest -= Number(row[k]) * Number(other[k]);
        }

        if (j === i && !(rest > 0)) return false;

        row[j] = j === i ? Math.sqrt(rest) : rest / Number(other[j]);
      }
    }

    return true;
  }

  /** After `factor`. */
  solve(rhs: Float64Array): Float64Array {
    const x = rhs.slice();
    const rows = [...this.#rows.entries()];

    for (const [i, row] of rows) {
      let rest = Number(x[i]);
      for (let k = this.#firsts[i] ?? 0; k < i; k++) rest -= Number(row[k]) * Number(x[k]);
      x[i] = rest / Number(row[i]);
    }

    for (const [i, row] of rows.reverse()) {
      const value = Number(x[i]) / Number(row[i]);
      for (let k = this.#firsts[i] ?? 0; k < i; k++) x[k] = Number(x[k]) - Number(row[k]) * value;
      x[i] = value;
    }

    return x;
  }
}
