// The process that hosts isolates. It has no store handle and no environment.
import { readFileSync } from "node:fs";
import type { SandboxResult } from "../../plugins/sdk/index.js";
import { formatBytes, LIMITS } from "../../schemas/limits.js";
import { type Context, type Engine, type Isolate, loadEngine, type Reference } from "./engine.js";
import {
  type Answer,
  type BuiltInCall,
  type ChildMessage,
  type ForeignJob,
  lateAnswer,
  memoryLimitError,
  type Request,
} from "./protocol.js";

const USAGE_INTERVAL_MS = 10;
const REQUESTS_PER_ISOLATE = 1000;
const MAX_KEPT_ISOLATES = 16;

/** All that a sandboxed module can import. */
const PLUGIN_ENTRY = "recall-graph/plugin";
const PLUGIN_ENTRY_SOURCE =
  "export const definePlugin = (plugin) => plugin, defineSandboxedPlugin = definePlugin;";

interface Guest {
  isolate: Isolate;
  context: Context;
  entry: Reference;
  requests: number;
}

const guestScript = readFileSync(new URL("./sandbox-guest.js", import.meta.url), "utf8");

/** Our own operations share an isolate, and so do one plugin's hooks. All else gets a new one. */
const kept = new Map<string, Guest>();

function send(message: ChildMessage): void {
  process.send?.(message);
}

function newGuest(engine: Engine, entry: "run" | "runBuiltIns"): Guest {
  const isolate = new engine.Isolate({ memoryLimit: LIMITS.runMemoryMb });
  const script = `(() => { ${guestScript}; return guest.${entry}; })()`;

  const context = isolate.createContextSync();

  return { isolate, context, entry: context.evalSync(script, { reference: true }), requests: 0 };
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

function readAnswer(answer: unknown): SandboxResult {
  if (typeof answer !== "string") return { error: "It returned something that is not JSON." };

  const text = answer.slice(1);

  if (Buffer.byteLength(text) > LIMITS.runOutputBytes) {
    return { error: `Its output is over the limit of ${formatBytes(LIMITS.runOutputBytes)}.` };
  }

  return answer.startsWith("+") ? { json: text } : { error: text };
}

async function runBuiltIns(
  { entry }: Guest,
  calls: BuiltInCall[],
  timeout: number,
): Promise<SandboxResult[]> {
  const args = [JSON.stringify(calls), LIMITS.runOutputBytes];
  const answers: unknown[] = JSON.parse(String(await entry.apply(undefined, args, { timeout })));

  return answers.map(readAnswer);
}

async function runForeign(
  guest: Guest,
  { code, input, now }: ForeignJob,
  timeout: number,
): Promise<SandboxResult[]> {
  if ("module" in code && guest.requests === 0) await loadModule(guest, code.module, timeout);

  const target = "source" in code ? ["source", code.source] : ["module", JSON.stringify(code.path)];
  const args = [...target, input, now, LIMITS.runOutputBytes];

  return [readAnswer(await guest.entry.apply(undefined, args, { timeout }))];
}

/** Names the isolate that it may share. Empty if it needs a new one. */
function keyOf(request: Request): string {
  if ("calls" in request) return "built-in";

  const { code } = request.job;

  return "module" in code && code.reuseKey ? `module ${code.reuseKey}` : "";
}

async function answerTo(engine: Engine, request: Request): Promise<Answer> {
  const { timeoutMs } = request;
  const key = keyOf(request);
  const guest = kept.get(key) ?? newGuest(engine, "calls" in request ? "runBuiltIns" : "run");
  let reusable = false;

  try {
    const results = await ("calls" in request
      ? runBuiltIns(guest, request.calls, timeoutMs)
      : runForeign(guest, request.job, timeoutMs));
    guest.requests += 1;
    reusable =
      key !== "" && guest.requests < REQUESTS_PER_ISOLATE && kept.size <= MAX_KEPT_ISOLATES;

    return { results };
  } catch (error) {
    if (guest.isolate.isDisposed) return { error: memoryLimitError(LIMITS.runMemoryMb) };

    const cause = String(error).slice(0, 1000);

    return cause.includes("timed out") ? lateAnswer(timeoutMs) : { error: cause };
  } finally {
    if (reusable) kept.set(key, guest);
    else kept.delete(key);

    if (!reusable && !guest.isolate.isDisposed) guest.isolate.dispose();
  }
}

function serve(engine: Engine): void {
  process.on("message", async (request: Request) => {
    // The isolate runs on another thread, so this one stays free to report.
    const reporter = setInterval(
      () => send({ type: "usage", rssBytes: process.memoryUsage.rss() }),
      USAGE_INTERVAL_MS,
    );

    const answer = await answerTo(engine, request);
    clearInterval(reporter);
    send({ type: "done", answer, rssBytes: process.memoryUsage.rss() });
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
