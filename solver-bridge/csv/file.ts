import { createReadStream } from "node:fs";
import { fail, formatBytes, messageOf, RecallError } from "../../plugins/sdk/index.js";

const CSV_BYTES = 64 * 1024 * 1024;

export function demandCsvSize(bytes: number): void {
  if (bytes > CSV_BYTES) {
    fail("limit_exceeded", `The CSV is over the limit of ${formatBytes(CSV_BYTES)}.`, {
      field: "csv",
    });
  }
}

async function readText(path: string): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [text, bytes] = ["", 0];

  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      bytes += chunk.length;
      demandCsvSize(bytes);
      text += decoder.decode(chunk, { stream: true });
    }

    return text + decoder.decode();
  } catch (error) {
    if (error instanceof RecallError) throw error;

    return error instanceof TypeError
      ? fail("invalid_input", "The CSV is not UTF-8 text.", { remedy: "Save it as UTF-8." })
      : fail("file_unreadable", `The CSV cannot be read (${messageOf(error)}).`, { field: "csv" });
  }
}

/** On the command line `--csv` names a file. The operation gets its text, and so reads no file. */
export async function withCsvText(
  input: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  return typeof input.csv === "string" ? { ...input, csv: await readText(input.csv) } : input;
}
