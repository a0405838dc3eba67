import { pipeline } from "node:stream";
import { streamArray } from "stream-json/streamers/stream-array.js";
import type * as z from "zod";
import { fail, LIMITS, parse, RecallError, type ScratchChat, streamText } from "../../sdk/index.js";

export interface Question {
  text: string;
  askedAt: number;
  /** The ids of the chats that hold its answer. None, if the benchmark scores no search for it. */
  gold: Set<string>;
  /** The rows of the report that it counts towards, beside the total. */
  groups: string[];
}

/** One person's history, and what is asked of it. */
export interface History<Asked extends Question = Question> {
  chats: ScratchChat[];
  questions: Asked[];
}

/** The elements of a file's JSON array, one at a time: a benchmark can run to gigabytes. */
export async function* rowsOf<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): AsyncGenerator<z.output<Schema>> {
  const text = streamText(file, { field: "file", json: true, maxBytes: Infinity });
  const rows = streamArray.withParserAsStream({ maxDepth: LIMITS.jsonDepth });

  // A failure on the way destroys `rows`, and so reaches the loop.
  pipeline(text, rows, () => undefined);

  try {
    for await (const { key, value } of rows) yield parse(schema, value, "file", key);
  } catch (error) {
    if (error instanceof RecallError) throw error;

    fail("invalid_json", `${file} is not one whole JSON array in UTF-8.`, {
      field: "file",
      remedy: "Give the benchmark's file as it is published.",
    });
  }
}
