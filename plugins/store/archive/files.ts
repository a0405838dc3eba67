// A snapshot is read, and an import is committed, synchronously. So a pipe is never read or written
// directly: a slow one would hold the snapshot or the lock.
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  renameSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Context, fail, IN_MEMORY, messageOf, RecallError } from "../../sdk/index.js";

export const STANDARD_STREAM = "-";

/** Lends a path in a private folder, which is removed afterwards. */
async function withDraft<Result>(
  near: string,
  use: (path: string) => Result | Promise<Result>,
): Promise<Result> {
  let folder: string | undefined;

  try {
    folder = mkdtempSync(join(near, ".recall-"));

    return await use(join(folder, "draft"));
  } catch (error) {
    if (error instanceof RecallError) throw error;

    return fail("file_unwritable", `A file in ${near} cannot be written (${messageOf(error)}).`);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Has `write` fill a new file, and hands that over whole or not at all. */
export function deliver<Result>(file: string, write: (path: string) => Result): Promise<Result> {
  const toStdout = file === STANDARD_STREAM;

  if (!toStdout && existsSync(file)) {
    fail("file_unwritable", `${file} exists already.`, {
      field: "file",
      remedy: "Name a new file.",
    });
  }

  return withDraft(toStdout ? tmpdir() : dirname(resolve(file)), async (draft) => {
    const result = write(draft);

    if (toStdout) await pipeline(createReadStream(draft), process.stdout, { end: false });
    else renameSync(draft, file);

    return result;
  });
}

export async function receive<Result>(
  file: string,
  read: (path: string) => Result | Promise<Result>,
): Promise<Result> {
  if (file !== STANDARD_STREAM) return read(file);

  return withDraft(tmpdir(), async (draft) => {
    await pipeline(process.stdin, createWriteStream(draft));

    return read(draft);
  });
}

/** The CLI opens an empty store in memory where there is none. That must not pass for the real one. */
export function demandStore({ store, read }: Context): void {
  if (store.path === IN_MEMORY && read(({ journal }) => journal.head().seq) === 0) {
    fail("not_found", "There is no store here.");
  }
}
