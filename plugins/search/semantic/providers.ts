import * as z from "zod";
import { isObject, postToModel, retryAfterMs, runProcess } from "../../sdk/index.js";
import { modelError, type Settings } from "./settings.js";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

type Endpoint = Extract<Settings, { url: string }>;

const DEFAULT_RETRY_MS = 1000;
const TOO_LARGE = /context length|too (?:large|long|many)|max(?:imum)?[ _]|exceed|batch size/i;

const numbers = z.array(z.number());
const embeddings = z.object({ embeddings: z.array(numbers) }).transform((it) => it.embeddings);

/** Each gives the vectors in the order of the texts. */
const REPLIES = {
  ollama: embeddings,
  // Servers that are built on protobuf, such as Gemini's, leave out an index of 0.
  openai: z
    .object({ data: z.array(z.object({ index: z.int().default(0), embedding: numbers })) })
    .transform(({ data }) => data.sort((a, b) => a.index - b.index).map((row) => row.embedding)),
  command: z.union([z.array(numbers), embeddings]),
};

function refusal({ status, headers }: Response, body: string): Error {
  const cause = `answered HTTP ${status}`;

  if (status === 401 || status === 403) {
    return modelError(`${cause}: it refused the key`, {}, "Set it again with --key-env.");
  }

  if (status === 404) {
    const remedy = "Check the URL and the model's name. With Ollama, pull the model first.";

    return modelError(`${cause}: there is no such model or route`, {}, remedy);
  }

  if (status === 429 && body.includes("insufficient_quota")) {
    return modelError(`${cause}: the quota is used up`, {}, "Check the account's plan.");
  }

  if (status === 413 || (status !== 429 && status >= 400 && TOO_LARGE.test(body))) {
    return modelError(`${cause}: the input is too large`, { tooLarge: true });
  }

  if (status !== 408 && status !== 429 && status < 500) return modelError(cause);

  return modelError(cause, { retryAfterMs: retryAfterMs(headers) ?? DEFAULT_RETRY_MS });
}

function vectorsIn(kind: keyof typeof REPLIES, body: string, complaint: string): number[][] {
  try {
    return REPLIES[kind].parse(JSON.parse(body));
  } catch {
    throw modelError(complaint);
  }
}

export async function askEndpoint(
  { kind, url, key, model }: Endpoint,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  let response: Response;
  let body: string;

  try {
    response = await postToModel({ url, key }, { model, input }, signal);
    body = await response.text();
  } catch (error) {
    const code = isObject(error) && isObject(error.cause) ? error.cause.code : undefined;

    throw modelError(`cannot be reached${typeof code === "string" ? ` (${code})` : ""}`, {
      retryAfterMs:
        code === "ECONNRESET" || code === "UND_ERR_SOCKET" ? DEFAULT_RETRY_MS : undefined,
    });
  }

  if (!response.ok) throw refusal(response, body);

  return vectorsIn(kind, body, `did not answer in the format of the ${kind} API`);
}

/**
 * The texts go in on stdin, never into the command line. It runs in the folder where it was set,
 * so that a relative path in it cannot name a file of the repository that happens to be open.
 */
export async function askCommand(
  { command, cwd, model }: Extract<Settings, { kind: "command" }>,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { exitCode, problem, stdout } = await runProcess(command, {
    cwd,
    signal,
    input: `${JSON.stringify({ model, input })}\n`,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  });

  if (problem || exitCode !== 0) {
    throw modelError(problem ?? `exited with ${exitCode}`, {}, "Run the command by hand.");
  }

  return vectorsIn("command", stdout.toString(), 'did not print {"embeddings": [[…], …]}');
}
