import { basename, dirname, extname } from "node:path";
import { keyOf, type Module, shortName } from "../model.js";
import { WORD } from "./source.js";
import type { SourceFile } from "./tree.js";

const FEW_NAMES = 20;

export interface Change {
  before?: Module;
  after?: Module;
}

/** The items that only one side has. */
function differing<Item>(a: Item[] = [], b: Item[] = [], identity: (item: Item) => string): Item[] {
  const [inA, inB] = [new Set(a.map(identity)), new Set(b.map(identity))];

  return [...a, ...b].filter((item) => !inA.has(identity(item)) || !inB.has(identity(item)));
}

/** The symbols that are gone, or whose types may have changed with what they refer to. */
function alteredKeys({ before, after }: Change): string[] {
  if (!before) return [];

  const outer = (module?: Module) => module?.links.filter((link) => !link.inner);
  const names = new Set([
    ...differing(before.symbols, after?.symbols, ({ name }) => name).map(({ name }) => name),
    ...differing(outer(before), outer(after), ({ from, to }) => `${from} ${to}`).map((l) => l.from),
  ]);

  // A constructor decides the types of the fields.
  for (const { name, kind, owner } of before.symbols) {
    if (kind === "constructor" && names.has(name)) names.add(owner);
  }

  return Array.from(names, (name) => keyOf(before.file, name));
}

/** A language without lists of exports passes on all that a module imports. */
function offered(module?: Module): Module["bindings"] | undefined {
  return module?.bindings.filter(({ forwarded }) => forwarded || module.language !== "typescript");
}

/** The words that may now lead somewhere else. */
export function alteredNames({ before, after }: Change): string[] {
  const file = before && after ? "" : ((before ?? after)?.file ?? "");
  const stem = basename(file, extname(file));
  const pathName = /^(?:index|__init__)\b/.test(stem) ? basename(dirname(file)) : stem;

  return [
    ...differing(before?.symbols, after?.symbols, (s) => `${s.name} ${s.exported}`).map(shortName),
    ...differing(offered(before), offered(after), (b) => `${b.name} ${b.to}`).map((b) => b.name),
    ...(pathName.match(WORD)?.slice(0, 1) ?? []),
  ];
}

/** Whether what its importers get has changed, under names that only they know. */
function altersImporters({ before, after }: Change): boolean {
  const unnamed = (module?: Module) =>
    offered(module)?.filter(({ name }) => name === "*" || name === "default");

  return !after || differing(unnamed(before), unnamed(after), ({ to }) => to).length > 0;
}

function usersOf<Use extends { to: string }>(modules: Module[], uses: (module: Module) => Use[]) {
  const users = new Map<string, [Module, Use][]>();

  for (const module of modules) {
    for (const use of uses(module)) {
      const known = users.get(use.to) ?? [];
      known.push([module, use]);
      users.set(use.to, known);
    }
  }

  return users;
}

/** A type flows along links, so a change can alter what `value.member` means several steps away. */
function* reachedByTypes(earlier: Module[], changes: Change[]): Generator<string> {
  const users = usersOf(earlier, ({ links }) => links);
  const altered = new Set(changes.flatMap(alteredKeys));

  for (const key of altered) {
    for (const [{ file }, { from, inner }] of users.get(key) ?? []) {
      yield file;
      if (!inner) altered.add(keyOf(file, from));
    }
  }
}

function* reachedByImports(earlier: Module[], changes: Change[]): Generator<string> {
  const importers = usersOf(earlier, ({ imports }) => imports);
  const reshaped = new Set(changes.filter(altersImporters).flatMap((c) => c.before?.file ?? []));

  for (const imported of reshaped) {
    for (const [{ file, bindings }] of importers.get(imported) ?? []) {
      yield file;
      if (bindings.some(({ name, to }) => name === "*" && to === imported)) reshaped.add(file);
    }
  }

  if (changes.some(({ before }) => !before)) {
    for (const { file, brokenImports } of earlier) if (brokenImports.length > 0) yield file;
  }
}

/** The files whose text is the same, but whose names may resolve differently after the changes. */
export function staleFiles(
  earlier: Module[],
  changes: Change[],
  unchanged: SourceFile[],
): SourceFile[] {
  if (changes.length === 0 || unchanged.length === 0) return [];

  const reached = new Set([
    ...reachedByTypes(earlier, changes),
    ...reachedByImports(earlier, changes),
  ]);
  const names = new Set(changes.flatMap(alteredNames));

  // The search for a few substrings spares most files being split into words.
  const mentions = (text: string): boolean =>
    (names.size > FEW_NAMES || [...names].some((name) => text.includes(name))) &&
    (text.match(WORD) ?? []).some((word) => names.has(word));

  return unchanged.filter(({ file, text }) => reached.has(file) || mentions(text));
}
