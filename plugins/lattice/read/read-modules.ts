import { type Context, digestOf, plural, progressNotices } from "../../sdk/index.js";
import type { Gap, Module } from "../model.js";
import type { Language } from "./language.js";
import { ModuleReader, type Resolve } from "./module-reader.js";
import { parseFiles } from "./parser.js";
import { DEFINITIONS, SYMBOLS } from "./protocol.js";
import { type Starter, withServer } from "./server.js";
import { type Change, type Doubt, doubtsAbout } from "./stale.js";
import { Targets } from "./targets.js";
import type { SourceFile, Tree } from "./tree.js";

const FILES_AT_ONCE = 32;

export interface Reading {
  modules: Module[];
  /** The files that a server was asked about. */
  read: string[];
  /** Those of their modules that are not as they were. */
  changed: Module[];
  gaps: Gap[];
}

export type Surroundings = Pick<Context, "notice" | "signal">;

/** Most that differ do so in what is quick to compare. */
function isSame(module: Module, earlier?: Module): boolean {
  return (
    module.digest === earlier?.digest &&
    module.answers === earlier.answers &&
    digestOf(module) === digestOf(earlier)
  );
}

/** The same for two doubts about a module that the same questions would settle. */
function extentOf({ imports, types, names, keys }: Doubt, module?: Module): string {
  // A file that is read whole has only to be asked about any further words.
  if (imports || module?.answers === undefined) return `${names.size}`;

  const used = [...module.links, ...module.bindings];

  return [types, names.size, used.filter(({ to }) => keys.has(to)).length].join();
}

/** Adds the files of one language. Its server is started only if there is something to ask. */
async function readLanguage(
  language: Language,
  tree: Tree,
  earlier: Module[],
  reading: Reading,
  context: Surroundings,
): Promise<void> {
  const modules = new Map<string, Module>();
  const before = new Map(earlier.map((module) => [module.file, module]));
  const [read, gaps] = [new Set<string>(), new Map<string, string>()];
  const altered = new Map<string, Module>();
  const targets = new Targets(tree.root);
  const signal = context.signal();

  function keep(module: Module): void {
    modules.set(module.file, module);
    targets.add(module);
  }

  async function readFiles(
    files: SourceFile[],
    noun: string,
    started: Starter,
    doubts?: Map<SourceFile, Doubt>,
  ): Promise<void> {
    if (files.length === 0) return;

    const progress = progressNotices(context.notice);
    progress(`Reading ${plural(files.length, noun)}.`);

    async function outline() {
      const server = await started();

      // All are opened first: a server may load its project again after each.
      for (const file of files) await server.open(file);

      const symbols = [];

      for (let next = 0; next < files.length; next += FILES_AT_ONCE) {
        const some = files.slice(next, next + FILES_AT_ONCE);
        symbols.push(...(await Promise.all(some.map(({ file }) => server.ask(SYMBOLS, file)))));
      }

      return { server, symbols };
    }

    const [{ server, symbols }, parsed] = await Promise.all([outline(), parseFiles(files, signal)]);
    const readers = files.map(
      (file, at) => new ModuleReader(file, symbols[at] ?? [], parsed.get(file.file)),
    );

    for (const { module } of readers) targets.add(module);

    for (const [at, file] of files.entries()) {
      const [old, doubt] = [before.get(file.file), doubts?.get(file)];
      if (doubt && old?.digest === file.digest) readers[at]?.recall(old, doubt, targets);
    }

    const resolve: Resolve = async (source, offset, word) => {
      const locations = await server.ask(DEFINITIONS, source.file, source.positionAt(offset));

      return locations.flatMap((location) => targets.at(location, word, source.file));
    };

    for (const reader of readers) await reader.bind(targets, resolve);
    for (const { module } of readers) targets.add(module);

    for (const [done, reader] of readers.entries()) {
      const module = await reader.link(targets, resolve);
      const { file } = module;
      const reason = server.gaps.get(file) ?? parsed.get(file)?.flaw;

      const kept = reason ? { ...module, digest: "" } : module;

      keep(kept);
      read.add(file);
      if (isSame(kept, before.get(file))) altered.delete(file);
      else altered.set(file, kept);
      if (reason) gaps.set(file, reason);
      progress(`Read ${done + 1} of ${files.length}.`);
    }
  }

  const files = [...tree.files.values()].filter((file) => file.language === language);
  const isChanged = ({ file, digest }: SourceFile): boolean => before.get(file)?.digest !== digest;
  const [changed, unchanged] = [files.filter(isChanged), files.filter((file) => !isChanged(file))];

  for (const module of unchanged.flatMap(({ file }) => before.get(file) ?? [])) keep(module);

  await withServer(language, tree.root, signal, async (started) => {
    const noun = `${language.name} file`;
    await readFiles(changed, earlier.length > 0 ? `changed ${noun}` : noun, started);

    const changeOf = (file: string): Change => ({
      before: before.get(file),
      after: modules.get(file),
    });
    const touched = [...changed, ...earlier.filter(({ file }) => !modules.has(file))];
    const changes = touched.map(({ file }) => changeOf(file));
    const settled = new Map<SourceFile, string>();

    // What a dependent file turns out to mean is a change too, so this goes on until none is new.
    for (let known = 0; known < changes.length; ) {
      const doubts = doubtsAbout(unchanged.length > 0 ? files : [], earlier, changes);
      const stale: SourceFile[] = [];

      for (const [file, doubt] of doubts) {
        const extent = extentOf(doubt, isChanged(file) ? undefined : before.get(file.file));
        const isJustRead = known === 0 && isChanged(file);

        if (extent !== settled.get(file) && !isJustRead) stale.push(file);
        settled.set(file, extent);
      }

      known = changes.length;
      await readFiles(stale, `dependent ${noun}`, started, doubts);

      for (const { file } of stale) if (altered.has(file)) changes.push(changeOf(file));
    }
  });

  reading.modules.push(...modules.values());
  reading.read.push(...read);
  reading.changed.push(...altered.values());
  reading.gaps.push(...Array.from(gaps, ([file, reason]) => ({ file, reason })));
}

/** The modules of a tree. Those of `earlier` are kept wherever no change can have reached them. */
export async function readModules(tree: Tree, earlier: Module[], context: Surroundings) {
  const reading: Reading = { modules: [], read: [], changed: [], gaps: [...tree.gaps] };

  for (const language of new Set(Array.from(tree.files.values(), (file) => file.language))) {
    const own = earlier.filter((module) => module.language === language.name);
    await readLanguage(language, tree, own, reading, context);
  }

  return reading;
}
