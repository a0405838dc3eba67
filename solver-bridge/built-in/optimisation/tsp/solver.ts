import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief, refuted, verified, within } from "../../checks.js";
import { demandOneOf, demandShape, denseMatrix, invalid, list, vector } from "../../fields.js";
import { at, range, sum } from "../../vectors.js";
import { demandModerate } from "../linear/program.js";
import { type Cities, citiesOf, lengthOf, type Problem } from "./cities.js";
import { shortestTour } from "./exact.js";
import { goodTour } from "./improve.js";

const EXACT_CITIES = 15;
const ROUNDING = 1e-12;

/** Grows paths from city 0, and drops each that the shortest ways into the rest carry to the limit. */
function hasTourBelow({ size, distance }: Cities, limit: number): boolean {
  const others = range(size).slice(1);
  const entries = range(size).map((to) =>
    Math.min(
      ...range(size)
        .filter((from) => from !== to)
        .map((from) => distance(from, to)),
    ),
  );

  /** For each set of cities seen and the last of them, the least that a tour could come to. */
  const floors = new Float64Array(size << (size - 1)).fill(Number.POSITIVE_INFINITY);
  floors[0] = sum(entries);

  for (let state = 0; state < floors.length; state++) {
    const floor = at(floors, state);
    if (floor >= limit) continue;

    const [seen, last] = [Math.floor(state / size), state % size];
    const isComplete = state >= floors.length - size;
    if (isComplete && floor + distance(last, 0) - at(entries, 0) < limit) return true;

    for (const to of others) {
      const next = (seen | (1 << (to - 1))) * size + to;
      if (next < (seen + 1) * size) continue;

      floors[next] = Math.min(at(floors, next), floor + distance(last, to) - at(entries, to));
    }
  }

  return false;
}

const isSmall = (problem: Problem): boolean => citiesOf(problem).size <= EXACT_CITIES;

export const tsp = defineSolver<Problem, { tour: number[]; length: number }>({
  name: "tsp",
  version: "1",
  summary: "A short round trip through every city",
  limit: `5,000 points, or a matrix of 2,000 rows; exact up to ${EXACT_CITIES} cities`,
  verifiedBy: "the length, and a bounded search for a shorter tour if exact",
  contracts: ["exact", "heuristic"],
  csv: { field: "distances", shape: "matrix" },
  example: {
    distances: [
      [0, 2, 9, 10],
      [1, 0, 6, 4],
      [15, 7, 0, 8],
      [6, 3, 12, 0],
    ],
  },
  input: () =>
    closedObject({
      distances: denseMatrix(2000).optional().describe("From each row to each column"),
      points: list(vector(), 5000).optional().describe("[x, y] each, in place of distances"),
      kicks: z.int32().min(0).default(20_000).describe("Tries to get out of a local optimum"),
    }).transform((problem) => {
      const { distances, points } = problem;
      const [field, rows] = distances ? ["distances", distances] : ["points", points ?? []];

      demandOneOf({ distances, points });
      demandShape(field, rows, rows.length, distances?.length ?? 2);
      for (const row of rows) demandModerate(field, row);
      if (distances?.some((row) => Math.min(...row) < 0)) invalid(field, "has a negative distance");

      return problem;
    }),
  output: () =>
    z.object({
      tour: z.array(z.int().min(0)).describe("The cities in order, from 0. The last leads back"),
      length: z.number(),
    }),
  contract: (problem) => ({ kind: isSmall(problem) ? "exact" : "heuristic" }),
  solve(problem, options) {
    const { distances = [], kicks } = problem;
    const cities = citiesOf(problem);
    const symmetric = distances.every((row, i) =>
      row.every((each, j) => each === distances[j]?.[i]),
    );
    const tour = isSmall(problem)
      ? shortestTour(cities)
      : goodTour(cities, { kicks, symmetric }, options);

    return { status: "solved", result: { tour, length: lengthOf(cities, tour) } };
  },
  verify(problem, { tour, length }, contract) {
    const cities = citiesOf(problem);
    const visited = new Set(tour.filter((city) => city < cities.size));

    if (tour.length !== cities.size || visited.size !== cities.size) {
      return refuted("the tour does not visit each city once");
    }

    const actual = lengthOf(cities, tour);

    if (!within(length, actual, ROUNDING * actual)) {
      return refuted(`the tour has length ${brief(actual)}, not ${brief(length)}`);
    }

    if (contract.kind !== "exact") return verified("the tour has the stated length");

    return hasTourBelow(cities, actual * (1 - ROUNDING))
      ? refuted("a shorter tour exists")
      : verified("no tour is shorter");
  },
  describe: (_, { tour, length }) =>
    `length ${brief(length)} through ${plural(tour.length, "city", "cities")}`,
});
