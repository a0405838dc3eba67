import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Context, fail, toIso } from "../../sdk/index.js";
import { demandStore } from "../archive/files.js";
import { createFile } from "../draft.js";
import { changeCopy } from "./copy.js";
import { foldersBeside, putFolders } from "./folders.js";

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
