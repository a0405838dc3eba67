import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import {
  fail,
  LIMITS,
  type SandboxJob,
  type SandboxResult,
  type SandboxService,
} from "../../plugins/sdk/index.js";
import { type ChildMessage, memoryLimitError, timeLimitError } from "./protocol.js";

const START_TIMEOUT_MS = 15_000;
/** Lets the isolate's own timeout fire first, which spares us a new process. */
const KILL_GRACE_MS = 500;
/** Growth of the whole process: the guest's heap, the collector's space and copies of the input. */
const CEILING_BYTES = 4 * LIMITS.runMemoryMb * 1024 * 1024;

interface Child {
  process: ChildProcess;
  engine: string;
  idleRssBytes: number;
}

type Event = Exclude<ChildMessage, { type: "usage" }> | { type: "exit" | "late" | "oversized" };

/** The child's next message, or what happened instead. */
function nextEvent(child: ChildProcess, timeoutMs: number, maxRssBytes = Infinity): Promise<Event> {
  return new Promise((resolve) => {
    const onExit = (): void => settle({ type: "exit" });
    const onMessage = (message: ChildMessage): void => {
      if (message.type !== "usage") settle(message);
      else if (message.rssBytes > maxRssBytes) settle({ type: "oversized" });
    };

    // If this process was the busy one, an answer that is already waiting gets its turn first.
    const timer = setTimeout(() => setImmediate(settle, { type: "late" }), timeoutMs);

    function settle(event: Event): void {
      clearTimeout(timer);
      child.off("message", onMessage).off("exit", onExit).off("error", onExit);
      resolve(event);
    }

    child.on("message", onMessage).on("exit", onExit).on("error", onExit);
  });
}

async function start(): Promise<Child> {
  const child = fork(createRequire(import.meta.url).resolve("#sandbox-child"), {
    execArgv: ["--no-node-snapshot"],
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });

  // While a job is pending its deadline keeps this process alive. An idle child must not.
  child.on("error", () => child.kill("SIGKILL")).unref();
  child.channel?.unref();

  const event = await nextEvent(child, START_TIMEOUT_MS);
  if (event.type === "ready") {
    return { process: child, engine: event.engine, idleRssBytes: event.rssBytes };
  }

  child.kill("SIGKILL");
  const cause = event.type === "unavailable" ? event.cause : "its process did not start";

  return fail(
    "sandbox_unavailable",
    `isolated-vm did not load (${cause}), so no program can run.`,
    {
      remedy:
        "Reinstall Recall with this version of Node, a C++ compiler, optional dependencies " +
        "and install scripts allowed.",
    },
  );
}

/**
 * Runs guest code in isolated-vm, one job at a time, in a reused child process. An isolate's own
 * limits can be outrun, so the last word on time and memory is to kill the child.
 */
export class Sandbox implements SandboxService {
  #child: Child | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  run(job: SandboxJob): Promise<SandboxResult> {
    return this.#inTurn(() => this.#run(job));
  }

  /** The version of isolated-vm in use. */
  engine(): Promise<string> {
    return this.#inTurn(async () => (await this.#ready()).engine);
  }

  close(): Promise<void> {
    return this.#inTurn(async () => this.#kill());
  }

  #inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => undefined);

    return result;
  }

  async #ready(): Promise<Child> {
    if (!this.#child?.process.connected) this.#child = await start();

    return this.#child;
  }

  #kill(): void {
    this.#child?.process.kill("SIGKILL");
    this.#child = undefined;
  }

  async #run(job: SandboxJob): Promise<SandboxResult> {
    const { process: child, idleRssBytes } = await this.#ready();
    const timeoutMs = job.timeoutMs ?? LIMITS.runTimeoutMs;

    const answer = nextEvent(child, timeoutMs + KILL_GRACE_MS, idleRssBytes + CEILING_BYTES);
    child.send({ ...job, timeoutMs });
    const event = await answer;

    // A child that stays large would have the next job blamed for this one's memory.
    if (event.type !== "done" || event.rssBytes > idleRssBytes + CEILING_BYTES / 2) this.#kill();

    if (event.type === "done") return event.result;
    if (event.type === "late") return { error: timeLimitError(timeoutMs) };
    if (event.type === "oversized") return { error: memoryLimitError(LIMITS.runMemoryMb) };

    return {
      error: "The sandbox process died, most likely because the program ran out of memory.",
    };
  }
}
