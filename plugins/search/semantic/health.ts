import { type Context, type HealthCheck, RecallError } from "../../sdk/index.js";
import { eachSource } from "./embedder.js";
import { intactFiles } from "./local/files.js";
import { embedQuery, loadVectorFunctions } from "./model.js";
import { loadSettings, modelOf } from "./settings.js";

type Finding = Omit<HealthCheck, "name">;

/** Only a local model is tried: `doctor` sends nothing anywhere. */
async function finding(context: Context): Promise<Finding> {
  const settings = loadSettings();

  if (!settings) {
    return {
      status: "ok",
      detail: "No embedding model is set, so notes are found by their words alone.",
      remedy: "Run `recall embedder local` to find them by meaning too.",
    };
  }

  if (settings.kind === "local") {
    if (!intactFiles(settings.digest)) {
      return {
        status: "warn",
        detail: `The files of ${settings.model} are missing or damaged.`,
        remedy: "Run `recall embedder local` again.",
      };
    }

    await embedQuery(settings, "test", context.signal());
  }

  const waiting: string[] = [];

  await eachSource(context, async (source) => {
    await loadVectorFunctions(source.loadExtension);

    const pending = source.pending(modelOf(settings));
    if (pending > 0) waiting.push(`embed ${pending} of the ${source.name}`);

    const behind = source.index?.behind(modelOf(settings));
    if (behind) waiting.push(`have the vectors of ${behind} ${source.name} indexed`);
  });

  if (waiting.length === 0) return { status: "ok", detail: `${settings.model} is up to date.` };

  return {
    status: "ok",
    detail: `${settings.model} has yet to ${waiting.join(" and ")}.`,
    remedy: "Run `recall embed`.",
  };
}

export async function checkModel(context: Context): Promise<HealthCheck[]> {
  try {
    return [{ name: "model", ...(await finding(context)) }];
  } catch (error) {
    if (!(error instanceof RecallError) || error.code !== "model_unavailable") throw error;

    return [{ name: "model", status: "warn", detail: error.message, remedy: error.remedy }];
  }
}
