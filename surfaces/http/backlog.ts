import { formatBytes, LIMITS } from "../../schemas/index.js";
import { TooManyRequests } from "./doorkeeper.js";

const WAIT_SECONDS = 1;
/** A body up to this size is never refused for the room that others take. */
const SMALL_BYTES = 64 * 1024;

/** What the server has taken on and not answered. Past its limits, a request is refused at once. */
export class Backlog {
  readonly #requests = { read: 0, write: 0 };
  #bytes = 0;

  /** Reads and writes are counted apart, so that a flood of writes keeps no gate from answering. */
  async queued<Result>(access: "read" | "write", work: () => Promise<Result>): Promise<Result> {
    if (this.#requests[access] >= LIMITS.waitingRequests) {
      const limit = LIMITS.waitingRequests.toLocaleString("en");

      throw new TooManyRequests(`The server has ${limit} ${access}s waiting.`, WAIT_SECONDS);
    }

    this.#requests[access] += 1;

    try {
      return await work();
    } finally {
      this.#requests[access] -= 1;
    }
  }

  /** `work` says how large its body has become, and holds that room until it ends. */
  async holding<Result>(work: (grownTo: (bytes: number) => void) => Promise<Result>) {
    let held = 0;

    try {
      return await work((bytes) => {
        if (bytes <= Math.max(held, SMALL_BYTES)) return;

        if (this.#bytes - held + bytes > LIMITS.waitingBytes) {
          const limit = formatBytes(LIMITS.waitingBytes);

          throw new TooManyRequests(`The server holds at most ${limit} of requests.`, WAIT_SECONDS);
        }

        this.#bytes += bytes - held;
        held = bytes;
      });
    } finally {
      this.#bytes -= held;
    }
  }
}
