// Finds lines and symbols in a file's text. It goes by layout, so it needs no parser and serves
// any language.
import { digestOf } from "../../sdk/index.js";

/** From line 1, with both ends included. */
export type Span = [first: number, last: number];

const SIZE_DIGITS = 6;
const DIGEST_DIGITS = 12;
export const FINGERPRINT_LENGTH = SIZE_DIGITS + DIGEST_DIGITS;
/** As many as a tie can count. */
const MAX_COPIES = 0xff;
const MAX_LINE_LENGTH = 2000;
const MAX_DEFINITIONS = 20;

const DECLARING =
  "function\\*?|class|interface|type|enum|struct|union|trait|impl|module|mod|namespace|object|record|" +
  "def|defp|fn|fun|func|sub|const|let|var|val|static|define|table|TABLE|view|VIEW|message|service";
const NOT_DECLARING =
  /^(?:\/\/|\/?\*|#(?!define|\w+\s*[(=])|--|(?:import|from|use|return|await|throw|new|if|else|yield)\b)/;
/** At its opening line's depth, such a line still belongs to a definition. */
const CONTINUING = /^(?:[)\]}{>]|(?:end|where|rescue|ensure)\b)/;
/** A comment or a directive may stand at the margin in the middle of a definition. */
const ASIDE = /^(?:\/\/|--|#(?![\w[]+\s*[(=]))/;
const LONG_QUOTES = /(?<!\\)(?:`|"""|''')/g;
/** After one of these, quotes are a character of a short text or a pattern. */
const QUOTING = /["'`/^]/;
const DECORATOR = /^(?:@\w|#\[)(?!.*[;{}]$)/;

/**
 * The same for code that differs only in its blank lines, its line ends or the width of its
 * indentation. Which lines are nested in which counts, since in Python or YAML that is the meaning.
 */
export function fingerprintOf(lines: string[], [first, last]: Span): string {
  const code = lines.slice(first - 1, last).filter((line) => line.trim() !== "");
  const text = code.map((line) => line.trim()).join("");

  const indents = code.map((line) => line.search(/\S/));
  const levels = [...new Set(indents)].sort((a, b) => a - b);
  const digest = digestOf([text, indents.map((indent) => levels.indexOf(indent))]);

  return text.length.toString(16).padStart(SIZE_DIGITS, "0") + digest.slice(-DIGEST_DIGITS);
}

/** In characters. */
export function sizeIn(fingerprint: string): number {
  return Number.parseInt(fingerprint.slice(0, SIZE_DIGITS), 16);
}

/** Each run of these lines, in order. Only one of the right size is hashed. */
export function findLines(lines: string[], fingerprint: string): Span[] {
  const sizes = lines.map((line) => line.trim().length);
  const wanted = sizeIn(fingerprint);
  const found: Span[] = [];
  let [end, size] = [0, 0];

  for (const [start, own] of sizes.entries()) {
    for (; size < wanted && end < sizes.length; end += 1) size += sizes[end] ?? 0;

    const span: Span = [start + 1, end];
    const isSame = own > 0 && size === wanted && fingerprintOf(lines, span) === fingerprint;
    if (isSame && found.push(span) === MAX_COPIES) break;

    size -= own;
  }

  return found;
}

/** The quotes of a text that is still open after this line, given those that were before it. */
function quoteAfter(line: string, open: string | undefined): string | undefined {
  let quote = open;

  for (const { 0: found, index } of line.matchAll(LONG_QUOTES)) {
    if (quote === found) quote = undefined;
    else if (!QUOTING.test(line[index - 1] ?? "")) quote ??= found;
  }

  return quote;
}

/** A definition goes on while its lines are indented further, or its brace or a long text is open. */
function extentOf(lines: string[], opening: number): Span {
  const depth = lines[opening - 1]?.search(/\S/) ?? 0;
  let [first, last, inBraces] = [opening, opening, false];
  let quote: string | undefined;

  for (let at = opening - 1; at < lines.length; at += 1) {
    const line = lines[at] ?? "";
    const [text, indent] = [line.trim(), line.search(/\S/)];
    const isCode = quote === undefined;
    const isOwn = at < opening || (indent === depth && CONTINUING.test(text));
    if (text === "" || (isCode && !isOwn && indent <= depth && ASIDE.test(text))) continue;

    if (isCode && isOwn) inBraces = text.endsWith("{");
    else if (isCode && indent <= depth && !inBraces) break;

    // Between braces no quote has to be followed, so none can be misread.
    if (!inBraces && !(isCode && ASIDE.test(text))) quote = quoteAfter(text, quote);
    last = at + 1;
  }

  const decorates = (line = ""): boolean =>
    line.search(/\S/) === depth && DECORATOR.test(line.trim());
  while (decorates(lines[first - 2])) first -= 1;

  return [first, last];
}

function definitionsOf(lines: string[], name: string, [from, to]: Span): Span[] {
  const word = `${name.replaceAll("$", "\\$")}(?![\\w$])`;
  const declared = new RegExp(`\\b(?:${DECLARING})\\s+(?:\\([^)]*\\)\\s*|self\\.)?${word}`);
  // A method, a function of the C family, an assignment or a key.
  const implied = new RegExp(
    `^(?:[\\w<>[\\],.?*&:]+\\s+){0,8}(?:\\w+::)?[*&#"']?${word}["'?]?\\s*(?:[(<](?!.*\\);?$)|:|=(?!=))`,
  );
  const typed = new RegExp(`^(?:[\\w<>[\\],.?*&:]+\\s+){1,8}(?:\\w+::)?[*&]?${word}\\s*\\(`);

  const naming = lines
    .slice(from - 1, to)
    .map((line, at) => ({
      text: line.trim().slice(0, MAX_LINE_LENGTH),
      number: from + at,
      depth: line.search(/\S/),
    }))
    .filter(({ text }) => text.includes(name) && !NOT_DECLARING.test(text));

  const defining = [declared, implied, typed].flatMap((pattern) =>
    naming.filter(({ text }) => pattern.test(text)),
  );

  // The outermost comes first, so that a local variable does not pass for a function of its name.
  return [...new Set(defining)]
    .sort((a, b) => a.depth - b.depth)
    .slice(0, MAX_DEFINITIONS)
    .map(({ number }) => extentOf(lines, number));
}

/** Where `total` or `Cart.total` may be defined, the likeliest first. */
export function findSymbol(lines: string[], symbol: string): Span[] {
  const whole: Span = [1, lines.length];
  const [name = "", owner] = symbol
    .split(/[.:#]+/)
    .filter(Boolean)
    .reverse();
  if (name === "" || !lines.some((line) => line.includes(name))) return [];

  const all = definitionsOf(lines, name, whole);
  if (owner === undefined) return all;

  const owners = definitionsOf(lines, owner, whole);

  return [
    ...owners.flatMap((span) => definitionsOf(lines, name, span)),
    // Go and C++ name the owner on the method's own line.
    ...all.filter(([first]) => lines[first - 1]?.includes(owner)),
  ];
}
