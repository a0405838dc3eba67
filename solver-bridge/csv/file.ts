import { fail, formatBytes, readText } from "../../plugins/sdk/index.js";

const CSV_BYTES = 64 * 1024 * 1024;

export function demandCsvSize(bytes: number): void {
  if (bytes > CSV_BYTES) {
    fail("limit_exceeded", `The CSV is over the limit of ${formatBytes(CSV_BYTES)}.`, {
      field: "csv",
    });
  }
}

/** On the command line `--csv` names a file. The operation gets its text, and so reads no file. */
export async function withCsvText(
  input: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  if (typeof input.csv !== "string") return input;

  const csv = await readText(input.csv, { name: "The CSV", field: "csv", maxBytes: CSV_BYTES });

  return { ...input, csv };
}
