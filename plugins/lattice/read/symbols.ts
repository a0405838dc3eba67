import { digestOf, lazy } from "../../sdk/index.js";
import { type CodeSymbol, isCallable, type SymbolKind } from "../model.js";
import { matches } from "./language.js";
import type { DocumentSymbol } from "./protocol.js";
import type { Source } from "./source.js";
import type { Stretch } from "./statements.js";

/** By the protocol's numbers. Other kinds, such as an enum's members, belong to their owner. */
const KINDS = new Map<number, SymbolKind>([
  [2, "namespace"],
  [3, "namespace"],
  [5, "class"],
  [6, "method"],
  [7, "property"],
  [8, "property"],
  [9, "constructor"],
  [10, "type"],
  [11, "interface"],
  [12, "function"],
  [13, "variable"],
  [14, "variable"],
  [23, "class"],
  [26, "type"],
]);

const OWNERS: SymbolKind[] = ["class", "interface", "namespace"];

/** A server also lists things such as `describe("cart") callback`, which nothing can refer to. */
const NAMED = /^(?:\(\*?\w+\)\.)?#?[\p{ID_Continue}$]+$/u;

/** How much of a line, or of what follows a name, the patterns are shown. */
const GLANCE = 400;
const MAX_STUB_LENGTH = 4000;
const SHAPE_LENGTH = 10;

/** Where a symbol is in the text. An overloaded one has several. */
export interface Declaration extends Stretch {
  symbol: CodeSymbol;
  nameStart: number;
  nameEnd: number;
}

function kindOf(found: DocumentSymbol, head: string, tail: string, source: Source, owned: boolean) {
  const kind = KINDS.get(found.kind);

  // The keys of an object that top-level code passes on are listed as if they were the module's.
  if (!owned && (kind === "property" || (kind === "method" && source.language.javascript))) return;
  if (found.name === "__init__") return "constructor";
  if (kind === "class" && /\btype\s+\S+$/.test(head)) return "type";
  if (kind !== "variable" && kind !== "property") return kind;
  if (matches(source.language.functionValue, tail)) return owned ? "method" : "function";

  return owned ? "property" : "variable";
}

function isStub({ start, end }: Stretch, source: Source): boolean {
  const { stub, emptyBody } = source.language;
  const code = source.code.slice(start, end).replace(/\s+/g, " ").trim().replace(/;$/, "");
  if (code.length > MAX_STUB_LENGTH) return false;

  return (
    matches(stub, code) ||
    (matches(emptyBody, code) &&
      /\b(?:TODO|FIXME)\b/.test(source.text.slice(start, source.endOfLine(end))))
  );
}

/** A module's symbols and their members. What a function declares inside itself is part of it. */
export function declarationsOf(
  found: DocumentSymbol[],
  source: Source,
  inStatement: Uint8Array,
): Declaration[] {
  const symbols = new Map<string, CodeSymbol>();
  const declarations: Declaration[] = [];
  const { exported, hidden } = source.language;

  function add(each: DocumentSymbol, owner?: CodeSymbol): void {
    const { range, selectionRange } = each;
    const [start, nameStart] = [
      source.offsetAt(range.start),
      source.offsetAt(selectionRange.start),
    ];
    const nameEnd = source.offsetAt(selectionRange.end);
    if (!NAMED.test(each.name) || inStatement[nameStart]) return;

    const lineStart = nameStart - Math.min(GLANCE, selectionRange.start.character);
    const tail = source.bare.slice(nameEnd, nameEnd + GLANCE);
    // A constructor's name is given as the empty range before its modifiers.
    const unmarked = nameStart === nameEnd ? (/^[\w ]*\w/.exec(tail)?.[0] ?? "") : "";
    const head = source.code.slice(lineStart, nameEnd) + unmarked;
    const kind = kindOf(each, head, tail, source, owner !== undefined);
    if (!kind) return;

    // Some servers give a variable no more than its name, and its value is what refers to others.
    const nameOnly = source.offsetAt(range.end) === nameEnd && /^\s*[:=]/.test(tail);
    const startsLine = head.trim() === each.name;
    const end = nameOnly && startsLine ? source.find("\n;", nameEnd) : source.offsetAt(range.end);

    const line = source.code.slice(
      lineStart,
      Math.min(source.endOfLine(nameEnd), nameEnd + GLANCE),
    );
    const offered = owner ? owner.exported : !exported || matches(exported, line);
    const name = owner ? `${owner.name}.${each.name}` : each.name;
    const symbol = symbols.get(name) ?? {
      name,
      kind,
      owner: owner?.name,
      line: selectionRange.start.line + 1,
      spans: [],
    };

    const last = source.positionAt(end);
    symbol.spans.push([range.start.line, range.start.character, last.line, last.character]);
    if (offered && !matches(hidden, head)) symbol.exported = true;
    if (source.bare[start] === "@") symbol.decorated = true;
    if (isCallable(kind) && isStub({ start, end }, source)) symbol.stub = true;

    symbols.set(name, symbol);
    declarations.push({ symbol, start, end, nameStart, nameEnd });

    for (const child of OWNERS.includes(kind) ? (each.children ?? []) : []) add(child, symbol);
  }

  for (const each of found) add(each);

  return declarations;
}

/** For each offset of the file, the innermost declaration around it. */
export function ownersOf(declarations: Declaration[], source: Source) {
  const largestFirst = declarations.toSorted((a, b) => b.end - b.start - (a.end - a.start));
  const indexes = new Int32Array(source.text.length).fill(-1);
  for (const [index, { start, end }] of largestFirst.entries()) indexes.fill(index, start, end);

  return (offset: number): Declaration | undefined => largestFirst[indexes[offset] ?? -1];
}

/** Where the body starts, if the function declares its result. */
export function sealedFrom({ symbol, nameEnd, end }: Declaration, source: Source): number {
  if (!isCallable(symbol.kind)) return end;

  const close = source.find(")", source.find("(", nameEnd, end) + 1, end);
  const lineEnd = source.endOfLine(close);
  const rest = source.bare.slice(close + 1, Math.min(lineEnd + 1, close + GLANCE));

  return matches(source.language.declaredResult, rest) ? lineEnd : end;
}

/** Whether it is a variable that gets its value outside its declaration, as in `const { a } = b`. */
function lacksValue({ symbol, start, end, nameEnd }: Declaration, source: Source): boolean {
  if (symbol.kind !== "variable") return false;

  return (
    end <= nameEnd || /[{[,]$/.test(source.bare.slice(Math.max(0, start - GLANCE), start).trimEnd())
  );
}

/** JavaScript declares its types in comments, which lie outside the declarations. */
function typesInComments({ file, text, code }: Source): string {
  if (!/\.[cm]?jsx?$/.test(file)) return "";

  const uncommented = code.split("\n");

  return digestOf(
    text.split("\n").filter((line, at) => line !== uncommented[at] && /[@{}]/.test(line)),
  );
}

/** Gives each symbol the digest of its text, less its members and a body that is sealed. */
export function addShapes(sealed: Map<Declaration, number>, source: Source): void {
  const texts = new Map<CodeSymbol, string>();
  const wholeFile = lazy(() => digestOf(source.code));
  const inOrder = [...sealed.keys()].sort((a, b) => a.start - b.start);

  for (const [at, declaration] of inOrder.entries()) {
    const { symbol, start, end } = declaration;
    let [text, from] = [texts.get(symbol) ?? "", start];
    if (lacksValue(declaration, source)) text += wholeFile();

    for (let next = at + 1; (inOrder[next]?.start ?? end) < end; next += 1) {
      const inner = inOrder[next];
      if (inner?.symbol.owner !== symbol.name) continue;

      text += source.code.slice(from, inner.start);
      from = Math.max(from, inner.end);
    }

    texts.set(symbol, text + source.code.slice(from, sealed.get(declaration)));
  }

  const declared = typesInComments(source);

  for (const [symbol, text] of texts) {
    symbol.shape = digestOf(declared + text.replace(/\s+/g, " ").trim()).slice(0, SHAPE_LENGTH);
  }
}

/** Whether the word at an offset names a base of the class or interface. */
export function namesBase({ symbol, nameEnd }: Declaration, offset: number, source: Source) {
  if (symbol.kind !== "class" && symbol.kind !== "interface") return false;
  if (offset < nameEnd || offset > nameEnd + GLANCE) return false;

  const header = source.bare.slice(nameEnd, offset);
  const count = (pattern: RegExp): number => header.match(pattern)?.length ?? 0;

  return !/[{:]/.test(header) && count(/[<[]/g) === count(/[>\]]/g);
}
