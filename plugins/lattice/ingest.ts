import { type Context, digestOf, fail } from "../sdk/index.js";
import type { IngestRequest } from "./fields.js";
import { snapshotSchema } from "./model.js";
import { foldersDownTo, listFiles, realFolder, slashed } from "./read/files.js";
import { loadLanguages } from "./read/languages.js";
import { readModules } from "./read/read-modules.js";
import { readSettings, readTree } from "./read/tree.js";
import { type Ingested, summarySchema } from "./results.js";

/** Reads the files here, and reaches the store only by calls, so that it may be on a server. */
export async function ingest(context: Context, request: IngestRequest): Promise<Ingested> {
  const root = realFolder(request.dir);
  const settings = readSettings(root);
  const languages = loadLanguages(request.languages);
  const tree = readTree(root, languages, listFiles(root, settings.exclude));

  const path = slashed(foldersDownTo(root)[0] ?? root, root);
  const home = context.locate(root).project.replaceAll("\\", "/");
  const name = request.codebase ?? (path ? `${home}/${path}` : home);

  for (const { file, reason } of tree.gaps) context.notice(`${file} is left out: ${reason}.`);

  if (tree.files.size === 0) {
    const known = languages.flatMap(({ extensions }) => Object.keys(extensions)).join(" ");

    fail("not_found", `${root} has no source file that is not ignored.`, {
      field: "dir",
      remedy: `Name a folder with one of ${known}, or declare its language.`,
    });
  }

  const stored = snapshotSchema().parse(await context.call("lattice.snapshot", { name }));
  const { read, gaps, ...found } = await readModules(
    tree,
    request.full ? [] : stored.modules,
    context,
  );

  const before = new Map(stored.modules.map((module) => [module.file, module]));
  // A full reading knows nothing of what is stored, and need not store it again.
  const changed = found.changed.filter(
    (module) => !request.full || digestOf(module) !== digestOf(before.get(module.file)),
  );
  const removed = [...before.keys()].filter((file) => !tree.files.has(file));

  const update = { name, prefix: path && `${path}/`, settings, changed, removed };
  const summary = await context.call("lattice.save", { ...update, basedOn: stored.revision });
  const counts = { read: read.length, changed: changed.length, removed: removed.length };

  return { ...summarySchema().parse(summary), ...counts, gaps };
}
