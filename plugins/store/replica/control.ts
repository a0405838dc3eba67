// How `doctor` and `purge` reach the replicator from another thread or process: by HTTP on loopback,
// with a token from a private file beside the store. That file also marks the store as replicated.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import * as z from "zod";
import {
  digestOf,
  fail,
  isObject,
  messageOf,
  parse,
  readPrivateFile,
  writePrivateFile,
} from "../../sdk/index.js";
import { folderBeside } from "./tables.js";

const LOOPBACK = "127.0.0.1";
const STATUS_MS = 5000;

const markSchema = z.object({ url: z.string(), port: z.int(), token: z.string() });

const statusSchema = z.object({
  /** How old the oldest write may be that is not in the replica. */
  lagSeconds: z.number(),
  /** False once the lag is past its limit. */
  ok: z.boolean(),
  problem: z.string().optional(),
});

export type Mark = z.infer<typeof markSchema>;
export type ReplicaStatus = z.infer<typeof statusSchema>;

export interface Controlled {
  status(): ReplicaStatus;
  apart(work: () => Promise<unknown>): Promise<void>;
  eraseOlder(): Promise<void>;
}

function markPath(store: string): string {
  return join(folderBeside(store), "server.json");
}

export function markOf(store: string): Mark | undefined {
  if (!existsSync(markPath(store))) return undefined;

  const file = readPrivateFile(markPath(store));

  return "value" in file
    ? parse(markSchema, file.value)
    : fail("file_unreadable", `The store's replica is not known: ${file.problem}.`);
}

/** Returns what ends it. */
export async function serveControl(
  store: string,
  url: string,
  replicator: Controlled,
): Promise<() => void> {
  const token = randomBytes(24).toString("hex");

  const server = createServer(async ({ headers, url: path }, response) => {
    if (digestOf(headers.authorization ?? "") !== digestOf(token))
      return response.writeHead(401).end();

    const closed = once(response, "close");

    // For as long as the caller keeps the connection, so that its death ends the pause.
    const hold = (): Promise<unknown> => {
      response.flushHeaders();

      return closed;
    };

    try {
      if (path === "/apart") await replicator.apart(hold);
      if (path === "/erase") await replicator.eraseOlder();

      return response.end(JSON.stringify(replicator.status()));
    } catch (error) {
      response.statusCode = 503;

      return response.end(JSON.stringify(messageOf(error)));
    }
  });

  await once(server.listen(0, LOOPBACK), "listening");
  const close = (): void => server.close().closeAllConnections();

  try {
    const address = server.address();
    writePrivateFile(markPath(store), { url, token, port: isObject(address) && address.port });
  } catch (error) {
    close();
    throw error;
  }

  return close;
}

/** Undefined if its server is not running. */
async function ask(
  { port, token }: Mark,
  path: string,
  signal?: AbortSignal,
): Promise<IncomingMessage | undefined> {
  const headers = { authorization: token };
  const asking = request({
    host: LOOPBACK,
    port,
    path,
    headers,
    method: "POST",
    agent: false,
    signal,
  });
  const [response]: (IncomingMessage | undefined)[] = await once(asking.end(), "response").catch(
    () => [],
  );

  if (response?.statusCode === 503) fail("replica_unavailable", String(await json(response)));
  if (response?.statusCode === 200) return response;

  return void response?.destroy();
}

/** Some other program may have the port of a server that is gone. */
async function statusIn(response?: IncomingMessage): Promise<ReplicaStatus | undefined> {
  return response && statusSchema.safeParse(await json(response).catch(() => undefined)).data;
}

/** Undefined if its server is not running. */
export async function statusOf(mark: Mark): Promise<ReplicaStatus | undefined> {
  return statusIn(await ask(mark, "/status", AbortSignal.timeout(STATUS_MS)));
}

export async function apart<Result>(mark: Mark, work: () => Promise<Result>): Promise<Result> {
  const pause = (await statusOf(mark)) && (await ask(mark, "/apart"));

  try {
    return await work();
  } finally {
    pause?.destroy();
  }
}

export async function eraseOlder(mark: Mark): Promise<void> {
  if (!((await statusOf(mark)) && (await statusIn(await ask(mark, "/erase")))))
    fail("replica_unavailable", `The server that keeps ${mark.url} is not running.`);
}
