import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { messageOf, RecallError } from "../../../sdk/index.js";
import { type LocalSettings, modelError } from "../settings.js";
import { FILE_NAMES, folderOf } from "./files.js";

/** Small models are trained on no more, and the time grows faster than the length. */
const MAX_TOKENS = 256;

// The parts of the two packages that we use. The runtime is optional, so it may not be installed.

interface Tensor {
  data: Float32Array;
  dims: number[];
}

interface Session {
  inputNames: string[];
  outputNames: string[];
  run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>>;
}

interface Runtime {
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => Tensor;
  InferenceSession: { create(path: string, options: object): Promise<Session> };
}

interface Tokenizers {
  Tokenizer: new (
    tokenizer: unknown,
    config: unknown,
  ) => { encode(text: string): { ids: number[] } };
}

/** Gives a vector for each of a text's tokens, or one for them all. */
type Model = (text: string) => Promise<Tensor>;

const load = createRequire(import.meta.url);
const firstLine = (error: unknown) => messageOf(error).split("\n")[0];

/** The model that this process last used. */
let loaded: { folder: string; model: Promise<Model> } | undefined;

export function loadRuntime(): Runtime {
  try {
    return load("onnxruntime-node");
  } catch (error) {
    throw modelError(
      `has no runtime (${firstLine(error)})`,
      {},
      "Reinstall Recall with its optional dependencies, or use `recall embedder set`.",
    );
  }
}

async function loadModel(folder: string): Promise<Model> {
  const { InferenceSession, Tensor } = loadRuntime();
  const { Tokenizer }: Tokenizers = load("@huggingface/tokenizers");
  const json = (name: string): unknown => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const tokenizer = new Tokenizer(json(FILE_NAMES.tokenizer), json(FILE_NAMES.tokenizerConfig));

  // Optimising the graph takes longer than it saves, and a pool of threads spins between texts.
  const session = await InferenceSession.create(join(folder, FILE_NAMES.weights), {
    graphOptimizationLevel: "disabled",
    intraOpNumThreads: 1,
    logSeverityLevel: 4,
  });
  const output = session.outputNames.find((name) => name === "sentence_embedding");

  return async (text) => {
    const { ids } = tokenizer.encode(text);
    // The last token marks the end, and stays.
    ids.splice(MAX_TOKENS - 1, Math.max(0, ids.length - MAX_TOKENS));

    const feeds = session.inputNames.map((name) => {
      const values = name === "input_ids" ? ids : ids.map(() => Number(name === "attention_mask"));

      return [name, new Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const results = await session.run(Object.fromEntries(feeds));
    const result = results[output ?? session.outputNames[0] ?? ""];
    if (!result) throw new Error("it has no output");

    return result;
  };
}

/** The sum of the tokens' vectors, or the first of them. A cosine ignores the length. */
function pooled({ data, dims }: Tensor, pooling: LocalSettings["pooling"]): number[] {
  const size = dims.at(-1) ?? 0;
  const end = pooling === "cls" ? size : data.length;
  const sum = new Array<number>(size).fill(0);

  for (let at = 0; at < end; at += 1) sum[at % size] = (sum[at % size] ?? 0) + (data[at] ?? 0);

  return sum;
}

/** One text at a time: a quantised model's vector depends on what else is in the batch. */
export async function runLocalModel(
  { digest, pooling }: LocalSettings,
  text: string,
): Promise<number[]> {
  const folder = folderOf(digest);

  try {
    if (loaded?.folder !== folder) loaded = { folder, model: loadModel(folder) };

    return pooled(await (await loaded.model)(text), pooling);
  } catch (error) {
    loaded = undefined;
    if (error instanceof RecallError) throw error;

    throw modelError(`did not run (${firstLine(error)})`, {}, "Run `recall embedder local` again.");
  }
}

let run = runLocalModel;

/** The runtime can crash a process that loads it in two threads, so the others ask the first. */
export function runLocalModelBy(runner: typeof runLocalModel): void {
  run = runner;
}

export async function askLocal(
  settings: LocalSettings,
  texts: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const rows: number[][] = [];

  for (const text of texts) {
    // The model blocks the thread, so a server gets a turn between texts.
    if (rows.length > 0) await setImmediate(undefined, { signal });

    rows.push(await run(settings, text));
  }

  return rows;
}
