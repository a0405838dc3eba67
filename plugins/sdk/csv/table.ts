import { CsvError, parse } from "csv-parse/sync";
import { checkBytes, fail } from "../../../schemas/index.js";
import { CSV_BYTES } from "./format.js";

export interface Row {
  line: number;
  cells: string[];
}

/** As many as a spreadsheet holds. */
const MAX_ROWS = 2 ** 20;
const MAX_SEPARATORS = 4_000_000;
/** Not `+`: in a process that has compiled many patterns, a long match overflows V8's stack. */
const ROW_END = /[^\r\n](?![^\r\n])/g;
const SAMPLE_LENGTH = 64 * 1024;
/** A delimiter that no text holds, for a file of one column. */
const NONE = "\0";

export function refuse(message: string, remedy?: string): never {
  return fail("invalid_input", message, { field: "csv", remedy });
}

/**
 * The first candidate that every line holds outside quotes, since a cell of text may hold any
 * other. Below a title, it is the first that most lines hold, or the last line.
 */
function delimiterOf(text: string, candidates: string[]): string {
  const lines = text
    .slice(0, SAMPLE_LENGTH)
    .replace(/"[^"]*"/g, "q")
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "");

  if (text.length > SAMPLE_LENGTH && lines.length > 1) lines.pop();

  const holds = (line: string, candidate: string): boolean =>
    (candidate === " " ? line.trim() : line).includes(candidate);

  // A space, or a comma between digits, may be part of a number.
  const isInAll = (candidate: string): boolean =>
    candidate !== " " && lines.every((line) => holds(line.replace(/\d,(?=\d)/g, ""), candidate));

  function isCommon(candidate: string): boolean {
    const held = lines.map((line) => holds(line, candidate));

    return held.at(-1) === true || held.filter(Boolean).length > lines.length / 2;
  }

  return candidates.find(isInAll) ?? candidates.find(isCommon) ?? NONE;
}

/** Counted before parsing, which costs far more. */
function demandFew(text: string, pattern: RegExp, limit: number, what: string): void {
  for (let count = 1; pattern.test(text); count++) {
    if (count > limit) {
      fail("limit_exceeded", `The CSV is over the limit of ${limit} ${what}.`, { field: "csv" });
    }
  }
}

/** Spaces that line columns up are one separator. */
function separatorsOf(delimiter: string): RegExp {
  const code = delimiter.charCodeAt(0).toString(16).padStart(4, "0");

  return delimiter === " " ? / (?! )/g : new RegExp(`\\u${code}`, "g");
}

/** Blank rows are left out. */
export function readTable(
  source: string,
  candidates: string[],
): { rows: Row[]; delimiter: string } {
  checkBytes(source, CSV_BYTES, "The CSV", "csv");
  demandFew(source, ROW_END, MAX_ROWS, "rows");

  // Excel's way to name the delimiter. Its line stays, empty, so that line numbers hold.
  const [hint = "", named] = /^\ufeff?(?:sep=(.)(?=[\r\n]))?/i.exec(source) ?? [];
  const text = source.slice(hint.length);
  const delimiter = named ?? delimiterOf(text, candidates);
  const rows: Row[] = [];

  demandFew(text, separatorsOf(delimiter), MAX_SEPARATORS, "separators");

  try {
    parse(delimiter === " " ? text.replace(/ (?= )/g, "") : text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      skip_empty_lines: true,
      relax_quotes: true,
      trim: delimiter !== " ",
      on_record(record, { lines }) {
        const cells = record.map((cell) => cell.trim());
        const kept = delimiter === " " ? cells.filter(Boolean) : cells;
        // In one column, a quoted nothing is how pandas writes NaN.
        if (cells.some(Boolean) || delimiter === NONE) rows.push({ line: lines, cells: kept });

        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;

    refuse(`The CSV has a stray or unclosed quote by line ${error.lines}.`);
  }

  return { rows, delimiter };
}
