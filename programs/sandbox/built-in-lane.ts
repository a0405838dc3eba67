import { LIMITS, type SandboxResult } from "../../plugins/sdk/index.js";
import { closedError, SandboxProcess } from "./process.js";
import { type BuiltInCall, resultAt } from "./protocol.js";

/** Of the inputs of one round trip, so that together they stay far below one run's limits. */
const MAX_BATCH_CHARACTERS = 500_000;

interface Waiting {
  call: BuiltInCall;
  /** With its own time limit, it makes the trip alone. */
  timeoutMs: number | undefined;
  resolve(result: SandboxResult): void;
  reject(error: unknown): void;
}

/** The process for our own operations. All the calls that are waiting share one round trip. */
export class BuiltInLane {
  readonly #process = new SandboxProcess();
  readonly #waiting: Waiting[] = [];
  #busy = false;

  run(call: BuiltInCall, timeoutMs?: number): Promise<SandboxResult> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ call, timeoutMs, resolve, reject });
      if (this.#busy) return;

      this.#busy = true;
      queueMicrotask(() => void this.#work());
    });
  }

  close(): Promise<void> {
    for (const { reject } of this.#waiting.splice(0)) reject(closedError());

    return this.#process.close();
  }

  async #work(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = this.#nextBatch();

      try {
        await this.#send(batch);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }

    this.#busy = false;
  }

  #nextBatch(): Waiting[] {
    let [count, size] = [0, 0];

    for (const { call, timeoutMs } of this.#waiting) {
      size += timeoutMs === undefined ? call.input.length : Infinity;
      if (count > 0 && size > MAX_BATCH_CHARACTERS) break;

      count += 1;
    }

    return this.#waiting.splice(0, count);
  }

  async #send(batch: Waiting[]): Promise<void> {
    const answer = await this.#process.ask({
      calls: batch.map(({ call }) => call),
      timeoutMs: batch[0]?.timeoutMs ?? LIMITS.runTimeoutMs,
    });

    // The limits are each call's own, so none is failed by what the batch used together.
    if ("error" in answer && batch.length > 1) for (const each of batch) await this.#send([each]);
    else for (const [at, { resolve }] of batch.entries()) resolve(resultAt(answer, at));
  }
}
