import { type Context, plural } from "../../sdk/index.js";
import type { Gap, Module } from "../model.js";
import type { Language } from "./language.js";
import { ModuleReader, type Resolve } from "./module-reader.js";
import { parseFiles } from "./parser.js";
import { LanguageServer, Unanswered } from "./server.js";
import { staleFiles } from "./stale.js";
import { Targets } from "./targets.js";
import type { SourceFile, Tree } from "./tree.js";

const PROGRESS_EVERY_MS = 2000;

export interface Reading {
  modules: Module[];
  /** The files that a server was asked about. */
  read: string[];
  gaps: Gap[];
}

export type Surroundings = Pick<Context, "notice" | "signal">;

/** The files of one language. Its server is started only if there is something to ask. */
class Session {
  readonly modules = new Map<string, Module>();
  readonly read: string[] = [];
  readonly gaps = new Map<string, string>();
  readonly #language: Language;
  readonly #root: string;
  readonly #context: Surroundings;
  readonly #signal: AbortSignal;
  readonly #targets: Targets;
  #server: LanguageServer | undefined;

  constructor(language: Language, root: string, kept: Module[], context: Surroundings) {
    this.#language = language;
    this.#root = root;
    this.#context = context;
    this.#signal = context.signal();
    this.#targets = new Targets(root);

    for (const module of kept) this.#keep(module);
  }

  async readFiles(files: SourceFile[], adjective: string): Promise<void> {
    if (files.length === 0) return;

    const { name } = this.#language;
    this.#context.notice(`Reading ${plural(files.length, `${adjective}${name} file`)}.`);

    const [server, parsed] = await Promise.all([
      this.#server ?? this.#start(),
      parseFiles(files, this.#signal),
    ]);
    const readers: ModuleReader[] = [];

    for (const [file, { flaw }] of parsed) if (flaw) this.gaps.set(file, flaw);

    // All are opened first: a server may load its project again after each.
    for (const file of files) await server.open(file);

    for (const file of files) {
      const reader = new ModuleReader(
        file,
        await this.#orGap(file.file, server.symbols(file.file)),
        parsed.get(file.file),
      );

      this.#targets.add(file.file, reader.module);
      for (const bound of reader.boundNames) this.#targets.names.add(bound);
      readers.push(reader);
    }

    const resolve: Resolve = async (source, offset, word) => {
      const asked = server.definitions(source.file, source.positionAt(offset));
      const locations = await this.#orGap(source.file, asked);

      return locations.flatMap((location) => this.#targets.at(location, word, source.file));
    };

    const progress = this.#progress(files.length);

    for (const [done, reader] of readers.entries()) {
      const { file } = reader.module;
      const isMissing = (specifier: string) => this.#targets.isMissing(file, specifier);
      const module = await reader.link(this.#targets.names, resolve, isMissing);

      this.#keep(this.gaps.has(file) ? { ...module, digest: "" } : module);
      this.read.push(file);
      progress(done + 1);
    }
  }

  close(): void {
    this.#signal.removeEventListener("abort", this.#interrupt);
    this.#server?.stop();
  }

  readonly #interrupt = (): void => void this.#server?.abandon("was interrupted");

  async #start(): Promise<LanguageServer> {
    this.#server = await LanguageServer.start(this.#language, this.#root);
    this.#signal.addEventListener("abort", this.#interrupt);
    if (this.#signal.aborted) this.#interrupt();

    await this.#server.initialize();

    return this.#server;
  }

  /** Speaks at most once for each tenth of the files, and not at all for a short job. */
  #progress(total: number): (done: number) => void {
    let last = { done: 0, time: performance.now() };

    return (done) => {
      const time = performance.now();
      if (done - last.done < total / 10 || time - last.time < PROGRESS_EVERY_MS) return;

      this.#context.notice(`Read ${done} of ${total}.`);
      last = { done, time };
    };
  }

  #keep(module: Module): void {
    this.modules.set(module.file, module);
    this.#targets.add(module.file, module);
  }

  async #orGap<Item>(file: string, answer: Promise<Item[]>): Promise<Item[]> {
    try {
      return await answer;
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      this.gaps.set(file, error.reason);

      return [];
    }
  }
}

async function readLanguage(
  language: Language,
  tree: Tree,
  earlier: Module[],
  context: Surroundings,
): Promise<Reading> {
  const files = [...tree.files.values()].filter((file) => file.language === language);
  const before = new Map(earlier.map((module) => [module.file, module]));
  const isChanged = ({ file, digest }: SourceFile): boolean => before.get(file)?.digest !== digest;
  const [changed, unchanged] = [files.filter(isChanged), files.filter((file) => !isChanged(file))];

  const kept = unchanged.flatMap(({ file }) => before.get(file) ?? []);
  const session = new Session(language, tree.root, kept, context);

  try {
    await session.readFiles(changed, earlier.length > 0 ? "changed " : "");

    const touched = [...changed, ...earlier.filter(({ file }) => !session.modules.has(file))];
    const changes = touched.map(({ file }) => ({
      before: before.get(file),
      after: session.modules.get(file),
    }));

    await session.readFiles(staleFiles(earlier, changes, unchanged), "dependent ");
  } finally {
    session.close();
  }

  const gaps = Array.from(session.gaps, ([file, reason]) => ({ file, reason }));

  return { modules: [...session.modules.values()], read: session.read, gaps };
}

/** The modules of a tree. Those of `earlier` are kept wherever no change can have reached them. */
export async function readModules(
  tree: Tree,
  earlier: Module[],
  context: Surroundings,
): Promise<Reading> {
  const readings: Reading[] = [];

  for (const language of new Set(Array.from(tree.files.values(), (file) => file.language))) {
    const own = earlier.filter((module) => module.language === language.name);
    readings.push(await readLanguage(language, tree, own, context));
  }

  return {
    modules: readings.flatMap(({ modules }) => modules),
    read: readings.flatMap(({ read }) => read),
    gaps: [...tree.gaps, ...readings.flatMap(({ gaps }) => gaps)],
  };
}
