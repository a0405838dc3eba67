import { type Import, isCallable, isType, keyOf, type Link, type Module } from "../model.js";
import { type Answers, encodeAnswers, type Recalled, recalledFrom } from "./answers.js";
import { matches } from "./language.js";
import type { Parsed } from "./parser.js";
import type { DocumentSymbol } from "./protocol.js";
import { type Source, sourceOf, WORD } from "./source.js";
import type { Doubt } from "./stale.js";
import { coverageOf, findStatements, type Statement } from "./statements.js";
import {
  addShapes,
  type Declaration,
  declarationsOf,
  namesBase,
  ownersOf,
  sealedFrom,
} from "./symbols.js";
import type { Target, Targets } from "./targets.js";
import type { SourceFile } from "./tree.js";

/** Where the server says that the word at an offset is defined, within the codebase. */
export type Resolve = (source: Source, offset: number, word: string) => Promise<Target[]>;

const QUESTIONS_AT_ONCE = 256;
const GLANCE = 200;
const TIMINGS: Import["timing"][] = ["eager", "lazy", "type"];

const DEFAULT_EXPORT =
  /\b(?:export\s+default\b|module\.exports\s*=)[\s*]*(?:(?:async|function|abstract|class)\b[\s*]*)*(?<name>[\w$]+)?/;
const REQUIRED_BEFORE = /\brequire\(["'](?:node:)?([\w@/.-]+)["']\)\.$/;
const CALL_AFTER = /^\s*(?:\?\.|!)?(?:<[^();]*>)?\(/;
const CALL_BEFORE = /(?:\bnew\s+(?:[\w$]+\.)*|@|(?<![\w$)\]])<)$/;

/** Such as `db.pool.` before `query`. It starts with a dot where the receiver is no name. */
function chainBefore(before: string): string {
  if (!/(?<!\.\.)\.$/.test(before)) return "";

  const joined = before.replace(/\s+/g, " ").replace(/ ?[?!]?\./g, ".");

  return joined.split(/[^\w$.]|\.{3}/).at(-1) ?? "";
}

/** Reads one file in steps, each after all files have taken the last: symbols, imports, links. */
export class ModuleReader {
  readonly module: Module;
  readonly #source: Source;
  readonly #statements: Statement[];
  readonly #knowsImports: boolean;
  readonly #inStatement: Uint8Array;
  readonly #declarations: Declaration[];
  readonly #ownerAt: (offset: number) => Declaration | undefined;
  readonly #sealed: Map<Declaration, number>;
  /** For each imported name, its module and what it is called there. */
  readonly #origins = new Map<string, string>();
  readonly #links = new Map<string, Link>();
  readonly #imports = new Map<string, Import>();
  readonly #outsideCalls = new Map<string, Module["outsideCalls"][number]>();
  /** Only a parser tells every name that a file binds, which an answer's reuse rests on. */
  readonly #keepsAnswers: boolean;
  readonly #answers: Answers = new Map();
  #recalled: Recalled | undefined;

  constructor(file: SourceFile, found: DocumentSymbol[], parsed?: Parsed) {
    const source = sourceOf(file);

    this.#source = source;
    this.#statements = parsed?.statements ?? findStatements(source);
    this.#knowsImports = parsed ? !parsed.flaw : source.language.imports !== undefined;
    this.#inStatement = coverageOf(this.#statements, source);
    this.#declarations = declarationsOf(found, source, this.#inStatement);
    this.#ownerAt = ownersOf(this.#declarations, source);
    this.#sealed = new Map(this.#declarations.map((each) => [each, sealedFrom(each, source)]));
    this.#keepsAnswers = parsed !== undefined && !parsed.flaw;
    addShapes(this.#sealed, source);

    for (const { module, names } of this.#statements) {
      for (const { name, original } of module ? names : []) {
        const origin = [module?.specifier.replace(/^node:/, ""), original];
        this.#origins.set(name, origin.filter(Boolean).join("."));
      }
    }

    this.module = {
      file: file.file,
      language: file.language.name,
      digest: file.digest,
      symbols: [...new Set(this.#declarations.map(({ symbol }) => symbol))],
      imports: [],
      links: [],
      bindings: [],
      outsideCalls: [],
      brokenImports: [],
    };
  }

  /** Takes over what still holds of an earlier reading of the same text. */
  recall(earlier: Module, doubt: Doubt, targets: Targets): void {
    const source = this.#source;
    // What it imports under another name is known only by that name in the rest of the file.
    const importsAltered = this.#statements.some(({ start, end }) =>
      source.code
        .slice(start, end)
        .match(WORD)
        ?.some((word) => doubt.names.has(word)),
    );

    if (earlier.answers !== undefined && !doubt.imports && !importsAltered) {
      this.#recalled = recalledFrom(earlier, source, doubt, targets);
    }
  }

  async bind(targets: Targets, resolve: Resolve): Promise<void> {
    const ask = async (offset: number, word: string): Promise<Target[]> => {
      const found =
        this.#recalled?.(offset, word, true) ?? (await resolve(this.#source, offset, word));
      if (found.length > 0) this.#answers.set(offset, found);

      return found;
    };

    for (const statement of this.#statements) await this.#follow(statement, targets, ask);

    this.#bindDefault();
  }

  async link(targets: Targets, resolve: Resolve): Promise<Module> {
    const source = this.#source;
    const bound = new Set(this.#statements.flatMap(({ names }) => names.map(({ name }) => name)));
    const declared = new Set(this.#declarations.map(({ nameStart }) => nameStart));
    const keywords = new Set(source.language.keywords);
    const words = [...source.bare.matchAll(WORD)].filter(
      ({ 0: word, index }) =>
        !this.#inStatement[index] &&
        !declared.has(index) &&
        (!keywords.has(word) || source.bare[index - 1] === "."),
    );

    for (let next = 0; next < words.length; next += QUESTIONS_AT_ONCE) {
      const batch = words.slice(next, next + QUESTIONS_AT_ONCE);
      const answers = await Promise.all(
        batch.map(({ 0: word, index }) =>
          targets.offers(word) || bound.has(word)
            ? (this.#recalled?.(index, word, false) ?? resolve(source, index, word))
            : [],
        ),
      );

      for (const [at, { 0: word, index }] of batch.entries()) this.#use(word, index, answers[at]);
    }

    const module = {
      ...this.module,
      imports: [...this.#imports.values()],
      links: [...this.#links.values()],
      outsideCalls: [...this.#outsideCalls.values()],
    };

    return this.#keepsAnswers
      ? { ...module, answers: encodeAnswers(this.#answers, module) }
      : module;
  }

  async #follow(
    statement: Statement,
    targets: Targets,
    ask: (offset: number, word: string) => Promise<Target[]>,
  ): Promise<void> {
    const { module, names, star, start } = statement;
    const source = this.#source;
    const forwarded = statement.forwarded || undefined;
    const line = source.lineAt(start);

    const [named = [], ...bound] = await Promise.all([
      module ? ask(module.offset, "") : [],
      ...names.map(({ name, offset }) => ask(offset, name)),
    ]);

    for (const [at, { name }] of names.entries()) {
      for (const { file, symbol } of bound[at] ?? []) {
        const to = keyOf(file, symbol?.name);

        if (to !== source.file) this.module.bindings.push({ name, to, forwarded });
        if (!forwarded || !symbol) continue;

        if (file === source.file) this.#export(symbol.name);
        else this.#link({ to, kind: "export", line });
      }
    }

    if (!module) return;

    const inFunction = isCallable(this.#ownerAt(start)?.symbol.kind ?? "");
    const timing = statement.timing === "eager" && inFunction ? "lazy" : statement.timing;
    const files = this.#importedFiles(named, bound);

    for (const to of files) {
      this.#import({ to, line, timing });
      if (star) this.module.bindings.push({ name: "*", to, forwarded });
    }

    if (files.length === 0 && targets.isMissing(source.file, module.specifier)) {
      this.module.brokenImports.push({ specifier: module.specifier, line });
    }
  }

  /** Importers call a default export what they like, so its name tells nothing of who uses it. */
  #bindDefault(): void {
    const { file, bare } = this.#source;
    const match = DEFAULT_EXPORT.exec(bare);
    const to = keyOf(file, match?.groups?.name ?? "default");

    if (match) this.module.bindings.push({ name: "default", to, forwarded: true });
  }

  #importedFiles(named: Target[], bound: Target[][]): string[] {
    if (!this.#source.language.submodules) return named.slice(0, 1).map(({ file }) => file);

    const [targets, modules] = [bound.flat(), bound.flat().filter(({ whole }) => whole)];
    const needsPackage = targets.length === 0 || modules.length < targets.length;
    const through = named.length > 0 ? named : targets;

    return [...modules, ...(needsPackage ? through : [])]
      .map(({ file }) => file)
      .filter((file) => file !== this.#source.file);
  }

  #export(name: string): void {
    const { code, language } = this.#source;

    for (const { symbol, start, nameEnd } of this.#declarations) {
      const isMember =
        symbol.owner === name && !matches(language.hidden, code.slice(start, nameEnd));
      if (symbol.name === name || isMember) symbol.exported = true;
    }
  }

  #use(word: string, offset: number, targets: Target[] = []): void {
    const source = this.#source;
    const owner = this.#ownerAt(offset);
    const [from, line] = [owner?.symbol.name, source.lineAt(offset)];
    const before = source.bare.slice(Math.max(0, offset - GLANCE), offset);
    const after = source.bare.slice(offset + word.length, offset + word.length + GLANCE);
    const called = CALL_AFTER.test(after);

    const isLocal = ({ file, symbol }: Target): boolean =>
      file === source.file && (!symbol || symbol.name === from);

    const beyond = targets.filter((target) => !isLocal(target));

    // That a name is local matters only for a call, which would else be taken to lead outside.
    if (beyond.length > 0) this.#answers.set(offset, beyond);
    else if (called && targets.length > 0) this.#answers.set(offset, undefined);

    // A name from a package that is not installed leads no further than its import.
    if (targets.length === 0 || (this.#origins.has(word) && beyond.length === 0)) {
      if (called) this.#callOutside({ from, name: this.#spelled(word, offset), line });

      return;
    }

    for (const { file, symbol, whole } of beyond) {
      // Where its statements are unknown, what a file uses is taken for what it imports.
      if (!this.#knowsImports && file !== source.file) {
        this.#import({ to: file, line, timing: "eager" });
      }
      if (whole) continue;

      const isBase = owner && isType(symbol?.kind ?? "") && namesBase(owner, offset, source);
      const isCall = (called || CALL_BEFORE.test(before)) && symbol?.kind !== "type";
      const kind = isBase ? "extends" : isCall ? "call" : "reference";
      const inner = (owner && offset >= (this.#sealed.get(owner) ?? Infinity)) || undefined;

      this.#link({ from, to: keyOf(file, symbol?.name), kind, line, inner });
    }
  }

  /** The callee as written, but with an imported first name replaced by where it comes from. */
  #spelled(word: string, offset: number): string {
    const before = this.#source.code.slice(Math.max(0, offset - GLANCE), offset);
    const required = REQUIRED_BEFORE.exec(before)?.[1];
    if (required) return `${required}.${word}`;

    const [first = "", ...rest] = `${chainBefore(before)}${word}`.split(".");

    return [this.#origins.get(first) ?? first, ...rest].join(".");
  }

  #callOutside(call: Module["outsideCalls"][number]): void {
    const key = `${call.from} ${call.name}`;
    if (!this.#outsideCalls.has(key)) this.#outsideCalls.set(key, call);
  }

  #link(link: Link): void {
    const key = `${link.from} ${link.kind} ${link.to}`;
    const earlier = this.#links.get(key);

    this.#links.set(key, earlier ? { ...earlier, inner: earlier.inner && link.inner } : link);
  }

  /** Of several imports of one module, the one that runs soonest stands. */
  #import(found: Import): void {
    const earlier = this.#imports.get(found.to);

    if (!earlier || TIMINGS.indexOf(found.timing) < TIMINGS.indexOf(earlier.timing)) {
      this.#imports.set(found.to, found);
    }
  }
}
