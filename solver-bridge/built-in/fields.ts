import * as z from "zod";
import { fail, plural } from "../../plugins/sdk/index.js";

export const MAX_VALUES = 1_000_000;

/** `[row, column, value]`, from 0. Entries for one place add up. */
export type Entry = [number, number, number];

export function list<Item extends z.ZodType>(item: Item, max: number, min = 1): z.ZodArray<Item> {
  return z
    .array(item)
    .min(min, "must not be empty")
    .max(max, `is over the limit of ${max} entries`);
}

export const vector = (max = MAX_VALUES) => list(z.number(), max);

/** A name. Its accents count the same however they are encoded. */
export const label = () =>
  z.union([z.string(), z.number()]).transform((value) => String(value).normalize());

export const denseMatrix = (max: number) => list(vector(max), max);

export const entryList = () =>
  list(z.tuple([z.int().min(0), z.int().min(0), z.number()]), MAX_VALUES, 0);

export function mismatch(field: string, cause: string): never {
  return fail("dimension_mismatch", `input.${field} ${cause}.`, { field: `input.${field}` });
}

export function invalid(field: string, cause: string): never {
  return fail("invalid_input", `input.${field} ${cause}.`, { field: `input.${field}` });
}

export function demandAtMost(amount: number, limit: number, what: string): void {
  if (amount > limit) {
    fail("limit_exceeded", `${what} is over the limit of ${limit}.`, {
      remedy: "Send a smaller problem.",
    });
  }
}

export function demandOneOf(fields: Record<string, unknown>): void {
  if (Object.values(fields).filter((value) => value !== undefined).length === 1) return;

  fail("invalid_input", `The input needs exactly one of: ${Object.keys(fields).join(", ")}.`, {
    field: "input",
  });
}

export function demandLength(field: string, values: unknown[], length: number): void {
  if (values.length !== length) {
    mismatch(field, `has ${plural(values.length, "entry", "entries")}, and needs ${length}`);
  }
}

export function demandShape(field: string, matrix: number[][], rows: number, columns: number) {
  if (matrix.length !== rows) {
    mismatch(field, `has ${plural(matrix.length, "row")}, and needs ${rows}`);
  }

  for (const [index, row] of matrix.entries()) demandLength(`${field}.${index}`, row, columns);
}

export function demandInside(field: string, entries: Entry[], rows: number, columns: number) {
  const outside = entries.findIndex(([row, column]) => row >= rows || column >= columns);

  if (outside >= 0) {
    mismatch(`${field}.${outside}`, `lies outside ${rows} × ${columns}, counting from 0`);
  }
}

export function entriesOf(matrix: number[][]): Entry[] {
  return matrix.flatMap((row, i) =>
    row.flatMap((value, j): Entry[] => (value === 0 ? [] : [[i, j, value]])),
  );
}

/** One entry for each place, by row and then column, without zeros. */
export function summed(entries: Entry[]): Entry[] {
  const sums: Entry[] = [];

  for (const [i, j, value] of entries.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    const last = sums.at(-1);

    if (last?.[0] === i && last[1] === j) last[2] += value;
    else sums.push([i, j, value]);
  }

  return sums.filter(([, , value]) => value !== 0);
}
