import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Gap } from "../model.js";
import { slashed } from "./files.js";
import { type Parsed, parseFiles } from "./parser.js";
import type { Surroundings } from "./read-modules.js";
import { LanguageServer, Unanswered } from "./server.js";
import { Source, WORD } from "./source.js";
import { coverageOf, findStatements, type Statement } from "./statements.js";
import type { SourceFile, Tree } from "./tree.js";

const RECEIVER = /([\p{ID_Continue}$]+)\??\.$/u;
const GLANCE = 100;

/** A place where a file relies on another. */
export interface Reliance {
  /** The same for the same reliance in another version of the file. */
  key: string;
  /** As in "imports `total` from ./cart.js". */
  what: string;
  line: number;
  resolves: boolean;
  /** It is the import of an altered name from a file of the codebase. */
  importsAltered?: boolean;
}

export interface CodeError {
  code: string;
  message: string;
  line: number;
  /** The text of that line. */
  text: string;
  /** The words of that line, up to the end of what is wrong. */
  leading: string[];
  /** It lies in an import of a file of the codebase. */
  inOwnImport: boolean;
}

/** What a server says of one file's footing. */
export interface Probe {
  reliances: Reliance[];
  errors: CodeError[];
}

export interface Questions {
  /** The names that the change added, removed or pointed elsewhere. */
  altered: ReadonlySet<string>;
  /** Whether to have a file's types checked, which costs far more. */
  checks(file: string): boolean;
}

class FileProbe {
  readonly #server: LanguageServer;
  readonly #tree: Tree;
  readonly #source: Source;
  readonly #altered: ReadonlySet<string>;
  readonly #statements: Statement[];
  readonly #ownImports: Statement[] = [];

  constructor(
    server: LanguageServer,
    tree: Tree,
    file: SourceFile,
    altered: ReadonlySet<string>,
    parsed?: Parsed,
  ) {
    this.#server = server;
    this.#tree = tree;
    this.#source = new Source(file);
    this.#altered = altered;
    this.#statements = parsed?.statements ?? findStatements(this.#source);
  }

  async run(checked: boolean): Promise<Probe> {
    const imports = await Promise.all(this.#statements.map((each) => this.#imported(each)));
    const reliances = [...imports.flat(), ...(await this.#used())];

    return { reliances, errors: checked ? await this.#errors() : [] };
  }

  /** A server may name the path that an import spells, though nothing is there. */
  async #filesAt(offset: number): Promise<string[]> {
    const source = this.#source;
    const locations = await this.#server.definitions(source.file, source.positionAt(offset));

    return locations.flatMap(({ uri }) => {
      if (!uri.startsWith("file:")) return uri;

      const path = fileURLToPath(uri);

      return existsSync(path) ? slashed(this.#tree.root, path) : [];
    });
  }

  /** A name that is not found there leads no further than its own import. */
  async #imported(statement: Statement): Promise<Reliance[]> {
    const { module, names, start } = statement;
    if (!module) return [];

    const { specifier, offset } = module;
    const elsewhere = async (at: number): Promise<string[]> =>
      (await this.#filesAt(at)).filter((file) => file !== this.#source.file);

    const [files, line] = [await this.#filesAt(offset), this.#source.lineAt(start)];
    const isOwn = files.some((file) => this.#tree.files.has(file));
    if (isOwn) this.#ownImports.push(statement);

    const bound = names.map(async ({ name, original = name, offset: at }) => ({
      key: `name ${original} ${name}`,
      what: `imports ${original} from ${specifier}`,
      line,
      resolves: (await elsewhere(at)).length > 0,
      importsAltered: isOwn && this.#altered.has(original),
    }));

    return [
      {
        key: `module ${specifier}`,
        what: `imports ${specifier}`,
        line,
        resolves: files.length > 0,
      },
      ...(await Promise.all(bound)),
    ];
  }

  /** The altered names, and the members of what it imports. */
  #used(): Promise<Reliance[]> {
    const { bare } = this.#source;
    const inStatement = coverageOf(this.#statements, this.#source);
    const imported = new Set(
      this.#ownImports.flatMap(({ names }) => names.map(({ name }) => name)),
    );

    const uses = [...bare.matchAll(WORD)].flatMap(({ 0: word, index }) => {
      if (inStatement[index]) return [];

      const before = bare[index - 1] === "." ? bare.slice(Math.max(0, index - GLANCE), index) : "";
      const receiver = RECEIVER.exec(before)?.[1] ?? "";
      if (imported.has(receiver)) return { word, index, key: `member ${receiver} ${word}` };

      // Any other word is known by its line: on a new one it may be a string, or anything's member.
      return this.#altered.has(word)
        ? { word, index, key: `word ${word} ${this.#lineOf(index)}` }
        : [];
    });

    return Promise.all(
      uses.map(async ({ word, index, key }) => ({
        key,
        what: `uses ${word}`,
        line: this.#source.lineAt(index),
        resolves: (await this.#filesAt(index)).length > 0,
      })),
    );
  }

  #lineOf(offset: number): string {
    const { text } = this.#source;

    return text
      .slice(text.lastIndexOf("\n", offset - 1) + 1, this.#source.endOfLine(offset))
      .trim();
  }

  async #errors(): Promise<CodeError[]> {
    const source = this.#source;

    return (await this.#server.errors(source.file)).map(
      ({ code, message, range: { start, end } }) => {
        const offset = source.offsetAt(start);
        const lead = source.bare.slice(offset - start.character, source.offsetAt(end));

        return {
          code: `${code ?? ""}`,
          message,
          line: start.line + 1,
          text: this.#lineOf(offset),
          leading: lead.match(WORD) ?? [],
          inOwnImport: this.#ownImports.some((each) => each.start <= offset && offset < each.end),
        };
      },
    );
  }
}

/** Asks each language's server about these files of a tree. */
export async function probeFiles(
  tree: Tree,
  files: SourceFile[],
  { altered, checks }: Questions,
  context: Surroundings,
): Promise<{ probes: Map<string, Probe>; gaps: Gap[] }> {
  const probes = new Map<string, Probe>();
  const gaps: Gap[] = [];
  const signal = context.signal();
  const parsed = await parseFiles(files, signal);

  for (const [file, { flaw }] of parsed) if (flaw) gaps.push({ file, reason: flaw });

  for (const language of new Set(files.map((file) => file.language))) {
    const server = await LanguageServer.start(language, tree.root);
    const interrupt = (): void => void server.abandon("was interrupted");
    const isOwn = (file: SourceFile): boolean => file.language === language;

    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();

    try {
      await server.initialize();

      // All of them, since a script sees the globals only of those that are open.
      for (const file of [...tree.files.values()].filter(isOwn)) await server.open(file);

      for (const file of files.filter(isOwn)) {
        try {
          probes.set(
            file.file,
            await new FileProbe(server, tree, file, altered, parsed.get(file.file)).run(
              checks(file.file),
            ),
          );
        } catch (error) {
          if (!(error instanceof Unanswered)) throw error;
          gaps.push({ file: file.file, reason: error.reason });
        }
      }
    } finally {
      signal.removeEventListener("abort", interrupt);
      server.stop();
    }
  }

  return { probes, gaps };
}
