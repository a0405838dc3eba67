// What the server's main thread and its other threads ask of each other.
import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import type { LogRecord } from "../../../kernel/index.js";
import type { loadLocalModel } from "../../../plugins/search/index.js";
import { type Issue, RecallError } from "../../../schemas/index.js";
import type { RecallOptions } from "../../library/recall.js";
import type { Reply, Request } from "../desk.js";

/** The options that are plain data. */
export type Opening = Pick<
  RecallOptions,
  "db" | "cwd" | "settings" | "lockTimeoutMs" | "loadInstalled"
>;

/** An error loses its class between threads, so it goes as its issues. */
export type Settled<Value> = { value: Value } | { issues: readonly [Issue, ...Issue[]] };

type RunModel = Awaited<ReturnType<typeof loadLocalModel>>["runLocalModel"];

export interface OfThread {
  open(opening: Opening): Promise<Settled<void>>;
  answer(id: number, request: Request): Promise<Settled<Reply>>;
  abort(id: number): void;
  close(): Promise<void>;
}

export interface OfMain {
  log(record: LogRecord): void;
  notice(message: string): void;
  runModel(...input: Parameters<RunModel>): Promise<Settled<number[]>>;
}

export function settle<Value>(work: Promise<Value>): Promise<Settled<Value>> {
  return work.then(
    (value) => ({ value }),
    (error) => ({ issues: RecallError.from(error).issues }),
  );
}

export function unsettle<Value>(settled: Settled<Value>): Value {
  if ("value" in settled) return settled.value;

  throw new RecallError(...settled.issues);
}

export function connect<Theirs extends object, Ours extends object>(
  port: MessagePort | Worker,
  ours: Ours,
): BirpcReturn<Theirs, Ours> {
  return createBirpc<Theirs, Ours>(ours, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on("message", listener),
    timeout: -1,
  });
}
