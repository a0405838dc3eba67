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
    if (row) row[j] = (row[j] ?? 0) + value;
    if (j < (this.#firsts[i] ?? 0)) this.#firsts[i] = j;
  }

  /** Becomes its Cholesky factor. False if it is not positive definite. */
  factor(): boolean {
    const firsts = this.#firsts;

    for (const [i, row] of this.#rows.entries()) {
      for (let j = firsts[i] ?? 0; j <= i; j++) {
        const other = this.#rows[j] ?? row;
        let rest = row[j] ?? 0;

        for (let k = Math.max(firsts[i] ?? 0, firsts[j] ?? 0); k < j; k++) {
          rest -= (row[k] ?? 0) * (other[k] ?? 0);
        }

        if (j === i && !(rest > 0)) return false;

        row[j] = j === i ? Math.sqrt(rest) : rest / (other[j] ?? 0);
      }
    }

    return true;
  }

  /** After `factor`. */
  solve(rhs: Float64Array): Float64Array {
    const x = rhs.slice();
    const rows = [...this.#rows.entries()];

    for (const [i, row] of rows) {
      let rest = x[i] ?? 0;
      for (let k = this.#firsts[i] ?? 0; k < i; k++) rest -= (row[k] ?? 0) * (x[k] ?? 0);
      x[i] = rest / (row[i] ?? 0);
    }

    for (const [i, row] of rows.reverse()) {
      const value = (x[i] ?? 0) / (row[i] ?? 0);
      for (let k = this.#firsts[i] ?? 0; k < i; k++) x[k] = (x[k] ?? 0) - (row[k] ?? 0) * value;
      x[i] = value;
    }

    return x;
  }
}
