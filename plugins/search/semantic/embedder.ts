import * as z from "zod";
import {
  type Context,
  closedObject,
  defineOperation,
  type Embedder,
  fail,
  loadRedactor,
  progressNotices,
  RecallError,
  toned,
  VECTOR_SOURCES,
  type VectorSource,
} from "../../sdk/index.js";
import { embedQuery, embedTexts, loadVectorFunctions, TEXT_LENGTH } from "./model.js";
import {
  loadSettings,
  modelOf,
  requireSettings,
  type Settings,
  usableSettings,
} from "./settings.js";

/** How far back a read looks for texts without vectors, and how much of them it embeds. */
const CATCH_UP = { texts: 500, characters: 40_000 };

/** A local model costs nothing and tells nobody, so a read gives the newest texts their vectors. */
async function catchUp(source: VectorSource, settings: Settings, context: Context): Promise<void> {
  const model = modelOf(settings);
  const rows: { key: number; text: string }[] = [];
  let room = CATCH_UP.characters;

  for (const row of source.recent(model, CATCH_UP.texts)) {
    room -= Math.min(row.text.length, TEXT_LENGTH);
    if (room < 0) break;

    rows.push(row);
  }

  // Where nothing can be saved, each read would do the same work again.
  const saved =
    rows.length === 0 ||
    ((await source.trySave(model, [])) &&
      (await source.trySave(model, await withVectors(rows, settings, context.signal()))));

  if (!saved || room < 0 || source.lacksOldest(model)) {
    context.notice(
      `Some ${source.name} are found only by their words until \`recall embed\` runs.`,
    );
  }
}

async function withVectors(
  rows: { key: number; text: string }[],
  settings: Settings,
  signal: AbortSignal,
) {
  const texts = rows.map(({ text }) => text);
  const vectors = await embedTexts(settings, texts, signal);

  return vectors.map((vector, at) => ({ key: rows[at]?.key ?? 0, vector }));
}

/** Undefined if no model is set, or it has nothing to embed. It throws if it cannot serve. */
async function requireQueryVector(
  text: string,
  source: VectorSource,
  context: Context,
  timeoutMs?: number,
) {
  const settings = loadSettings();
  if (!settings) return undefined;

  if (settings.kind === "command" && context.caller.remote) {
    fail("model_unavailable", "The model is a command, and a server runs none for its callers.", {
      remedy: "Set an endpoint on the server with `recall embedder set`.",
    });
  }

  if (settings.kind === "local") await catchUp(source, settings, context);

  const model = modelOf(settings);
  const stored = source.vectorBytes(model);

  if (stored === 0) {
    if (source.pending(model) === 0) return undefined;

    fail("model_unavailable", `The ${source.name} have no vectors from ${model}.`, {
      remedy: "Run `recall embed`.",
    });
  }

  await loadVectorFunctions(source.loadExtension);

  // Stored texts hold no credential, but a query may be anything that was pasted.
  const query = (await loadRedactor())(text).text;
  const vector = await embedQuery(settings, query, context.signal(), timeoutMs);

  if (stored !== vector.length) {
    fail("model_unavailable", `${model} now gives vectors of another size than those stored.`, {
      remedy: "Run `recall embed --rebuild`.",
    });
  }

  return { model, vector, minSimilarity: settings.minSimilarity };
}

/** The same, but a model's failure is a notice, and gives `null`. */
export async function tryQueryVector(
  text: string,
  source: VectorSource,
  context: Context,
  timeoutMs?: number,
) {
  try {
    return await requireQueryVector(text, source, context, timeoutMs);
  } catch (error) {
    if (!(error instanceof RecallError) || error.code !== "model_unavailable") throw error;

    context.notice(`Searched by keywords only. ${error.message} ${error.remedy}`);

    return null;
  }
}

/** Each batch commits by itself, and no lock is held while the model works. */
async function backfill(
  source: VectorSource,
  settings: Settings,
  signal: AbortSignal,
  onProgress?: (embedded: number) => void,
): Promise<number> {
  const model = modelOf(settings);
  let [afterKey, embedded] = [0, 0];

  for (;;) {
    const rows = source.next(model, afterKey, settings.batchSize);
    if (rows.length === 0) return embedded;

    await source.save(model, await withVectors(rows, settings, signal));

    afterKey = rows.at(-1)?.key ?? afterKey;
    embedded += rows.length;
    onProgress?.(embedded);
  }
}

export async function eachSource(
  context: Context,
  use: (source: VectorSource) => Promise<void>,
): Promise<void> {
  for (const lend of await context.extensions(VECTOR_SOURCES)) await lend(use);
}

/** An outside model is sent unasked only what the operator has already had it embed. */
export async function keepEmbedded(context: Context, signal: AbortSignal): Promise<void> {
  const settings = loadSettings();
  if (!settings) return;

  await eachSource(context, async (source) => {
    if (settings.kind !== "local" && source.vectorBytes(modelOf(settings)) === 0) return;

    const embedded = await backfill(source, settings, signal);
    if (embedded > 0) context.log("info", "embedded", { source: source.name, embedded });

    await source.index?.update(modelOf(settings), signal);
  });
}

export function embedderFor(context: Context): Embedder {
  return {
    async queryVector(text, source, { strict = false, timeoutMs } = {}) {
      if (text.trim() === "") return undefined;
      if (source.vectorBytes() === 0 && usableSettings()?.kind !== "local") return undefined;

      const vectorOf = strict ? requireQueryVector : tryQueryVector;

      return (await vectorOf(text, source, context, timeoutMs)) ?? undefined;
    },

    async embedAll(source) {
      const settings = requireSettings();
      await backfill(source, settings, context.signal());

      return { model: modelOf(settings) };
    },
  };
}

export const embed = defineOperation({
  name: "embed",
  summary: "Give vectors to the cells and chat messages that lack them",
  description:
    "It sends their text to the model that `recall embedder` sets, and goes on from where " +
    "it last stopped. A worker then keeps the vectors current. A cell whose " +
    "`allow_background_use` is false is never sent.",
  access: "write",
  // It adds to a store that is there, and has no reason to create one.
  storeAccess: () => "read",
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      only: z.enum(["cells", "messages"]).optional().describe("Embed only these"),
      rebuild: z.boolean().default(false).describe("Embed again what already has a vector"),
    }),
  output: () =>
    z.object({
      model: z.string(),
      sources: z.array(z.object({ source: z.string(), embedded: z.int() })),
    }),
  async run(request, context) {
    const settings = requireSettings();
    const model = modelOf(settings);
    const sources: { source: string; embedded: number }[] = [];

    if (context.server && request.only !== "messages") {
      context.notice("The cells are on a server. Run `recall embed` on its machine for those.");
    }

    await eachSource(context, async (source) => {
      if (request.only !== undefined && request.only !== source.name) return;

      if (request.rebuild) {
        // The old vectors go only once the model is known to answer.
        await embedTexts(settings, ["test"], context.signal());
        await source.drop();
      }

      const tell = progressNotices(context.notice);
      const pending = source.pending(model);
      const embedded = await backfill(source, settings, context.signal(), (done) =>
        tell(`Embedded ${done} of ${Math.max(done, pending)} ${source.name}.`),
      );

      await source.drop(model);
      await source.index?.update(model, context.signal(), tell);
      sources.push({ source: source.name, embedded });
    });

    return { model, sources };
  },
  cli: { examples: ["embed", "embed --only cells"] },
  view: ({ model, sources }) => [
    { line: [toned("good", "Embedded"), "with", model] },
    { fields: sources.map(({ source, embedded }) => [source, embedded]) },
  ],
});
