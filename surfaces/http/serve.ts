import { once } from "node:events";
import type { Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { IN_MEMORY } from "../../kernel/index.js";
import { fail, messageOf, toIso } from "../../schemas/index.js";
import { locateStore } from "../library/location.js";
import type { RecallOptions } from "../library/recall.js";
import { evidentAddress, typedAddress } from "./address.js";
import { type AppOptions, createApp } from "./app.js";
import { DEFAULTS } from "./defaults.js";
import { type Desk, openDesk } from "./desk.js";
import { Doorkeeper } from "./doorkeeper.js";
import { GuestPass } from "./guest-pass.js";
import { hostName, isAlwaysServed } from "./hosts.js";
import { type ReplicaSettings, startReplica } from "./replica.js";
import { openPool } from "./threads/pool.js";
import { createListener, type Listener, type TlsFiles } from "./tls.js";

/** Longer than a proxy's, so that the proxy never sends on a connection that is being closed. */
const KEEP_ALIVE_MS = 75_000;
const FINISH_MS = 10_000;

export interface ServeOptions extends Omit<RecallOptions, "server" | "token">, ReplicaSettings {
  /** Default 7411; 0 takes a free one. */
  port?: number;
  /** The address to listen on. Default: loopback. */
  host?: string;
  /** The names that clients reach it by. `localhost` and addresses always work. */
  allowHosts?: string[];
  /** The URL that alerts link to. Default: its own, where that is evident. */
  dashboard?: string;
  /** Speak HTTPS, and nothing else, with this certificate. */
  tls?: TlsFiles;
  /** Requests a second for each token. Default 500. */
  rateLimit?: number;
  /** `alerts` leaves programs to other workers. Default: `all`. */
  background?: "all" | "alerts" | "none";
  /** Also let in whoever opened the store, by a token that lasts as long as the server. */
  guest?: boolean;
  /**
   * False runs everything on the caller's thread, where a long write holds up reads. So do
   * `plugins`, `clock` and `newId`, since code cannot be handed to a thread.
   */
  threads?: boolean;
}

export interface RecallServer extends Pick<Listener, "reloadTls"> {
  url: string;
  /** With `guest`: a link to the dashboard that signs in, and one that does so only once. */
  links?: { lasting: string; once: string };
  /** Settles when the server has stopped. It rejects if its worker could not start. */
  done: Promise<void>;
  /** Lets the requests in progress finish, and closes the store. */
  close(): Promise<void>;
}

async function listen({ server, scheme }: Listener, port: number, host: string): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    fail("usage", `The server cannot listen there (${messageOf(error)}).`, {
      field: "port",
      remedy: "Choose another --port or --host.",
    });
  }

  const bound = server.address();
  if (typeof bound !== "object" || !bound) fail("internal", "The server has no address.");

  return `${scheme}://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

async function drain(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const sweeper = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), FINISH_MS);

  await closed;
  clearInterval(sweeper);
  clearTimeout(deadline);
}

function canUseThreads({ threads = true, db, plugins = [], clock, newId }: ServeOptions): boolean {
  return threads && db !== IN_MEMORY && plugins.length === 0 && !clock && !newId;
}

/** Opens a store and serves it: the API, MCP, the change stream and the dashboard. */
export async function serve(options: ServeOptions = {}): Promise<RecallServer> {
  const { port = DEFAULTS.port, host = DEFAULTS.host, background = "all" } = options;
  const hostNames = new Set(options.allowHosts?.map(hostName));
  const dashboard = options.dashboard === undefined ? undefined : typedAddress(options.dashboard);
  const stopper = new AbortController();

  const log: AppOptions["log"] = (level, event, fields) =>
    options.onLog?.({ time: toIso(Date.now()), level, event, ...fields });

  // Before the store is opened, so that a bad certificate leaves nothing behind.
  const listener = createListener({ keepAliveTimeout: KEEP_ALIVE_MS }, options.tls, log);
  const { server, reloadTls } = listener;

  // The routes name only default operations, so further plugins are passed on without their types.
  const opening: Omit<RecallOptions, "plugins"> = options;
  // By its path, so that RECALL_URL in the server's own environment is not followed.
  const db = locateStore(options.db, options.cwd);
  let crash: Error | undefined;

  const onCrash = (error: Error): void => {
    crash ??= error;
    stopper.abort();
  };

  const replica = await startReplica({ ...options, db }, log, onCrash);
  const here = await openDesk({ ...opening, db }).catch(async (error) => {
    await replica?.stop();
    throw error;
  });
  const { recall } = here;
  let desk: Desk = here;

  const pass = options.guest ? new GuestPass(recall.caller) : undefined;

  const stop = async (): Promise<void> => {
    stopper.abort();
    await drain(server);

    try {
      if (desk !== here) await desk.close();
      await here.close();
    } finally {
      await replica?.stop();
    }

    if (crash) throw crash;
  };

  try {
    if (canUseThreads({ ...options, db })) {
      const reads = new Set(
        recall.operations.filter(({ access }) => access === "read").map(({ name }) => name),
      );

      desk = await openPool({
        ...options,
        db,
        isRead: (name) => reads.has(name),
        onCrash,
      });
    }

    const app = createApp({
      recall,
      doorkeeper: new Doorkeeper(recall, options.rateLimit ?? DEFAULTS.rateLimit, pass?.holderOf),
      hostNames: isAlwaysServed(host) ? hostNames : hostNames.add(host.toLowerCase()),
      closing: stopper.signal,
      redeem: pass?.redeem,
      replica,
      desk,
      log,
    });

    server.on("request", getRequestListener(app.fetch));
    const url = await listen(listener, port, host);

    // `recall ui` has another port each time, and must leave a lasting server's address alone.
    if (!pass && recall.operations.some(({ name }) => name === "alert.dashboard")) {
      const address = dashboard ?? evidentAddress(url, options.allowHosts?.map(hostName) ?? []);
      const json = JSON.stringify({ url: address });

      await desk
        .answer({ name: "alert.dashboard", json, caller: recall.caller })
        .catch((error) => log("warn", "dashboard_not_noted", { error: messageOf(error) }));
      if (!address)
        options.onNotice?.("For alerts to link to the dashboard, pass --dashboard URL.");
    }

    log("info", "listening", { url, db: recall.db });

    const { signal } = stopper;
    const json = JSON.stringify({ programs: background === "all" });
    const working =
      background === "none"
        ? Promise.resolve(signal.aborted || once(signal, "abort"))
        : desk.answer({ name: "worker", json, caller: recall.caller }, signal);
    const done = working.finally(stop).then(() => undefined);

    return {
      url,
      links: pass?.links(url),
      done,
      reloadTls,
      close() {
        stopper.abort();

        return done;
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
