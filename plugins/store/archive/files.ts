// A snapshot is read, and an import is committed, synchronously. So a pipe is never read or written
// directly: a slow one would hold the snapshot or the lock.
import { createReadStream, createWriteStream } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Context, fail, IN_MEMORY } from "../../sdk/index.js";
import { createFile, withDraftOf } from "../draft.js";

const STANDARD_STREAM = "-";

/** Has `write` fill a new file, and hands that over whole or not at all. */
export function deliver<Result>(file: string, write: (path: string) => Result): Promise<Result> {
  if (file !== STANDARD_STREAM) return createFile(file, write);

  return withDraftOf(join(tmpdir(), "stdout"), async (draft) => {
    const result = write(draft);
    await pipeline(createReadStream(draft), process.stdout, { end: false });

    return result;
  });
}

export async function receive<Result>(
  file: string,
  read: (path: string) => Result | Promise<Result>,
): Promise<Result> {
  if (file !== STANDARD_STREAM) return read(file);

  return withDraftOf(join(tmpdir(), "stdin"), async (draft) => {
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
