import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { fail, issue, LIMITS, RecallError } from "../../plugins/sdk/index.js";
import {
  type Answer,
  type ChildMessage,
  lateAnswer,
  memoryLimitError,
  type Request,
} from "./protocol.js";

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

/** No fault of the job's, so it must not be recorded as the job's result. */
export function closedError(): RecallError {
  return new RecallError(issue("sandbox_unavailable", "The sandbox was closed."));
}

/**
 * A reused child process that hosts isolates, for one request at a time. An isolate's own limits can
 * be outrun, so the last word on time and memory is to kill the child.
 */
export class SandboxProcess {
  #child: Promise<Child> | undefined;
  #closings = 0;

  /** Starts it if need be, and gives the version of isolated-vm. */
  async ready(): Promise<string> {
    return (await this.#started()).engine;
  }

  /** `onSent` is called when the child has started, and the request's time begins to run. */
  async ask(request: Request, onSent?: () => void): Promise<Answer> {
    const { timeoutMs } = request;
    const closings = this.#closings;
    const { process: child, idleRssBytes } = await this.#started();

    const answer = nextEvent(child, timeoutMs + KILL_GRACE_MS, idleRssBytes + CEILING_BYTES);
    child.send(request);
    onSent?.();
    const event = await answer;
    if (this.#closings !== closings) throw closedError();

    // A child that stays large would have the next job blamed for this one's memory.
    if (event.type !== "done" || event.rssBytes > idleRssBytes + CEILING_BYTES / 2)
      await this.close();

    if (event.type === "done") return event.answer;
    if (event.type === "late") return lateAnswer(timeoutMs);
    if (event.type === "oversized") return { error: memoryLimitError(LIMITS.runMemoryMb) };

    return {
      error: "The sandbox process died, most likely because the program ran out of memory.",
    };
  }

  /** A request in progress is rejected. The next one starts another child. */
  async close(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    this.#closings += 1;

    (await child?.catch(() => undefined))?.process.kill("SIGKILL");
  }

  /** The child, or a new one in the place of one that has died or never started. */
  #started(): Promise<Child> {
    this.#child =
      this.#child?.then((child) => (child.process.connected ? child : start()), start) ?? start();

    return this.#child;
  }
}
