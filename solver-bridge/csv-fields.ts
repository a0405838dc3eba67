import { type Csv, type CsvTarget, fail, loadCsvReader, plural } from "../plugins/sdk/index.js";

const rowsOf = (value: unknown): number[][] => (Array.isArray(value) ? value : []);

/** What a CSV holds of the solver's one or two fields, which is what `given` lacks. */
export async function fieldsIn(
  csv: Csv,
  { field, shape, last }: CsvTarget,
  given: object,
): Promise<{ fields: Record<string, unknown>; notices: string[] }> {
  const readCsv = await loadCsvReader();

  if (last === undefined || last in given || field in given) {
    const name = last !== undefined && field in given ? last : field;
    const isList = name === last || (last !== undefined && shape === "samples");
    const { value, notices } = readCsv(csv, isList ? "vector" : shape);

    return { fields: { [name]: value }, notices };
  }

  // Columns that bear the fields' own names are those fields, in whatever order they stand.
  const choose = (names: string[]): string[] =>
    shape !== "matrix" &&
    [field, last].every((own) => names.some((name) => name.toLowerCase() === own.toLowerCase()))
      ? [field, last]
      : [];
  const { value, notices } = readCsv({ ...csv, choose }, shape === "samples" ? shape : "matrix");
  const rows = rowsOf(value);
  if (shape === "samples") return { fields: { [field]: rows[0], [last]: rows[1] }, notices };

  const width = rows[0]?.length ?? 0;

  if (width < 2 || (shape === "vector" && width > 2)) {
    const wanted = `the solver reads \`${field}\` and then \`${last}\``;

    fail("dimension_mismatch", `The CSV has ${plural(width, "column")}, and ${wanted}.`, {
      field: "csv",
      remedy: "Choose with `column`, or send one of the two as JSON.",
    });
  }

  const first = rows.map((row) => (shape === "vector" ? row[0] : row.slice(0, -1)));

  return { fields: { [field]: first, [last]: rows.map((row) => row.at(-1)) }, notices };
}
