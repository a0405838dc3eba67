/** A ring of cities whose changes can be taken back. */
export class Tour {
  readonly #order: Int32Array;
  readonly #places: Int32Array;
  #reversals: [place: number, length: number][] = [];

  constructor(order: number[]) {
    this.#order = Int32Array.from(order);
    this.#places = new Int32Array(order.length);
    for (const [place, city] of order.entries()) this.#places[city] = place;
  }

  /** The city that many steps on, or back. */
  after(city: number, steps = 1): number {
    const { length } = this.#order;

    return this.#order[((this.#places[city] ?? 0) + steps + length) % length] ?? 0;
  }

  stepsBetween(from: number, to: number): number {
    const steps = (this.#places[to] ?? 0) - (this.#places[from] ?? 0);

    return steps < 0 ? steps + this.#order.length : steps;
  }

  #flip(place: number, length: number): void {
    const order = this.#order;

    for (let low = place, high = place + length - 1; low < high; low++, high--) {
      const [i, j] = [low % order.length, high % order.length];
      const first = order[i] ?? 0;
      const second = order[j] ?? 0;

      order[i] = second;
      order[j] = first;
      this.#places[second] = i;
      this.#places[first] = j;
    }
  }

  #reverse(place: number, length: number): void {
    this.#flip(place, length);
    this.#reversals.push([place, length]);
  }

  /** Reverses the stretch from `first` to `last`, or the rest, which makes the same ring backwards. */
  reverse(first: number, last: number): void {
    const start = this.#places[first] ?? 0;
    const length = this.stepsBetween(first, last) + 1;
    const rest = this.#order.length - length;

    if (length <= rest) this.#reverse(start, length);
    else this.#reverse(start + length, rest);
  }

  /** Three cities, in the ring's order, start three stretches. Two change places, and none turns. */
  swap(a: number, b: number, c: number): void {
    const [ab, bc, ca] = [
      this.stepsBetween(a, b),
      this.stepsBetween(b, c),
      this.stepsBetween(c, a),
    ];

    // Any two make the same ring, so the longest stays.
    if (ca < ab || ca < bc) {
      this.swap(b, c, a);
    } else {
      const start = this.#places[a] ?? 0;

      this.#reverse(start, ab);
      this.#reverse(start + ab, bc);
      this.#reverse(start, ab + bc);
    }
  }

  keep(): void {
    this.#reversals = [];
  }

  undo(): void {
    for (const [place, length] of this.#reversals.reverse()) this.#flip(place, length);
    this.keep();
  }

  cities(): number[] {
    return Array.from(this.#order, (_, steps) => this.after(0, steps));
  }
}
