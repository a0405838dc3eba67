import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type CodeSymbol, keyOf, type Module, offeredBy, shortName } from "../model.js";
import { slashed } from "./files.js";
import type { Location, Range } from "./protocol.js";

/** Where a name is defined. */
export interface Target {
  file: string;
  symbol?: CodeSymbol;
  /** The name stands for the module itself. */
  whole: boolean;
}

function holds([line, column, lastLine, lastColumn]: CodeSymbol["spans"][number], range: Range) {
  const { start, end } = range;

  return (
    (start.line - line || start.character - column) >= 0 &&
    (lastLine - end.line || lastColumn - end.character) >= 0
  );
}

/** Turns the server's locations into the codebase's modules and symbols. */
export class Targets {
  readonly #root: string;
  readonly #outlines = new Map<string, Module>();
  /** For each word, the files that declare or offer it. */
  readonly #offering = new Map<string, Set<string>>();
  readonly #namesByFile = new Map<string, string[]>();
  readonly #byKey = new Map<string, Target>();
  readonly #symbolsByLine = new WeakMap<Module, CodeSymbol[][]>();

  constructor(root: string) {
    this.#root = root;
  }

  /** It takes the place of an earlier outline of its file. */
  add(outline: Module): void {
    const { file, symbols } = outline;
    const names = [
      ...symbols.map((symbol) => shortName(symbol).replace(/.*\./, "")),
      ...offeredBy(outline).map(({ name }) => name),
    ];

    for (const name of this.#namesByFile.get(file) ?? []) this.#offering.get(name)?.delete(file);
    for (const name of names)
      this.#offering.set(name, (this.#offering.get(name) ?? new Set()).add(file));
    for (const symbol of symbols)
      this.#byKey.set(keyOf(file, symbol.name), { file, symbol, whole: false });

    this.#namesByFile.set(file, names);
    this.#byKey.set(file, { file, whole: true });
    this.#outlines.set(file, outline);
  }

  /** Whether a word may lead to a symbol in a file that does not import it. */
  offers(word: string): boolean {
    return Boolean(this.#offering.get(word)?.size);
  }

  named(key: string): Target | undefined {
    return this.#byKey.get(key);
  }

  /** Nothing for a location outside the codebase. `word` is what was asked about, in `asker`. */
  at({ uri, range }: Location, word: string, asker: string): Target[] {
    const file = uri.startsWith("file:") ? slashed(this.#root, fileURLToPath(uri)) : "";
    const outline = this.#outlines.get(file);
    if (!outline) return [];

    const { start, end } = range;
    if (end.line === 0 && end.character === 0) return [{ file, whole: true }];

    const onLine = this.#onLine(outline)[start.line] ?? [];
    const around = onLine.findLast(({ spans }) => spans.some((span) => holds(span, range)));
    if (around) return [{ file, symbol: around, whole: false }];
    if (start.line !== end.line) return [{ file, whole: true }];

    // In `exports.total = total`, the definition is the left side, which no symbol holds.
    const namesake = (file === asker ? onLine : outline.symbols).find(({ name }) => name === word);

    return [{ file, symbol: namesake, whole: false }];
  }

  /** Whether a relative import names no file at all, of any kind. */
  isMissing(file: string, specifier: string): boolean {
    if (!/^\.+(?:\/|\w*(?:\.\w+)*$)/.test(specifier)) return false;

    const dotted = (_: string, dots: string, rest: string): string =>
      `${"../".repeat(dots.length - 1)}${rest.replaceAll(".", "/")}`;
    const relative = specifier.includes("/")
      ? specifier.replace(/(?:\.[cm]?jsx?)?(?:\?.*)?$/, "")
      : specifier.replace(/^(\.+)(.*)/, dotted);
    const path = join(this.#root, dirname(file), relative);
    const siblings = existsSync(`${dirname(path)}/`) ? readdirSync(dirname(path)) : [];

    return !siblings.some((name) => `${name}.`.startsWith(`${basename(path)}.`));
  }

  /** Outer symbols come before their members. */
  #onLine(outline: Module): CodeSymbol[][] {
    const known = this.#symbolsByLine.get(outline);
    if (known) return known;

    const lines: CodeSymbol[][] = [];

    for (const symbol of outline.symbols) {
      for (const [first, , last] of symbol.spans) {
        for (let line = first; line <= last; line += 1)
          lines[line] = [...(lines[line] ?? []), symbol];
      }
    }

    this.#symbolsByLine.set(outline, lines);

    return lines;
  }
}
