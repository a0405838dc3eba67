import { SingularValueDecomposition } from "ml-matrix";
import { at, norm, range } from "../../vectors.js";

/** R of the QR factorisation of [A b], kept up to date by Givens rotations as rows arrive. */
export class Triangle {
  readonly #size: number;
  readonly #rows: Float64Array[];
  readonly #incoming: Float64Array;
  #count = 0;

  constructor(size: number) {
    this.#size = size;
    this.#rows = range(size).map(() => new Float64Array(size + 1));
    this.#incoming = new Float64Array(size + 1);
  }

  /** `kept` first scales all the earlier rows. */
  add(row: number[], value: number, kept = 1): void {
    const incoming = this.#incoming;

    incoming.set(row);
    incoming[this.#size] = value;
    this.#count += 1;

    for (const [i, own] of this.#rows.entries()) {
      const [pivot, entry] = [kept * (own[i] ?? 0), incoming[i] ?? 0];
      const length = Math.hypot(pivot, entry);
      const [cos, sin] = length === 0 ? [1, 0] : [pivot / length, entry / length];

      for (let j = i; j < own.length; j++) {
        const upper = kept * (own[j] ?? 0);
        const lower = incoming[j] ?? 0;

        own[j] = cos * upper + sin * lower;
        incoming[j] = cos * lower - sin * upper;
      }
    }
  }

  /** What is left of a dependent column, as a share of its length, is no more than this. */
  get #rounding(): number {
    return 4 * Number.EPSILON * Math.max(this.#size, Math.sqrt(this.#count));
  }

  #lengthOf(column: number): number {
    return norm(this.#rows.map((row) => at(row, column)));
  }

  /** A quick test, which a matrix that is only nearly singular may pass. */
  hasPivots(): boolean {
    return this.#rows.every((row, i) => at(row, i) > this.#rounding * this.#lengthOf(i));
  }

  /** With its columns at one length, so that their units play no part. */
  isSingular(): boolean {
    if (!this.hasPivots()) return true;

    const lengths = range(this.#size).map((column) => this.#lengthOf(column));
    const scaled = this.#rows.map((row) => lengths.map((length, j) => at(row, j) / length));
    const options = { computeLeftSingularVectors: false, computeRightSingularVectors: false };

    return !(new SingularValueDecomposition(scaled, options).condition * this.#rounding < 1);
  }

  solution(): number[] {
    const x = range(this.#size);

    for (let i = this.#size - 1; i >= 0; i--) {
      const row = this.#rows[i] ?? this.#incoming;
      let rest = row[this.#size] ?? 0;

      for (let j = i + 1; j < this.#size; j++) rest -= (row[j] ?? 0) * (x[j] ?? 0);
      x[i] = rest / (row[i] ?? 0);
    }

    return x;
  }
}
