import { existsSync } from "node:fs";
import type { JSONVisitor } from "jsonc-parser";
import { streamText } from "../../plugins/sdk/index.js";
import { fail } from "../../schemas/index.js";
import { parsedJson } from "../library/parsed-json.js";

const JSON_LINES = /\.(?:jsonl|ndjson)$/i;
/** A longer document is parsed as it is read, so that its text and its rows are not both in memory. */
const WHOLE_LENGTH = 8 * 1024 * 1024;
const LINE_END = /\r\n?|\n/;

/** V8's own message quotes the input, which may hold a credential, and often gives no position. */
async function syntaxError(text: string, name: string, linesBefore = 0): Promise<never> {
  const { printParseErrorCode, visit } = await import("jsonc-parser");
  let cause = "it cannot be parsed";
  let notFinite = false;

  const onError: JSONVisitor["onError"] = (code, offset, _length, line, column) => {
    const words = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
    // Python writes these by default.
    const [number] = /^(?:NaN|-?Infinity)\b/.exec(text.slice(offset)) ?? [];

    notFinite = number !== undefined;
    cause = `${number ?? words.toLowerCase()} at line ${linesBefore + line + 1}, column ${column + 1}`;

    throw new SyntaxError(cause);
  };

  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Thrown above to stop at the first error, or by nesting too deep to walk.
  }

  return fail(notFinite ? "not_finite" : "invalid_json", `${name} is not valid JSON: ${cause}.`);
}

async function rowsIn(pieces: AsyncIterable<string> | string[], name: string): Promise<unknown[]> {
  const rows: unknown[] = [];
  let [number, unfinished] = [0, ""];

  async function take(line: string): Promise<void> {
    const row = parsedJson(line.trim());

    if (row !== undefined) rows.push(row);
    else if (line.trim() !== "") await syntaxError(line, name, number);

    number += 1;
  }

  for await (const piece of pieces) {
    // A line's end may be split between two pieces.
    const fresh = unfinished.endsWith("\r") ? piece.replace(/^(?!\n)/, "\n") : piece;
    const [first = "", ...others] = fresh.split(/\r\n|\r(?!$)|\n/);
    unfinished += first;

    for (const next of others) {
      await take(unfinished);
      unfinished = next;
    }
  }

  await take(unfinished);

  return rows;
}

/** One JSON value, or JSON Lines as an array. `-` is stdin. */
export async function readDocument(path: string): Promise<unknown> {
  if (/^\s*[[{]/.test(path) && !existsSync(path)) {
    fail("usage", "--json takes a file name, not the JSON itself.", {
      remedy: "Pipe the JSON to `--json -`.",
    });
  }

  const name = path === "-" ? "The input" : path;
  const pieces = streamText(path, { field: "json", json: true });
  let text = "";

  for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
    text += next.value;
    if (text.length > WHOLE_LENGTH) break;
  }

  const isWhole = text.length <= WHOLE_LENGTH;
  if (isWhole && text.trim() === "") fail("invalid_json", `${name} is empty.`);

  const whole = isWhole ? parsedJson(text) : undefined;
  if (whole !== undefined) return JSON_LINES.test(path) && !Array.isArray(whole) ? [whole] : whole;

  async function* all(): AsyncGenerator<string> {
    yield text;
    yield* pieces;
  }

  const [firstLine = ""] = text.trimStart().split(LINE_END, 1);
  const isLines = parsedJson(firstLine.trim()) !== undefined;
  if (isWhole) return isLines ? rowsIn([text], name) : syntaxError(text, name);

  const { bulk, streamedValue } = await import("./large-document.js");
  bulk();

  if (!isLines) return streamedValue(all(), name);

  const rows = await rowsIn(all(), name);

  return rows.length === 1 && Array.isArray(rows[0]) ? rows[0] : rows;
}
