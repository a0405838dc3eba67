// The process that hosts isolates. It has no store handle and no environment.
import { readFileSync } from "node:fs";
import type { SandboxResult } from "../../plugins/sdk/index.js";
import { formatBytes, LIMITS } from "../../schemas/limits.js";
import { type Context, type Engine, type Isolate, loadEngine, type Reference } from "./engine.js";
import {
  type ChildMessage,
  type JobMessage,
  memoryLimitError,
  timeLimitError,
} from "./protocol.js";

const USAGE_INTERVAL_MS = 10;
const RUNS_PER_ISOLATE = 1000;
const MAX_KEPT_ISOLATES = 16;

/** All that a sandboxed module can import. */
const PLUGIN_ENTRY = "recall-graph/plugin";
const PLUGIN_ENTRY_SOURCE =
  "export const definePlugin = (plugin) => plugin, defineSandboxedPlugin = definePlugin;";

interface Guest {
  isolate: Isolate;
  context: Context;
  entry: Reference;
  runs: number;
}

const guestScript = readFileSync(new URL("./sandbox-guest.js", import.meta.url), "utf8");

/** Our own operations share an isolate, and so do one plugin's hooks. All else gets a new one. */
const kept = new Map<string, Guest>();

function send(message: ChildMessage): void {
  process.send?.(message);
}

function newGuest(engine: Engine): Guest {
  const isolate = new engine.Isolate({ memoryLimit: LIMITS.runMemoryMb });
  const script = `(() => { ${guestScript}; return guest.run; })()`;

  const context = isolate.createContextSync();

  return { isolate, context, entry: context.evalSync(script, { reference: true }), runs: 0 };
}

/** Leaves the module's default export where the guest script finds it. */
async function loadModule(
  { isolate, context }: Guest,
  source: string,
  timeout: number,
): Promise<void> {
  const plugin = isolate.compileModuleSync(source);
  const loader = isolate.compileModuleSync(
    'import plugin from "loader:plugin"; globalThis.plugin = plugin;',
  );

  loader.instantiateSync(context, (specifier) => {
    if (specifier === "loader:plugin") return plugin;
    if (specifier === PLUGIN_ENTRY) return isolate.compileModuleSync(PLUGIN_ENTRY_SOURCE);

    throw new Error(`A sandboxed plugin is one file, and cannot import ${specifier}.`);
  });

  await loader.evaluate({ timeout });
}

function callOf({ code }: JobMessage): { key?: string; args: string[] } {
  if ("builtIn" in code) return { key: "built-in", args: ["builtIn", code.builtIn] };
  if ("source" in code) return { args: ["source", code.source] };

  return {
    key: code.reuseKey && `module ${code.reuseKey}`,
    args: ["module", JSON.stringify(code.path)],
  };
}

function readAnswer(answer: unknown): SandboxResult {
  if (typeof answer !== "string") return { error: "It returned something that is not JSON." };

  const text = answer.slice(1);

  if (Buffer.byteLength(text) > LIMITS.runOutputBytes) {
    return { error: `Its output is over the limit of ${formatBytes(LIMITS.runOutputBytes)}.` };
  }

  return answer.startsWith("+") ? { json: text } : { error: text };
}

async function runJob(engine: Engine, job: JobMessage): Promise<SandboxResult> {
  const { key = "", args: code } = callOf(job);
  const guest = kept.get(key) ?? newGuest(engine);
  let reusable = false;

  try {
    if ("module" in job.code && guest.runs === 0)
      await loadModule(guest, job.code.module, job.timeoutMs);

    const args = [...code, job.input, job.now, LIMITS.runOutputBytes];
    const answer = await guest.entry.apply(undefined, args, { timeout: job.timeoutMs });
    guest.runs += 1;
    reusable = key !== "" && guest.runs < RUNS_PER_ISOLATE && kept.size <= MAX_KEPT_ISOLATES;

    return readAnswer(answer);
  } catch (error) {
    if (guest.isolate.isDisposed) return { error: memoryLimitError(LIMITS.runMemoryMb) };

    const cause = String(error).slice(0, 1000);

    return { error: cause.includes("timed out") ? timeLimitError(job.timeoutMs) : cause };
  } finally {
    if (reusable) kept.set(key, guest);
    else kept.delete(key);

    if (!reusable && !guest.isolate.isDisposed) guest.isolate.dispose();
  }
}

function serve(engine: Engine): void {
  process.on("message", async (job: JobMessage) => {
    // The isolate runs on another thread, so this one stays free to report.
    const reporter = setInterval(
      () => send({ type: "usage", rssBytes: process.memoryUsage.rss() }),
      USAGE_INTERVAL_MS,
    );

    const result = await runJob(engine, job);
    clearInterval(reporter);
    send({ type: "done", result, rssBytes: process.memoryUsage.rss() });
  });

  send({ type: "ready", engine: engine.version, rssBytes: process.memoryUsage.rss() });
}

// An ordinary exit would wait for an isolate that may never stop.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

try {
  serve(loadEngine());
} catch (error) {
  send({ type: "unavailable", cause: String(error).split("\n")[0] ?? "" });
}
