import jsTokens from "js-tokens";
import type { Language } from "./language.js";
import type { Position } from "./protocol.js";
import type { SourceFile } from "./tree.js";

export const WORD = /#?[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

/** Such a string may be a name: a forward reference, an entry of `__all__`, or `object["key"]`. */
const QUOTED_NAME = /^["'][\p{ID_Continue}$.]+["']$/u;

type Piece = [kind: "code" | "comment" | "string" | "template", text: string];

const TOKEN_KINDS = new Map<string, Piece[0]>([
  ["SingleLineComment", "comment"],
  ["MultiLineComment", "comment"],
  ["HashbangComment", "comment"],
  ["StringLiteral", "string"],
  ["JSXString", "string"],
  ["RegularExpressionLiteral", "string"],
  ["NoSubstitutionTemplate", "string"],
  ["TemplateHead", "string"],
  ["TemplateMiddle", "string"],
  ["TemplateTail", "string"],
]);

function* javascriptPieces({ file, text }: SourceFile): Generator<Piece> {
  const tokens = isPlainTypeScript(file) ? jsTokens(text) : jsTokens(text, { jsx: true });

  for (const { type, value } of tokens) yield [TOKEN_KINDS.get(type) ?? "code", value];
}

function* patternPieces({ language, text }: SourceFile): Generator<Piece> {
  const kinds = (["comment", "template", "string"] as const).filter((kind) => language[kind]);
  const any = kinds.map((kind) => `(?<${kind}>${language[kind]?.source})`).join("|");
  let end = 0;

  for (const match of any ? text.matchAll(new RegExp(any, "gmu")) : []) {
    yield ["code", text.slice(end, match.index)];
    yield [kinds.find((kind) => match.groups?.[kind] !== undefined) ?? "code", match[0]];
    end = match.index + match[0].length;
  }

  yield ["code", text.slice(end)];
}

function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}

function bared([kind, text]: Piece): string {
  if (kind === "template") {
    return text.replace(/(\{[^{}]*\})|[^{]+|\{/g, (part, code) => code ?? blank(part));
  }

  return kind === "code" || QUOTED_NAME.test(text) ? text : blank(text);
}

const sources = new WeakMap<SourceFile, Source>();

/** Splits a file once, however many steps read it. */
export function sourceOf(file: SourceFile): Source {
  const source = sources.get(file) ?? new Source(file);
  sources.set(file, source);

  return source;
}

/** In other files, a comment may declare a type and a name may be a tag's attribute. */
export function isPlainTypeScript(file: string): boolean {
  return /\.[cm]?ts$/.test(file);
}

/** One file in three forms of equal length, so that an offset means the same in each. */
export class Source {
  readonly file: string;
  readonly language: Language;
  readonly text: string;
  /** With blanks for comments. */
  readonly code: string = "";
  /** With blanks for strings too. */
  readonly bare: string = "";
  readonly #lineStarts: number[];

  constructor(source: SourceFile) {
    this.file = source.file;
    this.language = source.language;
    this.text = source.text;
    this.#lineStarts = [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)];

    for (const piece of this.language.javascript
      ? javascriptPieces(source)
      : patternPieces(source)) {
      this.code += piece[0] === "comment" ? blank(piece[1]) : piece[1];
      this.bare += bared(piece);
    }
  }

  offsetAt({ line, character }: Position): number {
    return (this.#lineStarts[line] ?? this.text.length) + character;
  }

  positionAt(offset: number): Position {
    let [line, beyond] = [0, this.#lineStarts.length];

    while (beyond - line > 1) {
      const middle = (line + beyond) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) line = middle;
      else beyond = middle;
    }

    return { line, character: offset - (this.#lineStarts[line] ?? 0) };
  }

  /** From 1, as people count. */
  lineAt(offset: number): number {
    return this.positionAt(offset).line + 1;
  }

  endOfLine(offset: number): number {
    return (this.#lineStarts[this.lineAt(offset)] ?? this.text.length + 1) - 1;
  }

  /** The first of these characters that is in no bracket opened since `offset`. */
  find(characters: string, offset: number, end = this.bare.length): number {
    let depth = 0;

    for (let at = offset; at < end; at += 1) {
      const character = this.bare.charAt(at);
      if (depth <= 0 && characters.includes(character)) return at;

      if ("([{".includes(character)) depth += 1;
      else if (")]}".includes(character)) depth -= 1;
    }

    return end;
  }
}
