import * as z from "zod";
import { lazy } from "../sdk/index.js";

export const SYMBOL_KINDS = [
  "function",
  "method",
  "constructor",
  "class",
  "interface",
  "type",
  "namespace",
  "variable",
  "property",
] as const;

export type SymbolKind = (typeof SYMBOL_KINDS)[number];

const flag = () => z.literal(true).optional();

const symbolSchema = () =>
  z.object({
    /** With its owners, as in `Cart.total`. */
    name: z.string().min(1),
    kind: z.enum(SYMBOL_KINDS),
    owner: z.string().optional(),
    line: z.int(),
    /** Each declaration's first line and column, then its last, from 0 as the protocol counts. */
    spans: z.array(z.tuple([z.int(), z.int(), z.int(), z.int()])),
    exported: flag(),
    /** A framework may call it, though no code does. */
    decorated: flag(),
    stub: flag(),
    /** A digest of as much of its text as its type can depend on. */
    shape: z.string().optional(),
  });

const linkSchema = () =>
  z.object({
    /** A symbol of this module. Missing for the module's top-level code. */
    from: z.string().optional(),
    /** The key of a symbol or a module. */
    to: z.string(),
    kind: z.enum(["call", "reference", "extends", "export"]),
    line: z.int(),
    /** Only in the body of a function with a declared result, so no caller's types depend on it. */
    inner: flag(),
  });

const importSchema = () =>
  z.object({
    to: z.string(),
    line: z.int(),
    /** Only an eager import is run while the module loads. */
    timing: z.enum(["eager", "lazy", "type"]),
  });

/** What one file declares and uses. A hyperedge stores it, so fields may only be added. */
export const moduleSchema = lazy(() =>
  z.object({
    file: z.string().min(1),
    language: z.string(),
    /** Of its text and of how it was read. Empty if the server left a question unanswered. */
    digest: z.string(),
    symbols: z.array(symbolSchema()),
    imports: z.array(importSchema()),
    links: z.array(linkSchema()),
    /** The names that imports bring in or exports pass on. `*` stands for all of a module's. */
    bindings: z.array(z.object({ name: z.string(), to: z.string(), forwarded: flag() })),
    /** Calls that lead out of the codebase, named as in `child_process.exec`. */
    outsideCalls: z.array(
      z.object({ from: z.string().optional(), name: z.string(), line: z.int() }),
    ),
    brokenImports: z.array(z.object({ specifier: z.string(), line: z.int() })),
    /** Where each word led, so that a re-ingest asks only about those that may lead elsewhere. */
    answers: z.string().optional(),
  }),
);

export type Module = z.infer<ReturnType<typeof moduleSchema>>;
export type CodeSymbol = Module["symbols"][number];
export type Link = Module["links"][number];
export type Import = Module["imports"][number];

export const snapshotSchema = () =>
  z.object({ revision: z.string().optional(), modules: z.array(moduleSchema()) });

/** A file that is missing from the graph, in whole or in part. */
export const gapSchema = () => z.object({ file: z.string(), reason: z.string() });

export type Gap = z.infer<ReturnType<typeof gapSchema>>;

/** A module's key is its path from the root, with forward slashes. */
export function keyOf(file: string, symbol?: string): string {
  return symbol === undefined ? file : `${file}#${symbol}`;
}

export function shortName({ name, owner }: Pick<CodeSymbol, "name" | "owner">): string {
  return owner === undefined ? name : name.slice(owner.length + 1);
}

/** A language without lists of exports passes on all that a module imports. */
export function offeredBy(module?: Module): Module["bindings"] {
  return module?.bindings.filter((b) => b.forwarded || module.language !== "typescript") ?? [];
}

export function isCallable(kind: string): boolean {
  return kind === "function" || kind === "method" || kind === "constructor";
}

export function isType(kind: string): boolean {
  return kind === "class" || kind === "interface" || kind === "type";
}
