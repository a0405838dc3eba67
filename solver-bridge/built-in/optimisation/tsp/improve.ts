// Iterated local search: exchange two or three legs until none helps, disturb the tour, and repeat.
import type { SolveOptions } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { seeded } from "../../random.js";
import { range } from "../../vectors.js";
import { type Cities, lengthOf } from "./cities.js";
import { Tour } from "./tour.js";

const NEIGHBOURS = 8;
/** The longest stretch that a kick moves. */
const KICK_REACH = 30;
const KICKS_PER_REPORT = 500;
/** A saving this small beside the legs that it removes may be rounding, and could go round for ever. */
const ROUNDING = 1e-12;

function neighboursOf({ size, distance }: Cities, city: number): number[] {
  const nearest: number[] = [];
  let limit = Number.POSITIVE_INFINITY;

  for (let other = 0; other < size; other++) {
    if (other === city || distance(city, other) >= limit) continue;

    nearest.push(other);
    nearest.sort((a, b) => distance(city, a) - distance(city, b)).splice(NEIGHBOURS);
    if (nearest.length === NEIGHBOURS) limit = distance(city, nearest.at(-1) ?? 0);
  }

  return nearest;
}

function nearestFirst({ size, distance }: Cities): number[] {
  const left = range(size).slice(1);
  const order = [0];

  for (let city = 0; left.length > 0; order.push(city)) {
    const from = city;

    city = left.reduce((best, each) => (distance(from, each) < distance(from, best) ? each : best));
    left.splice(left.indexOf(city), 1);
  }

  return order;
}

export function goodTour(
  cities: Cities,
  { kicks, symmetric }: { kicks: number; symmetric: boolean },
  { seed, progress }: SolveOptions,
): number[] {
  const { size, distance } = cities;
  const neighbours = range(size).map((city) => neighboursOf(cities, city));
  const tour = new Tour(nearestFirst(cities));
  /** The cities at which an exchange may help. */
  const waiting = new Set(range(size));

  function wake(...changed: number[]): void {
    for (const city of changed) waiting.add(city);
  }

  /** Joins `a` to a neighbour by reversing a stretch. Like `swapAt`, it gives what it saved. */
  function reverseAt(a: number, way: number): number {
    const b = tour.after(a, way);

    for (const c of neighbours[a] ?? []) {
      if (distance(a, c) >= distance(a, b)) break;

      const d = tour.after(c, way);
      const removed = distance(a, b) + distance(c, d);
      const saved = removed - distance(a, c) - distance(b, d);
      if (saved <= ROUNDING * removed) continue;

      if (way > 0) tour.reverse(b, c);
      else tour.reverse(c, b);

      wake(a, b, c, d);

      return saved;
    }

    return 0;
  }

  /** Turns a b…c d…e f into a d…e b…c f. */
  function swapAt(a: number): number {
    const b = tour.after(a);

    for (const d of neighbours[a] ?? []) {
      if (distance(a, d) >= distance(a, b)) break;

      const c = tour.after(d, -1);
      const gained = distance(a, b) - distance(a, d) + distance(c, d);

      for (const f of neighbours[c] ?? []) {
        if (distance(c, f) >= gained) break;
        if (tour.stepsBetween(b, f) <= tour.stepsBetween(b, d)) continue;

        const e = tour.after(f, -1);
        const saved = gained - distance(c, f) + distance(e, f) - distance(e, b);
        if (saved <= ROUNDING * (distance(a, b) + distance(c, d) + distance(e, f))) continue;

        tour.swap(b, d, f);
        wake(a, b, c, d, e, f);

        return saved;
      }
    }

    return 0;
  }

  function settle(): number {
    let saved = 0;

    for (const city of waiting) {
      waiting.delete(city);
      saved += (symmetric && (reverseAt(city, 1) || reverseAt(city, -1))) || swapAt(city);
    }

    return saved;
  }

  const random = seeded(seed);
  const reach = Math.min(KICK_REACH, Math.floor((size - 1) / 3));
  const further = (city: number): number => tour.after(city, 1 + Math.floor(random() * reach));

  /** Puts three short stretches in the opposite order, which no one exchange undoes. Gives the cost. */
  function kick(): number {
    const a = Math.floor(random() * size);
    const b = further(a);
    const c = further(b);
    const starts = [a, b, c, further(c)] as const;
    const joints = () =>
      starts.reduce((all, city) => all + distance(tour.after(city, -1), city), 0);
    const before = joints();

    wake(...starts, ...starts.map((city) => tour.after(city, -1)));
    tour.swap(a, b, c);
    tour.swap(b, c, starts[3]);

    return joints() - before;
  }

  settle();
  tour.keep();

  for (let done = 0; done < kicks; done++) {
    if (done % KICKS_PER_REPORT === 0) {
      progress(`${done} of ${kicks} kicks; length ${brief(lengthOf(cities, tour.cities()))}`);
    }

    if (kick() <= settle()) tour.keep();
    else tour.undo();
  }

  return tour.cities();
}
