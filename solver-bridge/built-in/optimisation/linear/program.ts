import * as z from "zod";
import {
  demandInside,
  demandLength,
  demandOneOf,
  demandShape,
  type Entry,
  entriesOf,
  entryList,
  invalid,
  list,
  summed,
  vector,
} from "../../fields.js";

export const MAX_SIZE = 100_000;
/** HiGHS refuses a larger coefficient, and takes a much larger bound for no bound. */
const MAX_MAGNITUDE = 1e15;

/** Null for no bound. */
type Bounds = (number | null)[];

const bound = () => z.number().nullable();
const bounds = () => z.union([bound(), list(bound(), MAX_SIZE, 0)]);

export const problemFields = () => ({
  sense: z.enum(["minimize", "maximize"]).default("minimize"),
  objective: vector(MAX_SIZE),
  constant: z.number().default(0).describe("Added to the objective"),
  matrix: list(vector(MAX_SIZE), MAX_SIZE, 0).optional().describe("A: a row for each constraint"),
  entries: entryList().optional().describe("[row, column, value] from 0, in place of matrix"),
  rowLower: bounds().default(null).describe("Ax is at least this. One for all, or a list"),
  rowUpper: bounds().default(null).describe("Ax is at most this. null is no bound"),
  lower: bounds().default(0).describe("x is at least this"),
  upper: bounds().default(null).describe("x is at most this"),
  names: list(z.string(), MAX_SIZE).optional().describe("Of the variables, for the result"),
});

export type Input = z.output<z.ZodObject<ReturnType<typeof problemFields>>>;

export function demandModerate(field: string, values: Bounds): void {
  if (values.some((value) => value !== null && Math.abs(value) >= MAX_MAGNITUDE)) {
    const advice = /(?:ower|pper)$/.test(field) ? ". For no bound, write null" : "";

    invalid(field, `must stay below 1e15 in size${advice}`);
  }
}

/** rowLower ≤ Ax ≤ rowUpper and lower ≤ x ≤ upper, with A by row. An external solver gets this JSON. */
export function problemOf(input: Input, integer: number[]) {
  const { sense, objective, constant, names, matrix, entries: given } = input;
  const columns = objective.length;
  const listed = [input.rowLower, input.rowUpper].find(Array.isArray);
  const named = (given ?? []).reduce((most, [row]) => Math.max(most, row + 1), 0);
  const rows = matrix?.length ?? listed?.length ?? Math.min(named, MAX_SIZE);

  demandOneOf({ matrix, entries: given });
  if (names) demandLength("names", names, columns);
  if (matrix) demandShape("matrix", matrix, rows, columns);
  if (given) demandInside("entries", given, rows, columns);

  if (rows > 0 && input.rowLower === null && input.rowUpper === null) {
    invalid("rowUpper", "or input.rowLower is needed, or the rows constrain nothing");
  }

  function spread(field: "rowLower" | "rowUpper" | "lower" | "upper", length: number): Bounds {
    const value = input[field];
    const values = Array.isArray(value) ? value : Array.from({ length }, () => value);
    demandLength(field, values, length);
    demandModerate(field, values);

    return values;
  }

  const entries = summed(given ?? entriesOf(matrix ?? []));
  const coefficients = entries.map(([, , value]) => value);
  demandModerate(matrix ? "matrix" : "entries", coefficients);
  demandModerate("objective", objective);

  return {
    sense,
    objective,
    constant,
    entries,
    rowLower: spread("rowLower", rows),
    rowUpper: spread("rowUpper", rows),
    lower: spread("lower", columns),
    upper: spread("upper", columns),
    integer,
    ...(names && { names }),
  };
}

/** `squares` is the upper triangle of a symmetric P, by row. It adds ½xᵀPx to the objective. */
export type Problem = ReturnType<typeof problemOf> & { squares?: Entry[] };
export type Program = ReturnType<typeof programOf>;

export const signOf = ({ sense }: Problem): number => (sense === "maximize" ? -1 : 1);

/** Minimise constant + cost·x + ½xᵀPx. Bounds may be infinite. */
export function programOf(problem: Problem) {
  const below = (values: Bounds) => values.map((value) => value ?? Number.NEGATIVE_INFINITY);
  const above = (values: Bounds) => values.map((value) => value ?? Number.POSITIVE_INFINITY);

  return {
    cost: problem.objective.map((value) => signOf(problem) * value),
    constant: signOf(problem) * problem.constant,
    squares: (problem.squares ?? []).map(([i, j, value]): Entry => [i, j, signOf(problem) * value]),
    entries: problem.entries,
    rowLower: below(problem.rowLower),
    rowUpper: above(problem.rowUpper),
    lower: below(problem.lower),
    upper: above(problem.upper),
    integer: problem.integer,
  };
}

export function withoutCost(program: Program): Program {
  return { ...program, cost: program.cost.map(() => 0), constant: 0, squares: [] };
}
