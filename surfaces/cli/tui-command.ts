import { existsSync } from "node:fs";
import { isatty } from "node:tty";
import { Option } from "commander";
import { IN_MEMORY } from "../../kernel/index.js";
import { fail, inertText } from "../../schemas/index.js";
import { locateServer, locateStore } from "../library/location.js";
import { openRecall } from "../library/recall.js";
import { load } from "./bundles.js";
import type { LocalCommand } from "./local-commands.js";
import { type SharedOptions, stopSignal } from "./session.js";

/** A screen must not go on showing old gates while a server hangs. */
const SERVER_TIMEOUT_MS = 10_000;

function absentStore(shared: SharedOptions): string | undefined {
  if (locateServer(shared, process.env)) return undefined;

  const path = locateStore(shared.db, { cwd: process.cwd(), env: process.env });

  return path === IN_MEMORY || existsSync(path) ? undefined : path;
}

export const tui: LocalCommand = {
  name: "tui",
  summary: "Browse gates, conflicts, recent writes and cells in the terminal",
  options: () => [new Option("--watch", "Refresh every two seconds")],
  async run(shared, output, options) {
    const { stdin, stdout } = process;
    const watch = options.watch === true;
    const hasScreen = isatty(stdout.fd) && process.env.TERM !== "dumb" && output.format !== "json";
    const interactive = hasScreen && (watch || stdin.isTTY);
    const absent = absentStore(shared);

    if (absent) {
      const message = `There is no store at ${absent} yet.`;
      if (interactive) fail("not_found", message, { remedy: "The first write creates it." });

      output.notice(`${message} The first write creates it.`);
    }

    const terminal = await load("tui");
    const recall = await openRecall({
      ...shared,
      ...(absent && { db: IN_MEMORY }),
      role: "reader",
      serverTimeoutMs: SERVER_TIMEOUT_MS,
      onNotice: (message) => interactive || output.notice(message),
    });

    try {
      if (output.format === "json") return await output.result(await terminal.readOverview(recall));

      // Also before a screen, so that a wrong address or token is an ordinary error.
      const text = await terminal.frame(recall, {
        colour: hasScreen && stdout.hasColors(),
        columns: stdout.columns || undefined,
      });

      if (interactive) await terminal.interact(recall, watch, stopSignal());
      else stdout.write(`${inertText(text)}\n`);
    } finally {
      await recall.close();
    }
  },
};
