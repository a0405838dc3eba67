// The only code of ours that runs inside an isolate. It is bundled into one script with no imports.
import { BUILT_IN } from "../built-in/index.js";
import type { BuiltInCall } from "./protocol.js";

/** Each can read a clock, observe the collector, or allocate outside the heap limit. */
const REMOVED_GLOBALS = [
  "WebAssembly",
  "SharedArrayBuffer",
  "Atomics",
  "WeakRef",
  "FinalizationRegistry",
  "Intl",
];

const MAX_ERROR_LENGTH = 1000;

const { parse, stringify } = JSON;
// biome-ignore lint/security/noGlobalEval: running foreign source is the purpose of the isolate
const evaluate = globalThis.eval;

let frozenNow = 0;
let randomState = 0;

function freezeClock(): void {
  const frozen = new Proxy(Date, {
    construct: (real, args, target) =>
      Reflect.construct(real, args.length > 0 ? args : [frozenNow], target),
    apply: (real) => new real(frozenNow).toString(),
  });

  Date.now = () => frozenNow;
  Date.prototype.constructor = frozen;
  globalThis.Date = frozen;
}

/** A linear congruential generator: repeatable, and no more than that. */
function seededRandom(): number {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;

  return randomState / 2 ** 32;
}

/** The source is one function, or a script with an `export default` at the start of a line. */
function load(source: string): unknown {
  const exported = /^[ \t]*export default\s+/m;

  return exported.test(source)
    ? evaluate(`(() => {\n${source.replace(exported, "return ")}\n})()`)
    : evaluate(`(${source.trimEnd().replace(/;$/, "")}\n)`);
}

function memberAt(path: string[]): unknown {
  let [holder, member]: unknown[] = [undefined, Reflect.get(globalThis, "plugin")];

  for (const key of path) [holder, member] = [member, Reflect.get(Object(member), key)];
  if (path.length > 0 && typeof member !== "function")
    throw new Error(`${path.join(".")} is not a function`);

  return typeof member === "function" ? member.bind(holder) : member;
}

function describe(error: unknown): string {
  return String(error).slice(0, MAX_ERROR_LENGTH);
}

for (const name of REMOVED_GLOBALS) Reflect.deleteProperty(globalThis, name);
freezeClock();
Math.random = seededRandom;

/** Strings in, one string out: `+` and the result's JSON, or `-` and an error. */
export function run(
  kind: "source" | "module" | "builtIn",
  code: string,
  input: string,
  now: number,
  maxOutputLength: number,
): string {
  frozenNow = now;
  randomState = (now + input.length) >>> 0;

  try {
    const entry =
      kind === "module"
        ? memberAt(parse(code))
        : kind === "source"
          ? load(code)
          : BUILT_IN.get(code);
    if (typeof entry !== "function" && kind !== "module") return "-The source is not a function.";

    const result: unknown = typeof entry === "function" ? entry(...parse(input)) : entry;
    if (result instanceof Promise) return "-The function must not be async.";

    // One character over is enough for the host to refuse it.
    return `+${(stringify(result) ?? "null").slice(0, maxOutputLength + 1)}`;
  } catch (error) {
    return `-${describe(error)}`;
  }
}

/** The same for a JSON list of calls of our own operations. It returns a JSON list of the answers. */
export function runBuiltIns(list: string, maxOutputLength: number): string {
  const calls: BuiltInCall[] = parse(list);

  return stringify(
    calls.map(({ name, input, now }) => run("builtIn", name, input, now, maxOutputLength)),
  );
}
