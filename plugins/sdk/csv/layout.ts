// Where in a table the data is: below which row, and in which columns.
import { didYouMean, normalized } from "../../../schemas/index.js";
import type { CsvTarget } from "../points/solvers.js";
import type { Csv } from "./format.js";
import { looksNumeric } from "./numbers.js";
import { type Row, refuse } from "./table.js";

export type Shape = CsvTarget["shape"];

const DATE_OR_TIME =
  /^(?:\d{4}-\d\d(?:-|$)|\d\d?:\d\d:\d\d|\d{1,4}([./])\d\d?\1\d{2,4}(?:$|[ T,]))/;
const EDGE_COLUMNS = [/^(?:from|source|src)$/, /^(?:to|target|dst)$/, /^(?:weight|cost)$/];

const fold = (name: string): string => normalized(name).toLowerCase();
const isPosition = (column: string): boolean => /^\d+$/.test(column);
export const widthOf = ({ cells }: Row): number => cells.findLastIndex(Boolean) + 1;
export const widest = (rows: Row[]): number =>
  rows.reduce((most, row) => Math.max(most, widthOf(row)), 0);

function edgeColumns({ cells }: Row): number[] | undefined {
  const [from = -1, to = -1, weight = -1] = EDGE_COLUMNS.map((name) =>
    cells.findIndex((cell) => name.test(fold(cell))),
  );

  return from < 0 || to < 0 ? undefined : [from, to, ...(weight < 0 ? [] : [weight])];
}

/** What pandas writes above columns that have no names: `,0,1,2`. */
function isNumbering({ cells: [corner, ...names] }: Row): boolean {
  return corner === "" && names.length > 0 && names.every((name, i) => name === String(i));
}

function firstNumbers(rows: Row[], width: number): number {
  const first = rows.findIndex(
    (row, i) => row.cells.some(looksNumeric) && !(i === 0 && isNumbering(row)),
  );
  if (first < 0) return rows.length;

  // In one column, a spoiled first value has no neighbour to tell it from a header.
  const spoiled = width === 1 && /^$|\d[.,]\d/.test(rows[first - 1]?.cells[0] ?? "none");

  return spoiled ? first - 1 : first;
}

/** The index of the first row of data. Above it are a header, and perhaps titles. */
export function startOf(rows: Row[], { column, header }: Csv, shape: Shape): number {
  const names = column.filter((each) => !isPosition(each)).map(fold);
  const width = widest(rows);
  const firstFull = rows.findIndex((row) => widthOf(row) === width);
  const after = (matches: (row: Row) => unknown): number => rows.findIndex(matches) + 1;

  const named = after(({ cells }) => cells.some((cell) => names.includes(fold(cell))));
  if (named > 0) return named;
  if (header || names.length > 0) return firstFull + 1;
  if (shape === "labels") return 0;

  if (shape === "edges") {
    const third = rows[firstFull]?.cells[2];

    return after(edgeColumns) || (third && !looksNumeric(third) ? firstFull + 1 : 0);
  }

  return firstNumbers(rows, width);
}

function indexOf(column: string, names: string[], width: number): number {
  const folded = names.map(fold);
  const index = isPosition(column) ? Number(column) - 1 : folded.indexOf(fold(column));

  if (index < 0 || index >= width) {
    refuse(
      `The CSV has no column \`${column}\`.${didYouMean(column, names)}`,
      `Give a name from its header, or a number from 1 to ${width}.`,
    );
  }

  if (!isPosition(column) && folded.lastIndexOf(fold(column)) !== index) {
    refuse(`Two columns of the CSV are called \`${column}\`.`, "Choose one by its number.");
  }

  return index;
}

export function columnsOf(data: Row[], head: Row | undefined, csv: Csv, shape: Shape): number[] {
  const names = head?.cells ?? [];
  const width = Math.max(widest(data), names.length);
  const chosen = csv.column.length > 0 ? csv.column : (csv.choose?.(names) ?? []);
  if (chosen.length > 0) return chosen.map((column) => indexOf(column, names, width));

  const known = shape === "edges" && head && edgeColumns(head);
  if (known) return known;

  const filled = new Set(data.flatMap(({ cells }) => cells.flatMap((cell, i) => (cell ? i : []))));

  // pandas and R put row numbers first, under an empty name.
  if (names[0] === "" && filled.size > 1) filled.delete(0);

  const columns = [...filled].sort((a, b) => a - b);
  if (shape === "labels" || shape === "edges") return columns;

  // When a series was sampled is no part of it.
  const [when = -1, ...rest] = columns;
  const isDated =
    rest.length > 0 && data.every(({ cells }) => DATE_OR_TIME.test(cells[when] ?? ""));

  return isDated ? rest : columns;
}
