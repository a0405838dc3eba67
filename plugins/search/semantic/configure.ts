import { existsSync, rmSync } from "node:fs";
import * as z from "zod";
import {
  apiKeyIn,
  apiUrl,
  type Block,
  type Context,
  closedObject,
  defineOperation,
  fail,
  labelSchema,
  toned,
  writePrivateFile,
} from "../../sdk/index.js";
import { eachSource } from "./embedder.js";
import { intactFiles, removeModels } from "./local/files.js";
import { embedQuery, loadVectorFunctions } from "./model.js";
import {
  DEFAULT_MODEL,
  loadSettings,
  modelOf,
  type Settings,
  settingsFile,
  usableSettings,
} from "./settings.js";

/** A local model may first have to be loaded. */
const FIRST_ANSWER_MS = 120_000;

/** OpenAI takes no more texts in one request. */
const MAX_BATCH = 2048;

const PATHS = { ollama: "/api/embed", openai: "/embeddings" };

const LOCAL_BATCH = 64;

function matchingInput(least: number) {
  return {
    minSimilarity: z.number().min(0).max(1).default(least).describe("The least that is a match"),
    queryPrefix: z.string().max(500).optional().describe("Put before each query"),
    documentPrefix: z.string().max(500).optional().describe("Put before each stored text"),
  };
}

function embedderInput() {
  return closedObject({
    model: labelSchema(200).describe("The model's name, such as nomic-embed-text"),
    ollama: z.string().optional().describe("An Ollama server, such as http://localhost:11434"),
    openai: z.string().optional().describe("The base URL of an OpenAI-compatible API"),
    command: z.string().trim().min(1).optional().describe("A command that embeds JSON on stdin"),
    keyEnv: z.string().optional().describe("The environment variable that holds the API key now"),
    batchSize: z.int().min(1).max(MAX_BATCH).default(64).describe("Texts in one request"),
    ...matchingInput(0.3),
  });
}

function embedderStatus() {
  return z.object({
    model: z.string().nullable(),
    origin: z.string().optional(),
    sources: z.array(z.object({ source: z.string(), pending: z.int() })),
  });
}

type EmbedderRequest = z.output<ReturnType<typeof embedderInput>>;

type EmbedderStatus = z.output<ReturnType<typeof embedderStatus>>;

/** People give the server, the API's base, or the whole route. */
function routeOf(kind: keyof typeof PATHS, address: URL): string {
  const url = new URL(address);
  const path = url.pathname.replace(/\/+$/, "");
  const base =
    kind === "ollama"
      ? path.replace(/\/(?:api(?:\/embed(?:dings)?)?|v1)$/, "")
      : path.replace(/\/embeddings$/, "").replace(/^$/, path === "" ? "/v1" : "");

  url.pathname = base + PATHS[kind];

  return url.href;
}

function settingsFrom(request: EmbedderRequest): Settings {
  const { ollama, openai, command, keyEnv, ...common } = request;

  if ([ollama, openai, command].filter((given) => given !== undefined).length !== 1) {
    fail("usage", "Give one of --ollama, --openai and --command.");
  }

  if (command !== undefined) return { ...common, kind: "command", command, cwd: process.cwd() };

  const kind = ollama === undefined ? "openai" : "ollama";
  const url = apiUrl(ollama ?? openai ?? "", kind);

  return { ...common, kind, url: routeOf(kind, url), key: apiKeyIn(keyEnv, "keyEnv") };
}

async function showEmbedder(context: Context): Promise<EmbedderStatus> {
  const settings = loadSettings();
  if (!settings) return { model: null, sources: [] };

  const model = modelOf(settings);
  const sources: EmbedderStatus["sources"] = [];

  await eachSource(context, async (source) => {
    sources.push({ source: source.name, pending: source.pending(model) });
  });

  // A path, a query or a command line may hold a key.
  return { model, origin: "url" in settings ? new URL(settings.url).origin : undefined, sources };
}

function statusBlocks({ model, origin, sources }: EmbedderStatus): Block[] {
  if (model === null) return [{ line: ["No embedding model is set."] }];

  const waiting = sources.filter(({ pending }) => pending > 0);

  return [
    { line: ["The model is", toned("strong", model), origin && `at ${origin}`] },
    ...waiting.map(({ source, pending }) => ({
      line: [`\`recall embed\` would send it ${pending} of the ${source}.`],
    })),
  ];
}

/** The model is a setting of this machine's user. */
const SETTING = {
  permission: "admin",
  local: true,
  output: embedderStatus,
  view: statusBlocks,
} as const;

export const set = defineOperation({
  name: "embedder.set",
  summary: "Name the embedding model that this user's searches use",
  description: "It is tried once, and then kept in a private file in the home folder.",
  access: "write",
  storeAccess: () => "read",
  ...SETTING,
  input: embedderInput,
  /** Nothing is saved unless the model answers. */
  async run(request, context) {
    const settings = settingsFrom(request);

    await eachSource(context, (source) => loadVectorFunctions(source.loadExtension));
    await embedQuery(settings, "test", context.signal(), FIRST_ANSWER_MS);
    writePrivateFile(settingsFile(), settings);
    removeModels();

    return showEmbedder(context);
  },
  cli: {
    arguments: ["model"],
    examples: [
      "embedder set nomic-embed-text --ollama http://localhost:11434",
      "embedder set text-embedding-3-small --openai https://api.openai.com/v1 --key-env OPENAI_API_KEY",
      'embedder set my-model --command "python3 embed.py"',
    ],
  },
});

export const local = defineOperation({
  name: "embedder.local",
  summary: "Set up an embedding model that runs on this machine",
  description:
    "It downloads an ONNX model from Hugging Face, or copies one from a folder, into the home " +
    "folder. No text leaves the process.",
  access: "write",
  storeAccess: () => "none",
  ...SETTING,
  input: () =>
    closedObject({
      model: labelSchema(200).optional().describe(`Its name. Default: ${DEFAULT_MODEL.model}`),
      revision: labelSchema(200).optional().describe("A commit, tag or branch of the model"),
      dir: z.string().min(1).optional().describe("Take the model from this folder"),
      pooling: z.enum(["mean", "cls"]).default("mean").describe("As the model's card says"),
      ...matchingInput(0.15),
      keep: z.boolean().default(false).describe("Change nothing if a model is already set"),
    }),
  async run({ keep, ...request }, context) {
    const old = keep ? usableSettings() : undefined;
    const isDamaged = old?.kind === "local" && !intactFiles(old.digest);

    if (isDamaged && old.digest !== DEFAULT_MODEL.digest) {
      fail("model_unavailable", `The files of ${old.model} are missing or damaged.`, {
        remedy: "Set it up again with `recall embedder local`.",
      });
    }

    if (!keep || isDamaged || !existsSync(settingsFile())) {
      const { setUpLocal } = await import("./local/set-up.js");
      const settings = await setUpLocal({ ...request, batchSize: LOCAL_BATCH }, context);

      writePrivateFile(settingsFile(), settings);
      removeModels(settings.digest);
    }

    return showEmbedder(context);
  },
  cli: {
    arguments: ["model"],
    examples: ["embedder local", "embedder local --dir models/all-MiniLM-L6-v2"],
  },
});

export const show = defineOperation({
  name: "embedder.show",
  summary: "Show the embedding model, and how much it has yet to embed",
  access: "read",
  ...SETTING,
  input: () => closedObject({}),
  run: (_, context) => showEmbedder(context),
  cli: { examples: ["embedder show"] },
});

export const remove = defineOperation({
  name: "embedder.remove",
  summary: "Forget the embedding model, with its key or its files",
  access: "write",
  storeAccess: () => "none",
  ...SETTING,
  input: () => closedObject({}),
  run() {
    rmSync(settingsFile(), { force: true });
    removeModels();

    return { model: null, sources: [] };
  },
  cli: { examples: ["embedder remove"] },
});
