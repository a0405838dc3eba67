import { createRequire } from "node:module";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { loadLocalModel } from "../../../plugins/search/index.js";
import { issue, messageOf, RecallError } from "../../../schemas/index.js";
import type { RecallOptions } from "../../library/recall.js";
import type { Desk, Reply, Request } from "../desk.js";
import { connect, type OfMain, type OfThread, type Opening, settle, unsettle } from "./protocol.js";

/** Two, so that one slow read holds up no other. Each costs a connection and a heap. */
const READERS = 2;
/** Node's default of 48 would be most of an idle thread's memory. */
const YOUNG_HEAP_MB = 16;

export interface PoolOptions extends Opening, Pick<RecallOptions, "onLog" | "onNotice"> {
  isRead(operation: string): boolean;
  /** Called if a thread dies. Its requests have been failed, and the server must stop. */
  onCrash(error: RecallError): void;
}

class Thread implements Desk {
  /** How many requests it has not answered yet. */
  load = 0;
  readonly #worker: Worker;
  readonly #other;
  #lastId = 0;

  constructor({ onLog, onNotice, onCrash }: PoolOptions) {
    this.#worker = new Worker(createRequire(import.meta.url).resolve("#server-thread"), {
      env: SHARE_ENV,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    this.#other = connect<OfThread, OfMain>(this.#worker, {
      log: (record) => onLog?.(record),
      notice: (message) => onNotice?.(message),
      runModel: async (...input) => settle((await loadLocalModel()).runLocalModel(...input)),
    });

    const end = (cause: string): void => {
      if (this.#other.$closed) return;

      const error = new RecallError(
        issue("server_unavailable", `A thread of the server ended (${cause}).`),
      );
      this.#other.$close(error);
      onCrash(error);
    };

    this.#worker.on("error", (error) => end(messageOf(error)));
    this.#worker.on("exit", (code) => end(`exit code ${code}`));
  }

  async open(opening: Opening): Promise<void> {
    unsettle(await this.#other.open(opening));
  }

  async answer(request: Request, signal?: AbortSignal): Promise<Reply> {
    const id = ++this.#lastId;
    const abort = () => this.#other.abort.asEvent(id).catch(() => undefined);

    this.load += 1;
    signal?.addEventListener("abort", abort);

    try {
      const answering = this.#other.answer(id, request);
      if (signal?.aborted) setImmediate(abort);

      return unsettle(await answering);
    } catch (error) {
      throw RecallError.from(error);
    } finally {
      this.load -= 1;
      signal?.removeEventListener("abort", abort);
    }
  }

  async close(): Promise<void> {
    if (this.#other.$closed) return;

    try {
      await this.#other.close();
    } finally {
      this.#other.$close();
      await this.#worker.terminate();
    }
  }
}

/** One thread for every write, and readers beside it. */
export async function openPool(options: PoolOptions): Promise<Desk> {
  const { db, cwd, settings, lockTimeoutMs, loadInstalled } = options;
  const writer = new Thread(options);
  const readers = Array.from({ length: READERS }, () => new Thread(options));
  const all = [writer, ...readers];
  const close = async (): Promise<void> => {
    await Promise.allSettled(all.map((thread) => thread.close()));
  };

  try {
    await Promise.all(
      all.map((thread) => thread.open({ db, cwd, settings, lockTimeoutMs, loadInstalled })),
    );
  } catch (error) {
    await close();
    throw error;
  }

  const idlest = (): Thread => readers.reduce((a, b) => (b.load < a.load ? b : a));

  return {
    answer: (request, signal) =>
      (options.isRead(request.name) ? idlest() : writer).answer(request, signal),
    close,
  };
}
