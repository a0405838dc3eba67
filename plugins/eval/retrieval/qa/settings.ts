import { resolve } from "node:path";
import * as z from "zod";
import { apiKeyIn, apiUrl, fail, labelSchema, safeUrl } from "../../../sdk/index.js";
import { DEPTH } from "../metrics.js";

const DEFAULT_CHATS = 5;
const DEFAULT_REPLIES = "longmemeval-replies.jsonl";

export interface ChatModel {
  model: string;
  /** The whole route. Its query may hold a key, so it is never shown or saved. */
  url: string;
  key: string | undefined;
}

export interface QaSettings {
  reader: ChatModel;
  judge: ChatModel | undefined;
  chats: number;
  replies: string;
}

export function qaInput() {
  const text = z.string().trim().min(1).optional();

  return {
    qa: labelSchema(200).optional().describe("A model that answers from the chats that were found"),
    judge: labelSchema(200).optional().describe("A model that marks those answers"),
    openai: text.describe("The base URL of an OpenAI-compatible API that serves them"),
    keyEnv: text.describe("The environment variable that holds its key"),
    judgeOpenai: text.describe("Another API, for the judge"),
    judgeKeyEnv: text.describe("The environment variable that holds that one's key"),
    chats: z
      .int()
      .min(1)
      .max(DEPTH)
      .optional()
      .describe(`Chats to read for each answer. Default: ${DEFAULT_CHATS}`),
    replies: text.describe(`The file that keeps the replies. Default: ${DEFAULT_REPLIES}`),
  };
}

type QaRequest = z.output<z.ZodObject<ReturnType<typeof qaInput>>>;

/** Each flag, and the one without which it would do nothing. */
const NEEDS = [
  ["judge", "qa"],
  ["openai", "qa"],
  ["chats", "qa"],
  ["replies", "qa"],
  ["keyEnv", "openai"],
  ["judgeOpenai", "judge"],
  ["judgeKeyEnv", "judgeOpenai"],
] as const;

function flagOf(field: string): string {
  return `--${field.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}

/** People give the server, the API's base, or the whole route. */
function endpointAt(address: string, key: string | undefined, field: string) {
  const url = apiUrl(address, field);

  if (key && !safeUrl(url.origin)) {
    fail("invalid_input", `${flagOf(field)} would send the key unencrypted.`, {
      field,
      remedy: "Use https, or a server on this machine.",
    });
  }

  const path = url.pathname.replace(/\/+$/, "") || "/v1";
  url.pathname = `${path.replace(/\/chat\/completions$/, "")}/chat/completions`;

  return { url: url.href, key };
}

/** Undefined if only the search is to be scored. */
export function qaSettings(request: QaRequest): QaSettings | undefined {
  for (const [field, needed] of NEEDS) {
    if (request[field] !== undefined && request[needed] === undefined) {
      fail("usage", `${flagOf(field)} needs ${flagOf(needed)}.`, { field });
    }
  }

  const { qa, judge, openai, keyEnv, judgeOpenai, judgeKeyEnv } = request;
  if (qa === undefined) return undefined;
  if (openai === undefined) fail("usage", "--qa needs --openai.", { field: "qa" });

  const endpoint = endpointAt(openai, apiKeyIn(keyEnv, "keyEnv"), "openai");
  // A key goes only to the API that it was named for.
  const judging = judgeOpenai
    ? endpointAt(judgeOpenai, apiKeyIn(judgeKeyEnv, "judgeKeyEnv"), "judgeOpenai")
    : endpoint;

  return {
    reader: { model: qa, ...endpoint },
    judge: judge === undefined ? undefined : { model: judge, ...judging },
    chats: request.chats ?? DEFAULT_CHATS,
    replies: resolve(request.replies ?? DEFAULT_REPLIES),
  };
}
