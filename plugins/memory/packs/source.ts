import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { fail, formatBytes, isObject, LIMITS, parse, RecallError } from "../../sdk/index.js";
import { type Pack, packSchema } from "./shapes.js";

// A model can name any source, so no error here quotes the source's content or a server's words.

const MAX_BYTES = LIMITS.writeBytes;
const TIMEOUT_MS = 20_000;

const SOURCE = { field: "source" };

function unreadable(cause: string): never {
  return fail("file_unreadable", `The pack cannot be read: ${cause}.`, {
    ...SOURCE,
    remedy: "Check the path or the URL.",
  });
}

function unsupported(cause: string): never {
  return fail("invalid_input", `source: ${cause}`, {
    ...SOURCE,
    remedy: "Give the path of a .json file, or an http(s) URL.",
  });
}

async function download(source: string): Promise<AsyncIterable<Uint8Array>> {
  const url = URL.canParse(source) ? new URL(source) : unsupported("is not a valid URL");
  if (!/^https?:$/.test(url.protocol)) unsupported("is not an http(s) URL");
  if (url.username || url.password) unsupported("must not hold a user name or a password");

  const { ok, status, body } = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (ok && body) return body;

  await body?.cancel();

  return unreadable(`the server answered ${status}`);
}

async function open(path: string): Promise<AsyncIterable<Uint8Array>> {
  if (!/\.json$/i.test(path)) unsupported("is not a .json file");
  // Reading a pipe or a device might never end.
  if (!(await stat(path)).isFile()) unsupported("is not a regular file");

  return createReadStream(path);
}

function causeOf(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError") {
    return `it took over the limit of ${TIMEOUT_MS / 1000} s`;
  }

  const inner = error instanceof Error ? (error.cause ?? error) : error;
  const code =
    isObject(inner) && typeof inner.code === "string" ? inner.code : "the request failed";

  return code === "ENOENT" ? "there is no such file" : code;
}

async function readBytes(source: string): Promise<Buffer> {
  const isUrl = /^[a-z][a-z\d+.-]+:\/\//i.test(source);
  const chunks: Uint8Array[] = [];
  let bytes = 0;

  try {
    for await (const chunk of await (isUrl ? download(source) : open(source))) {
      bytes += chunk.length;
      chunks.push(chunk);

      if (bytes > MAX_BYTES) {
        fail("limit_exceeded", `The pack is over the limit of ${formatBytes(MAX_BYTES)}.`, SOURCE);
      }
    }
  } catch (error) {
    throw error instanceof RecallError ? error : unreadable(causeOf(error));
  }

  return Buffer.concat(chunks);
}

function decode(bytes: Buffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return fail("invalid_json", "The pack is not UTF-8 text.", { remedy: "Save it as UTF-8." });
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = / JSON at position (\d+)/.exec(String(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";

    return fail("invalid_json", `The pack is not valid JSON${where}.`, {
      ...SOURCE,
      remedy:
        "A pack is one JSON object, with no comments or trailing commas. A URL must give the raw file.",
    });
  }
}

/** Reads and checks a pack from a local `.json` file or an http(s) URL. */
export async function readPack(source: string): Promise<Pack> {
  return parse(packSchema(), parseJson(decode(await readBytes(source))), "pack");
}
