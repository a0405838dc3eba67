import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { fail, isObject, LIMITS, parse, RecallError, readText } from "../../sdk/index.js";
import { type Pack, packSchema } from "./shapes.js";

// A model can name any source, so no error here quotes the source's content or a server's words.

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

async function* bytesOf(source: string): AsyncGenerator<Uint8Array> {
  try {
    yield* await (/^[a-z][a-z\d+.-]+:\/\//i.test(source) ? download(source) : open(source));
  } catch (error) {
    throw error instanceof RecallError ? error : unreadable(causeOf(error));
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
  const options = { ...SOURCE, name: "The pack", json: true, maxBytes: LIMITS.writeBytes };

  return parse(packSchema(), parseJson(await readText(bytesOf(source), options)), "pack");
}
