import { Option } from "commander";
import * as z from "zod";
import { durationSchema, fail, messageOf, parse, parseDuration } from "../../schemas/index.js";
import { DEFAULTS } from "../http/defaults.js";
import type { RecallServer, ServeOptions } from "../http/index.js";
import { locateServer } from "../library/location.js";
import { load } from "./bundles.js";
import type { LocalCommand } from "./local-commands.js";
import type { Output } from "./output.js";
import { stopSignal } from "./session.js";
import { tui } from "./tui-command.js";

function portSchema() {
  return z
    .string()
    .regex(/^\d+$/, "expected a number")
    .transform(Number)
    .pipe(z.int().max(65_535))
    .optional();
}

function tlsFiles(
  cert = process.env.RECALL_TLS_CERT || undefined,
  key = process.env.RECALL_TLS_KEY || undefined,
): ServeOptions["tls"] {
  if (cert === undefined && key === undefined) return undefined;

  return cert && key
    ? { cert, key }
    : fail("usage", "TLS needs both --tls-cert and --tls-key.", {
        field: cert ? "tlsKey" : "tlsCert",
      });
}

async function start(options: ServeOptions, output: Output): Promise<RecallServer> {
  const stop = stopSignal();
  const starting = load("server").then(({ serve }) =>
    serve({
      onNotice: (message) => output.notice(message),
      onLog: (record) => output.log(record),
      signal: stop,
      ...options,
    }),
  );

  // From the first moment, since a renewal during a long start would otherwise end the process.
  if (options.tls) {
    process.on("SIGHUP", () => starting.then((server) => server.reloadTls()).catch(() => false));
  }

  const server = await starting;

  // Whoever waits for `done` hears of a failure.
  const close = () => server.close().catch(() => undefined);
  if (stop.aborted) close();
  stop.addEventListener("abort", close);

  return server;
}

async function openBrowser(url: string, output: Output): Promise<void> {
  try {
    (await (await import("open")).default(url)).on("error", () => undefined);
  } catch (error) {
    output.notice(`No browser could be started (${messageOf(error)}).`);
  }
}

const serve: LocalCommand = {
  name: "serve",
  summary: "Serve the store to a team: the API, MCP, the dashboard and a worker",
  options: () => [
    new Option("--port <number>", `0 takes a free one (default: ${DEFAULTS.port})`),
    new Option("--host <address>", `The address to listen on (default: ${DEFAULTS.host})`),
    new Option(
      "--replica <url>",
      "Keep the store in this bucket, and restore it from there if it is missing (default: RECALL_REPLICA)",
    ),
    new Option(
      "--replica-lag <duration>",
      "Alert when the replica is further behind (default: 60s)",
    ),
    new Option("--allow-host <names...>", "The host names that clients reach it by"),
    new Option(
      "--dashboard <url>",
      "The address that alerts link to (default: its own, if evident)",
    ),
    new Option(
      "--tls-cert <file>",
      "Speak HTTPS with this PEM chain, read again on SIGHUP (default: RECALL_TLS_CERT)",
    ),
    new Option("--tls-key <file>", "Its private key (default: RECALL_TLS_KEY)"),
    new Option(
      "--rate-limit <number>",
      `Requests a second for each token (default: ${DEFAULTS.rateLimit})`,
    ),
    new Option("--no-worker", "Leave programs to other workers; alerts are still delivered"),
    new Option(
      "--no-threads",
      "For a plugin that cannot run in threads; a long write then holds up reads",
    ),
  ],
  async run({ db, actor }, output, options) {
    const {
      worker,
      allowHost,
      tlsCert,
      tlsKey,
      replica: url = process.env.RECALL_REPLICA || undefined,
      replicaLag,
      ...settings
    } = parse(
      z.object({
        port: portSchema(),
        host: z.string().trim().min(1, "must not be empty").optional(),
        allowHost: z.array(z.string()).default([]),
        dashboard: z.string().optional(),
        replica: z.string().optional(),
        replicaLag: durationSchema
          .transform(parseDuration)
          .pipe(z.number().min(2000, "must be at least 2s"))
          .optional(),
        tlsCert: z.string().optional(),
        tlsKey: z.string().optional(),
        rateLimit: z.coerce.number("expected a number").positive().optional(),
        worker: z.boolean(),
        threads: z.boolean(),
      }),
      options,
    );
    const allowHosts = allowHost.flatMap((names) => names.split(","));
    const tls = tlsFiles(tlsCert, tlsKey);
    const replica = url === undefined ? undefined : { url, lagLimitMs: replicaLag };

    if (replicaLag !== undefined && !replica) fail("usage", "--replica-lag needs --replica.");

    await (
      await start(
        { db, actor, ...settings, allowHosts, tls, replica, background: worker ? "all" : "alerts" },
        output,
      )
    ).done;
  },
};

const ui: LocalCommand = {
  name: "ui",
  summary: "Open the dashboard for this store",
  options: () => [
    new Option("--port <number>", "Default: a free one"),
    new Option("--no-open", "Only print the link"),
  ],
  async run(shared, output, options) {
    const { port = 0, open } = parse(z.object({ port: portSchema(), open: z.boolean() }), options);
    const show = async (url: string, forBrowser = url): Promise<void> => {
      await output.result({ url }, () => [{ text: url }]);
      if (open) await openBrowser(forBrowser, output);
    };

    const remote = locateServer(shared);
    if (remote) return show(remote.href);

    const { db, actor, role } = shared;
    const server = await start(
      { db, actor, role, port, guest: true, background: "none", threads: false, onLog: undefined },
      output,
    );

    await show(server.links?.lasting ?? server.url, server.links?.once);
    await server.done;
  },
};

export const SERVER_COMMANDS = [serve, ui, tui];
