import {
  applyEdits,
  createScanner,
  type Edit,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isObject } from "../../sdk/index.js";
import { type Format, leftAlone, same, type Table } from "./format.js";
import { lineEndingOf } from "./part.js";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

function endOf(node: Node): number {
  return node.offset + node.length;
}

/**
 * Finds the next edit that brings a text closer to a value. The parser's own `modify` is not used:
 * it reformats neighbouring lines, and takes the user's comments along with what it removes.
 */
class Editor {
  readonly #text: string;
  readonly #eol: string;
  readonly #step: string;

  constructor(text: string) {
    this.#text = text;
    this.#eol = lineEndingOf(text);
    this.#step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  }

  next(node: Node, wanted: unknown): Edit[] | undefined {
    if (node.type === "object" && isObject(wanted)) return this.#nextInObject(node, wanted);
    if (node.type === "array" && Array.isArray(wanted)) return this.#nextInArray(node, wanted);
    if (!node.children && node.value === wanted) return undefined;

    const content = this.#print(wanted, this.#indentAt(node.offset));

    return [{ offset: node.offset, length: node.length, content }];
  }

  #nextInObject(node: Node, wanted: Table): Edit[] | undefined {
    // Of two properties with one key, the later counts.
    const properties = new Map(node.children?.map((child) => [child.children?.[0]?.value, child]));

    for (const [key, property] of properties) {
      const value = property.children?.[1];
      const edits =
        value && Object.hasOwn(wanted, key)
          ? this.next(value, wanted[key])
          : this.#remove(property);
      if (edits) return edits;
    }

    const key = Object.keys(wanted).find((name) => !properties.has(name));

    return key === undefined
      ? undefined
      : this.#append(node, wanted[key], `${JSON.stringify(key)}: `);
  }

  #nextInArray(node: Node, wanted: unknown[]): Edit[] | undefined {
    const items = node.children ?? [];

    for (const [at, item] of items.entries()) {
      const surplus = items.length > wanted.length && !same(getNodeValue(item), wanted[at]);
      const edits = surplus ? this.#remove(item) : this.next(item, wanted[at]);
      if (edits) return edits;
    }

    return items.length < wanted.length ? this.#append(node, wanted[items.length]) : undefined;
  }

  #append(parent: Node, value: unknown, label = ""): Edit[] {
    const last = parent.children?.at(-1);
    const outer = this.#indentAt(parent.offset);
    const indent = outer + this.#step;
    const line = this.#eol + indent + label + this.#print(value, indent);

    // After any comment that follows the last member, so that the comment stays with its line.
    const offset = this.#trimmedEnd(endOf(parent) - 1);
    const isOneLine = !this.#text.slice(offset, endOf(parent)).includes("\n");
    if (!last) return [{ offset, length: 0, content: line + (isOneLine ? this.#eol + outer : "") }];
    if (this.#commaAfter(last) !== undefined) return [{ offset, length: 0, content: `${line},` }];

    const between = this.#text.slice(endOf(last), offset);

    return [{ offset: endOf(last), length: between.length, content: `,${between}${line}` }];
  }

  #remove(node: Node): Edit[] {
    const siblings = node.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const comma = this.#commaAfter(node) ?? (previous && this.#commaAfter(previous));

    // The line break before it goes too, unless that would pull what follows into a comment.
    const start = this.#trimmedEnd(node.offset);
    const gapStart = previous ? endOf(previous) : node.parent?.offset;
    const afterComment = this.#text.slice(gapStart, start).includes("//");
    const endsLine = /^,?[ \t]*[\r\n]/.test(this.#text.slice(endOf(node)));
    const offset = afterComment && !endsLine ? node.offset : start;

    return [
      { offset, length: endOf(node) - offset, content: "" },
      ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
    ];
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.#text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();

    return this.#text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  #trimmedEnd(offset: number): number {
    return this.#text.slice(0, offset).trimEnd().length;
  }

  #indentAt(offset: number): string {
    const lineStart = this.#text.slice(0, offset).lastIndexOf("\n") + 1;

    return /^[ \t]*/.exec(this.#text.slice(lineStart, offset))?.[0] ?? "";
  }

  #print(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.#step).replaceAll("\n", this.#eol + indent);
  }
}

/** JSON as editors let people write it, with comments and trailing commas. */
export const json: Format = {
  parse(text, path) {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, LENIENT);
    const [first] = errors;

    if (first) {
      const cause = printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, " $&");
      const line = text.slice(0, first.offset).split("\n").length;

      leftAlone(path, `it is not valid JSON (${cause.toLowerCase()} at line ${line})`);
    }

    const value: unknown = root ? getNodeValue(root) : {};

    return isObject(value) ? value : leftAlone(path, "it does not hold a JSON object");
  },

  patch(text, wanted) {
    const root = parseTree(text, [], LENIENT);
    if (!root) return json.patch(`${text.trimEnd()}\n{}\n`.trimStart(), wanted);

    const edits = new Editor(text).next(root, wanted);

    return edits ? json.patch(applyEdits(text, edits), wanted) : text;
  },
};

export function strictJsonNotes(path: string, text = ""): string[] {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true, allowEmptyContent: true });

  return errors.length > 0
    ? [
        `${path} has a comment or a trailing comma. It was kept, but the agent may ignore such a file.`,
      ]
    : [];
}
