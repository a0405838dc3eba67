import { chmodSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type writeFileAtomic from "write-file-atomic";

const OWNER_WRITES = 0o200;

/**
 * Replaces a file in one step, so that no reader sees half of it. Without `mode` it keeps its own.
 * A link is replaced too, and not followed: one that came with a clone may lead anywhere.
 */
export function writeAtomically(
  path: string,
  text: string,
  { mode, flush = true }: { mode?: number; flush?: boolean } = {},
): void {
  const { sync }: typeof writeFileAtomic = createRequire(import.meta.url)("write-file-atomic");

  mkdirSync(dirname(path), { recursive: true });
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);

  sync(path, "", {
    mode,
    fsync: flush,
    // The library's own write takes a short one for success, so a full disk would cut the file.
    tmpfileCreated(draft) {
      if (!(lstatSync(draft).mode & OWNER_WRITES)) chmodSync(draft, OWNER_WRITES);
      writeFileSync(draft, text);
    },
  });
}
