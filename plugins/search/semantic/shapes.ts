import * as z from "zod";
import { closedObject, labelSchema } from "../../sdk/index.js";

/** OpenAI takes no more texts in one request. */
const MAX_BATCH = 2048;

export function embedderInput() {
  return closedObject({
    model: labelSchema(200).describe("The model's name, such as nomic-embed-text"),
    ollama: z.string().optional().describe("An Ollama server, such as http://localhost:11434"),
    openai: z.string().optional().describe("The base URL of an OpenAI-compatible API"),
    command: z.string().trim().min(1).optional().describe("A command that embeds JSON on stdin"),
    keyEnv: z.string().optional().describe("The environment variable that holds the API key now"),
    batchSize: z.int().min(1).max(MAX_BATCH).default(64).describe("Texts in one request"),
    minSimilarity: z.number().min(0).max(1).default(0.3).describe("The least that is a match"),
    queryPrefix: z.string().max(500).optional().describe("Put before each query"),
    documentPrefix: z.string().max(500).optional().describe("Put before each stored text"),
  });
}

export function embedderStatus() {
  return z.object({
    model: z.string().nullable(),
    origin: z.string().optional(),
    sources: z.array(z.object({ source: z.string(), pending: z.int() })),
  });
}

export type EmbedderRequest = z.output<ReturnType<typeof embedderInput>>;
export type EmbedderStatus = z.output<ReturnType<typeof embedderStatus>>;
