import { LIMITS, type SandboxResult } from "../../plugins/sdk/index.js";
import { closedError, SandboxProcess } from "./process.js";
import { type ForeignJob, resultAt } from "./protocol.js";

export const MAX_PROCESSES = 4;
/** Another process is started only once every job in progress has taken this long. */
const SLOW_MS = 50;
const TRIAL_MS = 100;
const KEEP_SPARE_MS = 30_000;

interface Waiting {
  job: ForeignJob;
  resolve(result: SandboxResult): void;
  reject(error: unknown): void;
}

interface Seat {
  process: SandboxProcess;
  turn?: { trial: boolean; slow: boolean };
  retirement?: NodeJS.Timeout;
}

/**
 * The processes for other people's code, each with one job at a time. The last free one gives a job
 * only a short trial, so code that loops can never hold them all. A job is a pure function: one that
 * needs longer starts again, with its whole time limit, when another process is free.
 */
export class ForeignPool {
  readonly #first: Seat = { process: new SandboxProcess() };
  readonly #seats = [this.#first];
  readonly #untried: Waiting[] = [];
  readonly #overran: Waiting[] = [];
  #engine: string | undefined;

  run(job: ForeignJob): Promise<SandboxResult> {
    return new Promise((resolve, reject) => {
      this.#untried.push({ job, resolve, reject });
      this.#dispatch();
    });
  }

  async engine(): Promise<string> {
    this.#engine ??= await this.#first.process.ready();

    return this.#engine;
  }

  async close(): Promise<void> {
    for (const { reject } of [...this.#untried.splice(0), ...this.#overran.splice(0)])
      reject(closedError());

    await Promise.all(this.#seats.map(({ process }) => process.close()));
  }

  #dispatch(): void {
    for (;;) {
      const unhurried = this.#seats.filter(({ turn }) => turn && !turn.trial).length;
      const trial = unhurried >= MAX_PROCESSES - 1;
      const queue = trial || this.#overran.length === 0 ? this.#untried : this.#overran;

      const seat = queue.length > 0 ? this.#freeSeat() : undefined;
      const next = seat && queue.shift();
      if (!seat || !next) return;

      void this.#serve(seat, next, trial);
    }
  }

  #freeSeat(): Seat | undefined {
    const seats = this.#seats;
    if (seats.length < MAX_PROCESSES && seats.every(({ turn }) => turn?.slow))
      seats.push({ process: new SandboxProcess() });

    return seats.find(({ turn }) => !turn);
  }

  async #serve(seat: Seat, waiting: Waiting, trial: boolean): Promise<void> {
    const { job, resolve, reject } = waiting;
    const limitMs = job.timeoutMs ?? LIMITS.runTimeoutMs;
    const timeoutMs = trial ? Math.min(TRIAL_MS, limitMs) : limitMs;
    const turn = { trial, slow: false };
    let watch: NodeJS.Timeout | undefined;

    seat.turn = turn;
    clearTimeout(seat.retirement);

    try {
      const answer = await seat.process.ask({ job, timeoutMs }, () => {
        watch = setTimeout(() => {
          turn.slow = true;
          this.#dispatch();
        }, SLOW_MS);
      });

      if ("error" in answer && answer.late && timeoutMs < limitMs) this.#overran.push(waiting);
      else resolve(resultAt(answer, 0));
    } catch (error) {
      reject(error);
    }

    clearTimeout(watch);
    this.#vacate(seat);
  }

  #vacate(seat: Seat): void {
    seat.turn = undefined;

    if (seat !== this.#first) {
      seat.retirement = setTimeout(() => {
        this.#seats.splice(this.#seats.indexOf(seat), 1);
        void seat.process.close();
      }, KEEP_SPARE_MS).unref();
    }

    this.#dispatch();
  }
}
