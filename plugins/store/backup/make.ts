import { existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Context, fail, IN_MEMORY, toIso } from "../../sdk/index.js";
import { changeCopy, withDraftOf } from "./copy.js";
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

  // The CLI opens an empty store in memory where there is none.
  if (store.path === IN_MEMORY && context.read(({ journal }) => journal.head().seq) === 0) {
    fail("not_found", "There is no store here.");
  }
  if (existsSync(path)) {
    fail("file_unwritable", `${path} exists already.`, { remedy: "Name a new file." });
  }

  return withDraftOf(path, async (draft) => {
    const folders = await foldersBeside(context);
    const { position } = await store.backUp(draft, path);

    // The store names its channels and pins its plugins, so the files must be of the same moment.
    if (!isDeepStrictEqual(folders, await foldersBeside(context))) {
      fail("store_busy", "A channel, a plugin or a secret changed during the backup.");
    }

    changeCopy(draft, (copy) => putFolders(copy, folders));
    renameSync(draft, path);

    return { path, position };
  });
}
