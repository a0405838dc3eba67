import {
  type Block,
  inertJson,
  inertText,
  isObject,
  issueBlocks,
  oneLine,
  printable,
  type RecallError,
} from "../../schemas/index.js";

export const FORMATS = ["json", "text"] as const;

export type Format = (typeof FORMATS)[number];

type Stream = NodeJS.WriteStream;

const PIECE_LENGTH = 64 * 1024;

/** JSON leaves these as they are, and a terminal would act on them. */
const UNESCAPED_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

function toJson(value: unknown, indent = 2): string {
  const json = JSON.stringify(value ?? null, null, indent).replace(
    UNESCAPED_CONTROLS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

  return inertJson(json);
}

/** The same text in pieces, for a result that is one list. A batch's may be longer than memory. */
function* jsonPieces(value: unknown): Generator<string> {
  const [[key, rows] = [], another] = isObject(value) ? Object.entries(value) : [];
  if (another || !Array.isArray(rows) || rows.length === 0) return yield `${toJson(value)}\n`;

  let piece = `{\n  ${toJson(key)}: [`;

  for (const [at, row] of rows.entries()) {
    piece += `${at > 0 ? "," : ""}\n${toJson(row)}`.replaceAll("\n", "\n    ");
    if (piece.length < PIECE_LENGTH) continue;

    yield piece;
    piece = "";
  }

  yield `${piece}\n  ]\n}\n`;
}

/** Without a stream, the text is plain and no line is cut. */
export async function toText(blocks: Block[], stream?: Stream): Promise<string> {
  // Measuring the width of text is slow to load, and a packet has no need of it.
  if (blocks.every((block) => "text" in block)) {
    return inertText(blocks.map((block) => printable(block.text)).join("\n"));
  }

  const { render } = await import("./render.js");
  const terminal = stream?.isTTY ? stream : undefined;

  return inertText(
    render(blocks, {
      colour: terminal?.hasColors() ?? false,
      columns: terminal?.columns || undefined,
    }),
  );
}

/** Results go to stdout and all else to stderr: as text on a terminal, and otherwise as JSON. */
export class Output {
  format: Format | undefined;

  async result(
    value: unknown,
    view?: () => Block[] | Promise<Block[]>,
    prefersText = false,
  ): Promise<void> {
    const { stdout } = process;
    const format = this.format ?? (stdout.isTTY || prefersText ? "text" : "json");
    const pieces =
      format === "text" && view ? [`${await toText(await view(), stdout)}\n`] : jsonPieces(value);

    // A write's callback comes also when the reader has gone, which `drain` does not.
    for (const piece of pieces) await new Promise((written) => stdout.write(piece, written));
  }

  /** A result whose `text` is data, such as a secret. A pipe or a file gets that as it is. */
  async data(value: unknown, text: string): Promise<void> {
    const { stdout } = process;
    if (this.format === "json") return this.result(value);

    const shown = stdout.isTTY ? await toText([{ text }]) : text;
    if (shown !== text) this.notice("The value is altered for a terminal. A pipe gets it exactly.");

    stdout.write(`${shown}\n`);
  }

  notice(message: string): void {
    process.stderr.write(`recall: ${inertText(oneLine(message))}\n`);
  }

  log(record: object): void {
    process.stderr.write(`${toJson(record, 0)}\n`);
  }

  async error(error: RecallError): Promise<void> {
    const { stderr } = process;
    const format = this.format ?? (stderr.isTTY ? "text" : "json");
    const text =
      format === "text"
        ? await toText(issueBlocks("error", error.issues), stderr)
        : toJson({ error });

    stderr.write(`${text}\n`);
  }
}
