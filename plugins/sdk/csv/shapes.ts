import { fail, plural } from "../../../schemas/index.js";
import type { Csv } from "./format.js";
import { columnsOf, type Shape, startOf, widest, widthOf } from "./layout.js";
import { type Field, readNumbers } from "./numbers.js";
import { samplesIn } from "./samples.js";
import { type Row, readTable, refuse } from "./table.js";

const TOTAL = /^(?:(?:grand )?totals?|sum):?$/i;

function mismatch(message: string, advice: string): never {
  const remedy = `${advice} For decimal commas, set \`decimal\` to comma.`;

  return fail("dimension_mismatch", message, { field: "csv", remedy });
}

/** A row of another length has lost a cell or split one, so its columns cannot be told apart. */
function demandEvenRows(data: Row[], head: Row | undefined): void {
  const [first] = data;
  const model = head && widthOf(head) > 1 && head.cells.length > 1 ? head : first;
  const odd =
    model &&
    data.find((row) => widthOf(row) > model.cells.length || row.cells.length < widthOf(model));
  if (!odd) return;

  const cause = `has ${plural(odd.cells.length, "cell")}, and line ${model.line} has ${model.cells.length}`;

  mismatch(`Line ${odd.line} of the CSV ${cause}.`, "Give every row the same cells.");
}

function labelOf({ text, line, column }: Field): string {
  return text || refuse(`Line ${line}, column ${column} of the CSV is empty.`);
}

function shaped(
  grid: Field[][],
  shape: Shape,
  numbers: (fields: Field[]) => number[],
  notices: string[],
): unknown {
  const width = grid[0]?.length ?? 0;

  if (shape === "matrix") {
    const values = numbers(grid.flat());

    return grid.map((_, row) => values.slice(row * width, (row + 1) * width));
  }

  const wanted = shape === "edges" ? [2, 3] : [shape === "samples" ? 2 : 1];
  const cause = `has ${plural(width, "column")}, and the solver reads ${wanted.join(" or ")}`;
  if (!wanted.includes(width)) mismatch(`The CSV ${cause}.`, "Choose with `column`.");

  if (shape === "vector") return numbers(grid.flat());
  if (shape === "labels") return grid.flat().map(labelOf);

  if (shape === "samples") {
    const { samples, groups } = samplesIn(grid);
    const values = numbers(samples.flat());
    const size = samples[0]?.length;
    if (groups)
      notices.push(`The first sample is \`${groups[0]}\`, and the second \`${groups[1]}\`.`);

    return [values.slice(0, size), values.slice(size)];
  }

  const weights = numbers(grid.flatMap((fields) => fields.slice(2)));

  return grid.map((fields, row) => {
    const [from, to] = fields.slice(0, 2).map(labelOf);

    return { from, to, weight: weights[row] };
  });
}

/** `names` are those that the header gives to the columns that were read. */
export function readCsv(
  csv: Csv,
  shape: Shape,
): { value: unknown; names: string[]; notices: string[] } {
  const numeric = shape !== "labels" && shape !== "edges";
  const commas = csv.decimal === "comma" && shape !== "edges" ? [] : [","];
  const spaces = numeric && !csv.decimal ? [" "] : [];
  const { rows, delimiter } = readTable(csv.text, ["\t", ";", "|", ...commas, ...spaces]);

  const start = startOf(rows, csv, shape);
  const data = rows.slice(start);
  const width = widest(data);
  const head = rows.slice(0, start).findLast((row) => row.cells.length >= width);
  const [first, last] = [data[0], data.at(-1)];
  if (!first || !last) refuse(`The CSV holds no ${numeric ? "numbers" : "rows"}.`);

  demandEvenRows(data, delimiter === " " ? undefined : head);

  if (numeric && last.cells.some((cell) => TOTAL.test(cell))) {
    refuse(`Line ${last.line} of the CSV is a total.`, "Remove that line.");
  }

  const columns = columnsOf(data, head, csv, shape);
  const grid = data.map(({ cells, line }) =>
    columns.map((index) => ({ text: cells[index] ?? "", line, column: index + 1 })),
  );

  // Two cells are as likely to be one number with a decimal comma.
  const inOneRow = shape === "vector" && rows.length === 1 && columns.length > 2;
  const notices: string[] = [];
  const value = shaped(
    inOneRow ? grid.flat().map((field) => [field]) : grid,
    shape,
    (fields) => readNumbers(fields, delimiter, csv.decimal),
    notices,
  );

  const above = rows[start - 1];
  const counting = first.cells.every((cell, index) => cell === String(index));

  if (start === 0 && !inOneRow && (!numeric || (counting && width > 2))) {
    notices.push(
      `Line ${first.line} of the CSV is read as data. If it is a header, set \`header\`.`,
    );
  }

  const guessed = numeric && width === 1 && !csv.header && csv.column.length === 0;

  if (guessed && above?.cells.some((cell) => /\d/.test(cell))) {
    notices.push(`Line ${above.line} of the CSV is read as a header.`);
  }

  if (numeric && last.line - (head?.line ?? first.line - 1) > data.length) {
    notices.push("The CSV has empty rows among its numbers. They are skipped.");
  }

  return { value, names: columns.flatMap((index) => head?.cells[index] ?? []), notices };
}
