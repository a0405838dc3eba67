export type Vector = ArrayLike<number> & Iterable<number>;

/** An index outside the vector gives NaN, which no verifier accepts. */
export function at(vector: ArrayLike<number>, index: number): number {
  return vector[index] ?? Number.NaN;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;

  return total;
}

export function dot(a: Vector, b: Vector): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += at(a, i) * at(b, i);

  return total;
}

export function largest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) most = Math.max(most, Math.abs(value));

  return most;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** The Euclidean length, without overflow in the squares. */
export function norm(vector: Vector): number {
  const scale = largest(vector) || 1;
  let squares = 0;
  for (const value of vector) squares += (value / scale) ** 2;

  return scale * Math.sqrt(squares);
}

export function addAt(vector: Float64Array, index: number, amount: number): void {
  vector[index] = at(vector, index) + amount;
}

export function ascending(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

export function mean(values: Vector): number {
  return sum(values) / values.length;
}

/** Of values in ascending order. Between two of them, it is on the line that joins them. */
export function quantileOf(sorted: Vector, probability: number): number {
  const place = probability * (sorted.length - 1);

  return between(at(sorted, Math.floor(place)), at(sorted, Math.ceil(place)), place % 1);
}

export function between(low: number, high: number, share: number): number {
  return Math.min(high, low + share * (high - low));
}

/** How many of the first `length` whole numbers pass a test that none passes after one fails. */
export function countWhile(length: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, length];

  while (low < high) {
    const middle = (low + high) >>> 1;

    if (passes(middle)) low = middle + 1;
    else high = middle;
  }

  return low;
}

/** Several times as fast as `Array.from`. */
export function toList(values: Float64Array): number[] {
  const list: number[] = new Array(values.length);
  for (let i = 0; i < values.length; i++) list[i] = values[i] ?? 0;

  return list;
}
