import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fail, messageOf, whenFree, writePrivateFile } from "../../sdk/index.js";
import { demandVacant, withDraftOf } from "../files.js";
import { changeCopy, damageIn, type Folders, isDiskFault, takeFolders } from "./backup.js";

/** SQLite would play a lost store's log over the restored one. */
const SQLITE_FILES = ["wal", "shm", "journal"];

const OCCUPIED = {
  field: "store",
  remedy: "Stop all that uses it and move it away, or name a new file.",
};

interface Unpacked {
  position: number;
  folders?: Folders;
  /** For a replica: whether its server had stopped cleanly, so that nothing is lost. */
  isWhole?: boolean;
}

export interface Restored extends Omit<Unpacked, "folders"> {
  store: string;
  files?: Record<string, number>;
  setAside?: string;
}

/** Turns a copy of the backup into a plain store, and gives what it carried. */
function unpack(draft: string, backup: string): Unpacked {
  try {
    const damage = damageIn(draft);
    if (damage) throw new Error(damage);

    return changeCopy(draft, (copy) => {
      const head = copy.prepare<[], { seq: number | null }>("SELECT max(seq) AS seq FROM journal");
      const position = head.get()?.seq ?? 0;

      // A backup does not list itself, and a purge must still name it.
      copy.prepare("REPLACE INTO backups VALUES (?, ?)").run(backup, position);

      return { position, folders: takeFolders(copy) };
    });
  } catch (error) {
    if (isDiskFault(error)) throw error;

    return fail("file_broken", `${backup} is not a whole backup (${messageOf(error)}).`);
  }
}

/** They may be newer than the backup, as a secret saved since would be, so none is deleted. */
function setAside(store: string, suffixes: string[]): string | undefined {
  const left = suffixes.map((suffix) => `${store}-${suffix}`).filter((path) => existsSync(path));
  if (left.length === 0) return undefined;

  const folder = mkdtempSync(`${store}-replaced-`);
  for (const path of left) renameSync(path, join(folder, basename(path)));

  return folder;
}

/** The store's own file comes last, so there is no moment at which it runs without its policies. */
export function restoreTo(
  path: string,
  fill: (draft: string) => Unpacked | Promise<Unpacked>,
): Promise<Restored> {
  const store = resolve(path);
  const isNewFolder = !existsSync(dirname(store));

  demandVacant(store, OCCUPIED);

  return withDraftOf(store, async (draft) => {
    if (isNewFolder) writeFileSync(join(dirname(store), ".gitignore"), "*\n");

    const { folders, ...unpacked } = await fill(draft);
    demandVacant(store, OCCUPIED);
    const aside = setAside(store, [...SQLITE_FILES, ...(folders ?? []).map(({ name }) => name)]);

    for (const { name, files } of folders ?? []) {
      for (const [file, value] of Object.entries(files)) {
        writePrivateFile(join(`${store}-${name}`, file), value);
      }
    }

    whenFree(() => renameSync(draft, store));
    const counts = folders?.map(({ name, files }) => [name, Object.keys(files).length]);

    return { store, ...unpacked, files: counts && Object.fromEntries(counts), setAside: aside };
  });
}

export function restoreBackup(request: { file: string; store: string }): Promise<Restored> {
  const backup = resolve(request.file);

  if (!statSync(backup, { throwIfNoEntry: false })?.isFile()) {
    fail("file_unreadable", `There is no file ${backup}.`, { field: "file" });
  }
  if (statSync(`${backup}-wal`, { throwIfNoEntry: false })?.size) {
    fail("file_broken", `${backup} is a store with changes in its -wal file, and not a backup.`, {
      remedy: "Make a backup of it with `recall backup --db`, and restore that.",
    });
  }

  return restoreTo(request.store, (draft) => {
    copyFileSync(backup, draft);
    chmodSync(draft, 0o600);

    return unpack(draft, backup);
  });
}
