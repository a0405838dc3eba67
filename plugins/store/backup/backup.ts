import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type Database from "better-sqlite3";
import * as z from "zod";
import {
  type Context,
  fail,
  IN_MEMORY,
  isObject,
  messageOf,
  parse,
  privateNames,
  readPrivateFile,
  STORE_FOLDERS,
  type StoreFolder,
  toIso,
} from "../../sdk/index.js";
import { createFile, demandStore } from "../files.js";
import { CARRIED } from "./stranded.js";

// A backup is a copy of the store, with a table that carries the private files beside it.

type Connection = Database.Database;

/** Changes a copy of a store in one transaction, without migrating it. The file then stands alone. */
export function changeCopy<Result>(path: string, change: (copy: Connection) => Result): Result {
  const Driver: typeof Database = createRequire(import.meta.url)("better-sqlite3");
  const copy = new Driver(path, { fileMustExist: true });

  try {
    copy.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON");
    const result = copy.transaction(change)(copy);

    // Closing would do the same, but would not say that the disk was full.
    copy.pragma("wal_checkpoint(TRUNCATE)");

    return result;
  } finally {
    copy.close();
  }
}

/** What is wrong with a copy's pages, if anything is. A fault of this disk is thrown. */
export function damageIn(path: string): string | undefined {
  try {
    const found = changeCopy(path, (copy) => copy.pragma("quick_check(1)", { simple: true }));

    return found === "ok" ? undefined : "it is damaged";
  } catch (error) {
    if (isDiskFault(error)) throw error;

    return messageOf(error);
  }
}

export function isDiskFault(error: unknown): boolean {
  return isObject(error) && /^SQLITE_(FULL|IOERR)/.test(String(error.code));
}

/** A name becomes a path when it is restored, so it must not lead out of its folder. */
export const foldersSchema = z.array(
  z.object({
    name: z.string().regex(/^(?!(wal|shm|journal|backups)$)[a-z][a-z0-9-]*$/),
    files: z.record(z.string().regex(/^[^/\\\0]+\.json$/), z.unknown()),
  }),
);

export type Folders = z.infer<typeof foldersSchema>;

/** A restore makes each file private, so one that came with a clone must not get into a backup. */
function privateValue(path: string): unknown {
  const file = readPrivateFile(path);

  return "value" in file
    ? file.value
    : fail("file_unreadable", `No whole backup can be made: ${file.problem}.`, {
        remedy: "If the file is yours, mend it and give it the mode 0600. If not, remove it.",
      });
}

function filesIn(store: string, { name, read = privateValue }: StoreFolder): Folders[number] {
  const folder = `${store}-${name}`;
  const names = store === IN_MEMORY ? [] : privateNames(folder).map((file) => `${file}.json`);

  return { name, files: Object.fromEntries(names.map((file) => [file, read(join(folder, file))])) };
}

export async function foldersBeside(context: Context): Promise<Folders> {
  const declared = await context.extensions(STORE_FOLDERS);
  const folders = declared.map((folder) => filesIn(context.store.path, folder));

  return parse(foldersSchema, folders, "folders");
}

/** An empty folder has a row too: a restore must not leave a later plugin in its place. */
function putFolders(copy: Connection, folders: Folders): void {
  copy.exec(`
    DROP TABLE IF EXISTS ${CARRIED};
    CREATE TABLE ${CARRIED} (name TEXT PRIMARY KEY, files TEXT NOT NULL) STRICT;
  `);

  for (const { name, files } of folders) {
    copy.prepare(`INSERT INTO ${CARRIED} VALUES (?, ?)`).run(name, JSON.stringify(files));
  }
}

/** Leaves no trace of them in the copy. Undefined if the backup is of the store's file alone. */
export function takeFolders(copy: Connection): Folders | undefined {
  if (!copy.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(CARRIED)) return undefined;

  const rows = copy.prepare<[], { name: string; files: string }>(`SELECT * FROM ${CARRIED}`).all();
  copy.exec(`DROP TABLE ${CARRIED}`);

  return foldersSchema.parse(rows.map(({ name, files }) => ({ name, files: JSON.parse(files) })));
}

function defaultPath({ store }: Context): string {
  const time = toIso(Date.now()).replace(/[-:.]/g, "");

  return join(`${store.path}-backups`, `${time}-${process.pid}.sqlite3`);
}

/** One file holds the store and the private files beside it, so it appears whole or not at all. */
export async function makeBackup(
  context: Context,
  file?: string,
): Promise<{ path: string; position: number }> {
  const { store } = context;
  const path = file === undefined ? defaultPath(context) : resolve(file);

  demandStore(context);

  return createFile(path, async (draft) => {
    const folders = await foldersBeside(context);
    const { position } = await store.backUp(draft, path);

    // The store names its channels and pins its plugins, so the files must be of the same moment.
    if (!isDeepStrictEqual(folders, await foldersBeside(context))) {
      fail("store_busy", "A channel, a plugin or a secret changed during the backup.");
    }

    changeCopy(draft, (copy) => putFolders(copy, folders));

    return { path, position };
  });
}
