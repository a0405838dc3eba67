import type { SandboxJob, SandboxResult, SandboxService } from "../../plugins/sdk/index.js";
import { BuiltInLane } from "./built-in-lane.js";
import { ForeignPool } from "./foreign-pool.js";

/**
 * Runs guest code in isolated-vm, in child processes that start when they are needed. Our own
 * operations share none with anybody else's code, and so never wait for it.
 */
export class Sandbox implements SandboxService {
  readonly #builtIn = new BuiltInLane();
  readonly #foreign = new ForeignPool();

  run({ code, input, now, timeoutMs }: SandboxJob): Promise<SandboxResult> {
    return "builtIn" in code
      ? this.#builtIn.run({ name: code.builtIn, input, now }, timeoutMs)
      : this.#foreign.run({ code, input, now, timeoutMs });
  }

  /** The version of isolated-vm in use. */
  engine(): Promise<string> {
    return this.#foreign.engine();
  }

  /** Jobs that have no result yet are rejected. */
  async close(): Promise<void> {
    await Promise.all([this.#builtIn.close(), this.#foreign.close()]);
  }
}
