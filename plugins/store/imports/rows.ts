import { getManyValues, none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/assembler.js";
import { jsonParser, type TokenSource } from "stream-json/parser.js";
import { fail, formatBytes, LIMITS, messageOf, streamText } from "../../sdk/index.js";

/** The `list` of a value that stands at the top of the file, as each does in JSON Lines. */
export const TOP = "(top)";

export interface Row {
  /** The path of the array that held it, such as `tables.graph_nodes`. A bare array's is empty. */
  list: string;
  value: unknown;
}

/** A line of JSON Lines that could not be read to its end. */
export interface TornLine {
  line: number;
  reason: string;
}

interface Tokenizer {
  /** `none` ends the input. The parser's own types leave that out. */
  next(text: string | typeof none): ReturnType<TokenSource>;
}

const PARSING = { streamValues: false, jsonStreaming: true, maxDepth: LIMITS.jsonDepth };
/** How a file begins whose one value may span lines: an array, or an object that holds some. */
const DOCUMENT = /^\s*(?:\[|\{\s*(?:$|"(?!observations")\w+"\s*:\s*\[))/;
const OPENING_LENGTH = 256;
const NOT_UTF8 = "\ufffd";

/** Takes an element out of a wanted array as soon as it is whole, so that none piles up. */
function rowIn(assembler: Assembler, wanted: (list: string) => boolean): Row | undefined {
  const { done, current } = assembler;
  if (done) return Array.isArray(current) ? undefined : { list: TOP, value: current };
  if (!Array.isArray(current) || current.length === 0) return undefined;

  const { path } = assembler;
  const list = path.join(".");
  const outermost = path.every((step) => typeof step === "string");

  return outermost && (list === "" || wanted(list)) ? { list, value: current.pop() } : undefined;
}

/** Takes JSON in pieces, and gives the rows that each completes. It throws where the JSON breaks. */
function rowParser(wanted: (list: string) => boolean) {
  const tokenize: Tokenizer["next"] = jsonParser(PARSING);
  const assembler = new Assembler();

  return function* (text: string | typeof none): Generator<Row> {
    const tokens = tokenize(text);

    for (const token of tokens === none ? [] : getManyValues(tokens)) {
      const row = rowIn(assembler.consume(token), wanted);
      if (row) yield row;
    }
  };
}

function complaintOf(error: unknown): string {
  return messageOf(error).replace(/^parser(?: cannot parse input)?:? /i, "");
}

/** One line of JSON Lines, which may hold two rows where files were joined. */
function* rowsOfLine(
  text: string,
  line: number,
  wanted: (list: string) => boolean,
): Generator<Row | TornLine> {
  if (text.trim() === "") return;

  const parse = rowParser(wanted);
  const rows: Row[] = [];
  let reason: string | undefined;

  try {
    for (const piece of [text, none] as const) for (const row of parse(piece)) rows.push(row);
  } catch {
    reason = "It is cut off, or is not JSON.";
  }

  if (text.includes(NOT_UTF8)) reason ??= "It is not UTF-8 text.";
  else yield* rows;

  if (reason) yield { line, reason };
}

/**
 * Streams one JSON value or JSON Lines. An object that held wanted arrays comes after their
 * elements, with those arrays empty. With `salvage`, a bad line of JSON Lines costs only itself.
 */
export async function* readRows(
  file: string,
  wanted: (list: string) => boolean,
  salvage = false,
): AsyncGenerator<Row | TornLine> {
  const name = file === "-" ? "The input" : file;
  const parse = rowParser(wanted);
  let [line, rows, bytesSinceRow] = [1, 0, 0];
  let blank = true;
  /** Unset until the first line shows how the file is laid out. */
  let byLine = salvage ? undefined : false;
  let unfinished = "";

  function* parsing(text: string | typeof none): Generator<Row> {
    if (salvage && text !== none && text.includes(NOT_UTF8)) {
      fail("invalid_json", `${name} is not UTF-8 text.`, { remedy: "Save it as UTF-8." });
    }

    try {
      for (const row of parse(text)) {
        rows += 1;
        bytesSinceRow = 0;
        yield row;
      }
    } catch (error) {
      const place = `line ${line}${rows > 0 ? `, after row ${rows}` : ""}`;
      const cause = text === none ? "is cut off or malformed" : "is not valid JSON";

      fail(
        "invalid_json",
        `${name} ${cause} at ${place} (${complaintOf(error)}). Nothing was imported.`,
      );
    }
  }

  function* taking(piece: string, endsLine: boolean): Generator<Row | TornLine> {
    if (byLine === false) return yield* parsing(piece);

    unfinished += piece;
    if (
      byLine === undefined &&
      unfinished.trim() !== "" &&
      (endsLine || unfinished.length > OPENING_LENGTH)
    ) {
      byLine = !DOCUMENT.test(unfinished) && !unfinished.startsWith(NOT_UTF8);
    }

    if (byLine === false) return yield* parsing(unfinished);
    if (!endsLine) return;

    yield* rowsOfLine(unfinished, line, wanted);
    [unfinished, bytesSinceRow] = ["", 0];
  }

  /** Synchronous, since an asynchronous generator would await each line. */
  function* rowsOfChunk(chunk: string): Generator<Row | TornLine> {
    // A line at a time, because the parser does not say where it stopped.
    for (const [piece] of chunk.matchAll(/[^\n]+\n?|\n/g)) {
      bytesSinceRow += Buffer.byteLength(piece);
      yield* taking(piece, piece.endsWith("\n"));
      if (piece.endsWith("\n")) line += 1;
    }
  }

  const options = { field: "file", json: true, maxBytes: Infinity, lossy: salvage };

  for await (const chunk of streamText(file, options)) {
    blank &&= chunk.trim() === "";

    yield* rowsOfChunk(chunk);

    if (bytesSinceRow > LIMITS.bodyBytes) {
      const limit = formatBytes(LIMITS.bodyBytes);

      fail("limit_exceeded", `${name} has over ${limit} in one row, at line ${line}.`, {
        remedy: "Check that it is a file of this kind, or take that row out.",
      });
    }
  }

  if (blank) fail("invalid_json", `${name} is empty.`);

  yield* taking("", true);
  if (!byLine) yield* parsing(none);
}
