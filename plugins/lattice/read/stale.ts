import { basename, dirname, extname } from "node:path";
import { keyOf, type Module, offeredBy, shortName } from "../model.js";
import { isPlainTypeScript, sourceOf, WORD } from "./source.js";
import type { SourceFile } from "./tree.js";

const FEW_NAMES = 20;

export interface Change {
  before?: Module;
  after?: Module;
}

/** What the changes may have done to a file whose text is the same. */
export interface Doubt {
  /** What it imports may be something else. */
  imports: boolean;
  /** Its values may have other types. */
  types: boolean;
  /** Those of its words that may lead somewhere else. */
  names: ReadonlySet<string>;
  /** The symbols of any file that are gone, or may have another type. */
  keys: ReadonlySet<string>;
}

/** The items that only one side has. */
function differing<Item>(a: Item[] = [], b: Item[] = [], identity: (item: Item) => string): Item[] {
  const [inA, inB] = [new Set(a.map(identity)), new Set(b.map(identity))];

  return [...a, ...b].filter((item) => !inA.has(identity(item)) || !inB.has(identity(item)));
}

/** The symbols that are gone, or whose types may have changed with their text or what they refer to. */
function alteredKeys({ before, after }: Change): string[] {
  if (!before) return [];

  const outer = (module?: Module) => module?.links.filter((link) => !link.inner);
  const names = new Set([
    ...differing(before.symbols, after?.symbols, (s) => `${s.name} ${s.shape}`).map((s) => s.name),
    ...differing(outer(before), outer(after), ({ from, to }) => `${from} ${to}`).map((l) => l.from),
  ]);

  // A constructor decides the types of the fields, and is called by the name of its class.
  for (const { name, kind, owner } of [...before.symbols, ...(after?.symbols ?? [])]) {
    if (kind === "constructor" && names.has(name)) names.add(owner);
  }

  return Array.from(names, (name) => keyOf(before.file, name));
}

/** The words that may now lead somewhere else. */
export function alteredNames({ before, after }: Change): string[] {
  const file = before && after ? "" : ((before ?? after)?.file ?? "");
  const stem = basename(file, extname(file));
  const pathName = /^(?:index|__init__)\b/.test(stem) ? basename(dirname(file)) : stem;

  return [
    ...differing(before?.symbols, after?.symbols, (s) => `${s.name} ${s.exported}`).map(shortName),
    ...differing(offeredBy(before), offeredBy(after), (b) => `${b.name} ${b.to}`).map(
      (b) => b.name,
    ),
    ...(pathName.match(WORD)?.slice(0, 1) ?? []),
  ];
}

/** Whether what its importers get has changed, under names that only they know. */
function altersImporters({ before, after }: Change): boolean {
  const unnamed = (module?: Module) =>
    offeredBy(module).filter(({ name }) => name === "*" || name === "default");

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
function reachedByTypes(earlier: Module[], changes: Change[]) {
  const users = usersOf(earlier, ({ links }) => links);
  const altered = new Set(changes.flatMap(alteredKeys));
  const files = new Set<string>();
  const modules = new Map(earlier.map((module) => [module.file, module]));

  for (const key of altered) {
    // In `const { a } = b`, it is top-level code that refers to `b`.
    for (const { name, kind } of modules.get(key)?.symbols ?? []) {
      if (kind === "variable") altered.add(keyOf(key, name));
    }

    for (const [{ file }, { from, inner }] of users.get(key) ?? []) {
      files.add(file);
      if (!inner) altered.add(keyOf(file, from));
    }
  }

  return { files, keys: altered };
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

/** Those of the files whose names may resolve differently after the changes, and in what way. */
export function doubtsAbout(
  files: SourceFile[],
  earlier: Module[],
  changes: Change[],
): Map<SourceFile, Doubt> {
  const doubts = new Map<SourceFile, Doubt>();
  if (changes.length === 0 || files.length === 0) return doubts;

  const { files: typed, keys } = reachedByTypes(earlier, changes);
  const importing = new Set(reachedByImports(earlier, changes));
  const altered = new Set(changes.flatMap(alteredNames));

  // Where one word of a file has come to lead elsewhere, the types of others may follow.
  for (const { after } of changes) if (after) typed.add(after.file);

  function mentionedIn(source: SourceFile): string[] {
    const { file, text } = source;
    // The search for a few substrings spares most files being split into words.
    if (altered.size <= FEW_NAMES && ![...altered].some((name) => text.includes(name))) return [];

    const code = isPlainTypeScript(file) ? sourceOf(source).code : text;

    return (code.match(WORD) ?? []).filter((word) => altered.has(word));
  }

  for (const source of files) {
    const [imports, types] = [importing.has(source.file), typed.has(source.file)];
    const names = new Set(mentionedIn(source));

    if (imports || types || names.size > 0) doubts.set(source, { imports, types, names, keys });
  }

  return doubts;
}
