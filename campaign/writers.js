import { setTimeout as sleep } from "node:timers/promises";
import { SURFACES, Workload } from "./workload.js";

const PAUSE_MS = 30;

export const isWrite = ({ operation, report }) => operation === "admit" || report !== undefined;

export const wasCutOff = ({ outcome, code }) =>
  outcome === "unanswered" || code === "not_connected";

/** What a caller would conclude from an answer. */
function outcomeOf({ result, error }) {
  if (!result && !error) return { outcome: "unanswered" };

  const rows = result?.results ?? [result];
  const refusal = error ?? rows.find((row) => row.accepted === false)?.issues[0];

  return refusal
    ? { outcome: "refused", code: refusal.code, message: refusal.message }
    : { outcome: "acknowledged", status: result.status, verdict: result.checks?.[0]?.verdict };
}

/** The three writers, and the log of all that they sent and were told. */
export class Writers {
  /** It is kept outside the store, and is what the store is judged against. */
  calls = [];
  /** For each surface, the request that awaits its answer. */
  inFlight = {};
  #owed = Object.fromEntries(SURFACES.map((surface) => [surface, []]));

  constructor(seed, clients, cells) {
    Object.assign(this, { clients, claims: cells.claims, workload: new Workload(seed, cells) });
  }

  async send(surface, request) {
    const sentAt = Date.now();

    this.inFlight[surface] = request;
    const answer = await this.clients[surface].send(request);
    this.inFlight[surface] = undefined;

    const call = { surface, ...request, sentAt, endedAt: Date.now(), ...outcomeOf(answer) };

    this.calls.push(call);
    if (request.operation === "admit" && call.outcome !== "acknowledged")
      this.#owed[surface].push(request);

    return call;
  }

  /** Sends again, under the same ids, each proposal that was not acknowledged. */
  async resend(surface) {
    for (const request of this.#owed[surface].splice(0)) await this.send(surface, request);
  }

  /** Keeps every writer busy for as long as the task takes. */
  async during(faultNumber, task) {
    let busy = true;

    const write = async (surface) => {
      await this.resend(surface);

      const requests = this.workload.requests(faultNumber, surface);

      while (busy) {
        const { code } = await this.send(surface, requests.next().value);
        await sleep(code === "not_connected" ? 10 * PAUSE_MS : PAUSE_MS);
      }
    };

    const stop = () => {
      busy = false;
    };

    const ends = await Promise.allSettled([task(stop).finally(stop), ...SURFACES.map(write)]);
    const failed = ends.find(({ status }) => status === "rejected");
    if (failed) throw failed.reason;

    return ends[0].value;
  }
}
