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
      distance: (from, to) => (from === to ? 0 : Number(distances[from]?.[to])),
    };
  }

  const axis = (index: number) => Float64Array.from(points, (point) => at(point, index));
  const [xs, ys] = [axis(0), axis(1)];

  return {
    size: points.length,
    distance(from, to) {
      const across = Number(xs[from]) - Number(xs[to]);
      const up = Number(ys[from]) - Number(ys[to]);

      return Math.sqrt(across * across + up * up);
    },
  };
}

export function lengthOf({ distance }: Cities, tour: number[]): number {
  return sum(tour.map((city, step) => distance(city, at(tour, (step + 1) % tour.length))));
}
