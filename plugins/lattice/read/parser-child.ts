// Reads JavaScript and TypeScript files from stdin, and prints the statements of each on a line.
import { text as textOf } from "node:stream/consumers";
import { type Node, parseSync, Visitor } from "oxc-parser";
import type { Parsed } from "./parser.js";
import type { BoundName, Statement } from "./statements.js";

function nameOf(node: Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "Literal") return typeof node.value === "string" ? node.value : undefined;

  return node.type === "TemplateLiteral" && node.expressions.length === 0
    ? (node.quasis[0]?.value.cooked ?? undefined)
    : undefined;
}

function bound(node: Node | null, original?: Node): BoundName[] {
  if (node?.type === "AssignmentPattern") return bound(node.left, original);
  if (node?.type === "ObjectPattern" || node?.type === "ObjectExpression") {
    return node.properties.flatMap((each) => ("key" in each ? bound(each.value, each.key) : []));
  }

  return node?.type === "Identifier"
    ? [{ name: node.name, offset: node.start, original: original && nameOf(original) }]
    : [];
}

/** The argument of `require(…)`. */
function required(node: Node | null): Node | undefined {
  return node?.type === "CallExpression" && nameOf(node.callee) === "require"
    ? node.arguments[0]
    : undefined;
}

function timingOf(kind: string | undefined, entries: unknown[] = []): Statement["timing"] {
  const isType = kind === "type" || (entries.length > 0 && entries.every((it) => it === "type"));

  return isType ? "type" : "eager";
}

function statementsIn(file: string, text: string): Parsed {
  // As the compiler does, it reads JSX and types in JavaScript too.
  const lang = /\.[cm]?ts$/.test(file) ? "ts" : "tsx";
  const { program, errors } = parseSync(file, text, { lang, preserveParens: false });

  // After an error that it can pass over, such as a `return` at the top, the tree is whole.
  if (errors[0] && program.body.length === 0) {
    const line = text.slice(0, errors.at(-1)?.labels[0]?.start).split("\n").length;

    return { statements: [], flaw: `it does not parse at line ${line}` };
  }

  const found = new Map<number, Statement>();

  /** The outermost node that names a module stands. */
  function add({ start, end }: Node, source?: Node | null, fields?: Partial<Statement>): void {
    const specifier = source && source.type !== "Identifier" && nameOf(source);
    const module = source && specifier ? { specifier, offset: source.end - 2 } : undefined;
    if ((source && !module) || found.has(source?.start ?? start)) return;

    const plain = { start, end, module, star: false, forwarded: false };
    found.set(source?.start ?? start, { ...plain, names: [], timing: "eager", ...fields });
  }

  function addExport(node: Node, value: Node): void {
    const isPlain = (each: Node): boolean =>
      each.type === "Property" ? isPlain(each.value) : /^(?:Identifier|Literal)$/.test(each.type);
    const parts: Node[] = value.type === "ObjectExpression" ? value.properties : [value];
    const names = bound(value, value);

    if (names.length > 0 && parts.every(isPlain)) add(node, null, { names, forwarded: true });
  }

  new Visitor({
    ImportDeclaration(node) {
      const named = node.specifiers.map((it) => (it.type === "ImportSpecifier" ? it : undefined));

      add(node, node.source, {
        names: node.specifiers.flatMap(({ local }, at) => bound(local, named[at]?.imported)),
        timing: timingOf(
          node.importKind,
          named.map((it) => it?.importKind),
        ),
      });
    },
    ExportNamedDeclaration(node) {
      if (node.declaration) return;

      add(node, node.source, {
        names: node.specifiers.flatMap(({ exported, local }) => bound(exported, local)),
        timing: timingOf(
          node.exportKind,
          node.specifiers.map((it) => it.exportKind),
        ),
        forwarded: true,
      });
    },
    ExportAllDeclaration(node) {
      const [names, timing] = [bound(node.exported), timingOf(node.exportKind)];

      add(node, node.source, { names, timing, star: !node.exported, forwarded: true });
    },
    TSImportEqualsDeclaration(node) {
      const { id, importKind, moduleReference: from } = node;
      if (from.type !== "TSExternalModuleReference") return;

      add(node, from.expression, { names: bound(id), timing: timingOf(importKind) });
    },
    VariableDeclarator(node) {
      const { id, init } = node;
      const member = init?.type === "MemberExpression" && !init.computed ? init : undefined;
      const source = required(member?.object ?? init);

      if (source) add(node, source, { names: bound(id, member?.property) });
    },
    AssignmentExpression(node) {
      const target = text.slice(node.left.start, node.left.end);
      const isWhole = target === "module.exports";
      const isOne = /^(?:module\.)?exports\b/.test(target) && node.right.type === "Identifier";

      if (isWhole || isOne) addExport(node, node.right);
    },
    CallExpression: (node) => required(node) && add(node, required(node)),
    ImportExpression: (node) => add(node, node.source, { timing: "lazy", end: node.source.end }),
    TSImportType: (node) => add(node, node.source, { timing: "type", end: node.source.end }),
    TSExportAssignment: (node) => addExport(node, node.expression),
    ExportDefaultDeclaration(node) {
      if (node.declaration.type === "Identifier") addExport(node, node.declaration);
    },
  }).visit(program);

  return { statements: [...found.values()] };
}

const print = (line: string) => new Promise((done) => process.stdout.write(`${line}\n`, done));
const files: [string, string][] = JSON.parse(await textOf(process.stdin));

await print("ready");
for (const [file, text] of files) await print(JSON.stringify(statementsIn(file, text)));
