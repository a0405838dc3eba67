import { setFlagsFromString } from "node:v8";
import { getManyValues, none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/assembler.js";
import { jsonParser, type TokenSource } from "stream-json/parser.js";
import { config } from "zod";
import { fail, LIMITS, RecallError } from "../../schemas/index.js";

interface Tokenizer {
  /** `none` ends the input. The parser's own types leave that out. */
  next(text: string | typeof none): ReturnType<TokenSource>;
}

/** Sets the process up for many rows. */
export function bulk(): void {
  // V8 would let garbage pile up to several times the size of the batch.
  setFlagsFromString("--heap-growing-percent=5");
  setFlagsFromString("--semi-space-growth-factor=1");
  config({ jitless: false });
}

/** One JSON value from its text in pieces. */
export async function streamedValue(pieces: AsyncIterable<string>, name: string): Promise<unknown> {
  const tokenize: Tokenizer["next"] = jsonParser({
    streamValues: false,
    maxDepth: 2 * LIMITS.jsonDepth,
  });
  const assembler = new Assembler();
  let line = 1;

  function take(piece: string | typeof none): void {
    const tokens = tokenize(piece);

    for (const token of tokens === none ? [] : getManyValues(tokens)) assembler.consume(token);
  }

  try {
    for await (const piece of pieces) {
      for (const part of piece.split(/(?<=\n)/)) {
        take(part);
        if (part.endsWith("\n")) line += 1;
      }
    }

    take(none);
  } catch (error) {
    if (error instanceof RecallError) throw error;

    fail("invalid_json", `${name} is not valid JSON: it breaks at line ${line}.`);
  }

  return assembler.current;
}
