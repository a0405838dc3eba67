import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./waiting.js";

export const binary = (name) => fileURLToPath(new URL(`../bin/${name}.js`, import.meta.url));

export const WORKERS = ["worker-a", "worker-b"];
/** Recall's own processes. Redis is the only other. */
export const PRODUCT = ["cli", "mcp", "server", ...WORKERS];

/** Every process that one store's campaign starts. No other is ever signalled. */
export class Processes {
  /** A command line that goes in front of each new process's own. */
  wrapper = [];
  /** Processes that ended without being asked to. */
  crashes = [];
  #running = new Set();

  /** The folder is each process's home, and takes its log. */
  constructor(folder) {
    this.folder = folder;
    this.env = { PATH: process.env.PATH, HOME: folder };
  }

  named(...names) {
    return [...this.#running].filter(({ name }) => names.includes(name));
  }

  log(name, text) {
    appendFileSync(join(this.folder, `${name}.log`), text);
  }

  /** Takes charge of a process. `ended` must settle when it has gone. */
  track(name, pid, ended, isOrderly = () => false) {
    const entry = {
      name,
      pid,
      killed: false,

      signal: (signal) => {
        try {
          if (this.#running.has(entry)) process.kill(pid, signal);
        } catch (error) {
          if (error.code !== "ESRCH") throw error;
        }
      },

      kill() {
        entry.killed = true;
        entry.signal("SIGKILL");

        return entry.ended;
      },

      ended: ended.then((how) => {
        this.#running.delete(entry);
        if (!entry.killed && !isOrderly(how))
          this.crashes.push(`${name} ended by itself (${how}).`);

        return how;
      }),
    };

    this.#running.add(entry);

    return entry;
  }

  #start(name, commandLine, { env, input, isOrderly }) {
    const [command, ...args] = [...this.wrapper, ...commandLine];
    const child = spawn(command, args, { cwd: this.folder, env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };

    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
        if (stream === "stderr") this.log(name, text);
      });
    }

    child.stdin.on("error", () => undefined).end(input);
    if (child.pid === undefined) {
      child.on("error", () => undefined);
      throw new Error(`${command} cannot be started. Is it installed?`);
    }

    const ended = new Promise((resolve) =>
      child.on("close", (code, signal) => resolve(signal ?? code)),
    );

    const entry = Object.assign(this.track(name, child.pid, ended, isOrderly), { output });

    return { output, entry };
  }

  /** Runs a command to its end, and gives what it printed. */
  async run(name, commandLine, options) {
    const isOrderly = (how) => typeof how === "number";
    const { output, entry } = this.#start(name, commandLine, { ...options, isOrderly });

    return { exit: await entry.ended, ...output };
  }

  /** Starts a service, and waits until it has printed `readyText`. */
  async serve(name, commandLine, readyText, env) {
    const { output, entry } = this.#start(name, commandLine, { env });
    const printed = () => output.stdout + output.stderr;

    await until(`${name} to start`, () => {
      if (!this.#running.has(entry)) throw new Error(`${name} did not start: ${printed()}`);

      return printed().includes(readyText);
    });
  }

  async kill(...names) {
    await Promise.all(this.named(...names).map((entry) => entry.kill()));
  }
}
