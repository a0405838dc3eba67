import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import {
  checkDepth,
  fail,
  isObject,
  loadRedactor,
  oneLine,
  SOLVE_PROTOCOL,
} from "../../plugins/sdk/index.js";
import { runProgram } from "./program.js";
import type { Registration } from "./registry.js";

const EXCERPT_LENGTH = 300;

type Request = { action: "solve" | "verify" } & Record<string, unknown>;

/** One request and one reply, in a process of their own. */
export type Exchange = (
  command: [string, ...string[]],
  request: Request,
  signal: AbortSignal,
) => Promise<unknown>;

/** However many callers ask at once, the programs wait their turn for a core. */
const inTurn = pLimit(Math.max(2, availableParallelism()));

function parseJson(bytes: Buffer): unknown {
  try {
    const value: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    checkDepth(value);

    return value;
  } catch {
    return undefined;
  }
}

function faultOf(reply: unknown, stdout: Buffer): string | undefined {
  if (stdout.length === 0) return "printed nothing";
  if (!isObject(reply)) return "did not print exactly one JSON object";

  return reply.protocol === SOLVE_PROTOCOL ? undefined : `did not reply in ${SOLVE_PROTOCOL}`;
}

async function excerptOf(stderr: string): Promise<string> {
  const log = stderr && oneLine((await loadRedactor())(stderr).text).slice(-EXCERPT_LENGTH);

  return log && ` Its stderr ends: ${log}`;
}

export function exchangeWith({ manifest, dir }: Registration): Exchange {
  const { maxOutputBytes } = manifest;

  return async (command, request, signal) => {
    const input = `${JSON.stringify({ protocol: SOLVE_PROTOCOL, ...request })}\n`;
    const outcome = await inTurn(() =>
      runProgram(command, { cwd: dir, input, maxOutputBytes, signal }),
    );
    signal.throwIfAborted();

    const reply = outcome.problem ? undefined : parseJson(outcome.stdout);
    const fault = outcome.problem ?? faultOf(reply, outcome.stdout);
    if (!fault) return reply;

    const who = request.action === "solve" ? "solver" : "verifier";

    return fail("solver_failed", `The ${who} ${fault}.${await excerptOf(outcome.log)}`);
  };
}
