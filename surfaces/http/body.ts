import type { IncomingMessage } from "node:http";
import { readText } from "../../plugins/sdk/index.js";
import { checkDepth, fail, formatBytes, LIMITS } from "../../schemas/index.js";
import { parsedJson } from "../library/parsed-json.js";

/** An operation's input wraps a document in an object, and a batch wraps it in a list. */
const WRAPPERS = 2;

/** The request's text, whatever its content type says. `grownTo` may refuse it for its size. */
export async function readBody(
  incoming: IncomingMessage,
  grownTo: (bytes: number) => void,
): Promise<string> {
  const maxBytes = LIMITS.bodyBytes;

  if (Number(incoming.headers["content-length"]) > maxBytes) {
    fail("limit_exceeded", `The body is over the limit of ${formatBytes(maxBytes)}.`);
  }

  async function* chunks(): AsyncGenerator<Buffer> {
    let bytes = 0;

    // Ending the stream early would end the connection before the refusal is sent.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      grownTo(bytes);
      yield chunk;
    }
  }

  return readText(chunks(), { name: "The body", maxBytes, json: true });
}

/** No body is an empty input. */
export function parseBody(text: string): unknown {
  const value = parsedJson(text || "{}");

  if (value === undefined) {
    fail("invalid_json", "The body is not JSON in UTF-8.", { remedy: "Send one JSON object." });
  }

  checkDepth(value, 1 - WRAPPERS);

  return value;
}
