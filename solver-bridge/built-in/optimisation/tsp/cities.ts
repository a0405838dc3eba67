import { at, sum } from "../../vectors.js";

export interface Problem {
  distances?: number[][];
  points?: number[][];
  kicks: number;
}

export interface Cities {
  size: number;
  distance(from: number, to: number): number;
}

export function citiesOf({ distances, points = [] }: Problem): Cities {
  if (distances) {
    return {
      size: distances.length,
      distance: (from, to) => (from === to ? 0 : (distances[from]?.[to] ?? Number.NaN)),
    };
  }

  const axis = (index: number) => Float64Array.from(points, (point) => at(point, index));
  const [xs, ys] = [axis(0), axis(1)];

  return {
    size: points.length,
    distance(from, to) {
      const across = (xs[from] ?? 0) - (xs[to] ?? 0);
      const up = (ys[from] ?? 0) - (ys[to] ?? 0);

      return Math.sqrt(across * across + up * up);
    },
  };
}

export function lengthOf({ distance }: Cities, tour: number[]): number {
  return sum(tour.map((city, step) => distance(city, at(tour, (step + 1) % tour.length))));
}
