import { randomUUID } from "node:crypto";
import { link, mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../../sdk/index.js";
import { type Objects, unless } from "./objects.js";

/** What a writer that was killed may leave, and hidden files. */
const DRAFT = /^\.|\.json\./;

export function inFolder(root: string): Objects {
  async function write(name: string, text: string): Promise<void> {
    await mkdir(root, { mode: 0o700 }).catch(unless("EEXIST"));
    writeAtomically(join(root, name), text, { mode: 0o600 });
  }

  return {
    async list() {
      // A disk that is not mounted must not pass for an empty replica.
      await stat(dirname(root));
      const entries = await readdir(root, { withFileTypes: true }).catch(unless("ENOENT"));

      return (entries ?? [])
        .filter(({ name }) => !DRAFT.test(name))
        .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
    },
    read: (name) => readFile(join(root, name), "utf8"),
    write,
    async create(name, text) {
      const draft = `${name}.${randomUUID()}`;

      await write(draft, text);
      await link(join(root, draft), join(root, name))
        .catch(unless("EEXIST"))
        .finally(() => rm(join(root, draft)));
    },
    remove: (name) => rm(join(root, name), { recursive: true, force: true }),
  };
}
