import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { IN_MEMORY } from "../../kernel/index.js";
import { fail, messageOf } from "../../schemas/index.js";
import { canonical, findRepository, upwards } from "./repository.js";

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function storeIn(folder: string): string {
  return join(folder, ".recall", "recall.sqlite3");
}

function homeStore(): string {
  return storeIn(canonical(homedir()));
}

/** The home store holds many projects, so reads in it are scoped to the current one. */
export function isHomeStore(path: string): boolean {
  return canonical(path) === canonical(homeStore());
}

function nearestStore(cwd: string): string | undefined {
  const repository = findRepository(cwd);

  for (const folder of upwards(canonical(cwd))) {
    const places = folder === repository?.root ? [folder, repository.mainRoot] : [folder];
    const found = places.map(storeIn).find((path) => existsSync(path));
    if (found) return found;
  }

  return undefined;
}

/** `db`, else RECALL_DB, else the nearest `.recall` at or above the folder, else the home store. */
export function locateStore(db: string | undefined, { cwd, env }: Surroundings): string {
  // An unset shell variable must not send a write to some other store.
  if (db === "") fail("usage", "The store's path is empty.", { field: "db" });

  const chosen = db ?? (env.RECALL_DB || undefined);
  if (chosen === IN_MEMORY) return chosen;

  return chosen === undefined ? (nearestStore(cwd) ?? homeStore()) : resolve(cwd, chosen);
}

/** `server`, else RECALL_URL. A store that is named with `db` is used whatever RECALL_URL says. */
export function locateServer(
  { db, server }: { db?: string; server?: string },
  env: NodeJS.ProcessEnv,
): URL | undefined {
  if (db !== undefined && server !== undefined)
    fail("usage", "Name a store or a server, not both.");

  const typed = (server ?? (db === undefined ? env.RECALL_URL || undefined : undefined))?.trim();
  if (typed === undefined) return undefined;

  const url = URL.canParse(typed) ? new URL(typed) : undefined;

  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    fail("usage", "The server's address is not an http(s) URL, or it holds a password.", {
      field: "server",
      remedy: "Give it as in https://recall.example.com, and the token in RECALL_TOKEN.",
    });
  }

  return new URL(url.pathname.replace(/\/?$/, "/"), url.origin);
}

/** Makes a `.recall` folder that git ignores, without touching the repository's own files. */
export function prepareStoreFolder(path: string): void {
  const ignore = join(dirname(path), ".gitignore");

  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
  } catch (error) {
    fail("store_unavailable", `The store's folder cannot be made (${messageOf(error)}).`);
  }
}

export function loginName(env: NodeJS.ProcessEnv): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return env.USER || env.USERNAME || "unknown";
  }
}
