// A server listens on a socket that is named after it. On the same machine that shows at once whether
// it lives, so a restart after a crash need not wait for its lease.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isObject } from "../../sdk/index.js";

const SOCKET = "alive";

export interface Presence {
  holder: string;
  /** Private, and with a path short enough for sockets. */
  folder: string;
  close(): void;
}

function folderOf(holder: string): string {
  return join(tmpdir(), `recall-${holder}`);
}

export async function announce(): Promise<Presence> {
  const holder = randomBytes(8).toString("hex");
  const folder = folderOf(holder);
  const server = createServer((socket) => socket.destroy());

  mkdirSync(folder, { mode: 0o700 });
  await once(server.listen(join(folder, SOCKET)), "listening");

  return {
    holder,
    folder,
    close() {
      server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function presenceOf(holder: string): Promise<"alive" | "dead" | "unknown"> {
  const socket = connect(join(folderOf(holder), SOCKET));

  try {
    await once(socket, "connect");

    return "alive";
  } catch (error) {
    return isObject(error) && error.code === "ECONNREFUSED" ? "dead" : "unknown";
  } finally {
    socket.destroy();
  }
}

/** Removes what a holder that was killed has left on this machine. */
export async function clearAfter(holder: string): Promise<void> {
  if ((await presenceOf(holder)) === "dead")
    rmSync(folderOf(holder), { recursive: true, force: true });
}
