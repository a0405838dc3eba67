import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fail, messageOf, RecallError } from "../sdk/index.js";

type Use<Result> = (draft: string) => Result | Promise<Result>;

/** Lends a path in a private folder on the same disk as `path`, and removes the folder after. */
export async function withDraftOf<Result>(path: string, use: Use<Result>): Promise<Result> {
  let folder: string | undefined;

  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    folder = mkdtempSync(join(dirname(resolve(path)), ".recall-"));

    return await use(join(folder, "draft"));
  } catch (error) {
    if (error instanceof RecallError) throw error;

    return fail("file_unwritable", `${path} cannot be written (${messageOf(error)}).`);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Has `fill` write a draft, which then appears at `path` whole. It never replaces a file. */
export async function createFile<Result>(path: string, fill: Use<Result>): Promise<Result> {
  function demandVacant(): void {
    if (!existsSync(path)) return;

    fail("file_unwritable", `${path} exists already.`, {
      field: "file",
      remedy: "Name a new file.",
    });
  }

  demandVacant();

  return withDraftOf(path, async (draft) => {
    const result = await fill(draft);
    demandVacant();
    renameSync(draft, path);

    return result;
  });
}
