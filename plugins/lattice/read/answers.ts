// What the server said of a file's words. When only other files change, most of it still holds.
import { isType, keyOf, type Module } from "../model.js";
import { isPlainTypeScript, type Source } from "./source.js";
import type { Doubt } from "./stale.js";
import type { Target, Targets } from "./targets.js";

/** By offset. A word that is missing led nowhere, and one that is undefined must be asked about. */
export type Answers = Map<number, Target[] | undefined>;

const RADIX = 36;
const UNKNOWN = "?";
const GLANCE = 200;

/** A member, a quoted name, a decorator, a tag, or a method of an object. */
const TYPED_BEFORE = /(?:(?<!\.\.)\.|["'@*]|\b(?:new|async|get|set))$/;
const KEY_BEFORE = /[{,]$/;
const KEY_AFTER = /^[:,}(=<]/;
const CALL_AFTER = /^(?:!\s*)?(?:\?\.\s*)?[(`<]/;

/** An answer names its targets by their places in this list. */
function keysOf({ links, imports, bindings }: Module): string[] {
  return [...new Set([...links, ...imports, ...bindings].map(({ to }) => to))];
}

/** As in `1c:0 9:2,3 k:?`: how far each word is from the last, and its targets, in base 36. */
export function encodeAnswers(answers: Answers, module: Module): string {
  const places = new Map(keysOf(module).map((key, at) => [key, at.toString(RADIX)]));
  const placeOf = ({ file, symbol, whole }: Target): string | undefined =>
    symbol || whole ? places.get(keyOf(file, symbol?.name)) : undefined;

  const offsets = [...answers.keys()].sort((a, b) => a - b);
  const encoded = offsets.map((offset, at) => {
    const found = answers.get(offset)?.map(placeOf) ?? [undefined];
    const step = offset - (offsets[at - 1] ?? 0);

    return `${step.toString(RADIX)}:${found.includes(undefined) ? UNKNOWN : found.join()}`;
  });

  return encoded.join(" ");
}

/** An answer whose target is gone, or has changed, is unknown. */
function decodeAnswers(module: Module, targets: Targets, altered: ReadonlySet<string>): Answers {
  const known = keysOf(module).map((key) => (altered.has(key) ? undefined : targets.named(key)));
  const answers: Answers = new Map();
  let offset = 0;

  for (const [, step = "", places = ""] of module.answers?.matchAll(/(\w+):(\S+)/g) ?? []) {
    const found = places.split(",").map((place) => known[Number.parseInt(place, RADIX)]);

    offset += Number.parseInt(step, RADIX);
    answers.set(offset, found.every((target) => target !== undefined) ? found : undefined);
  }

  return answers;
}

/**
 * Whether types have a say in where a word of JavaScript leads. They have none for a plain name,
 * which scope decides. A call also leads to its signature, which only a function has in itself.
 */
function dependsOnTypes({ bare, code }: Source, offset: number, word: string, was: Target[]) {
  const before = bare.slice(Math.max(0, offset - GLANCE), offset).trimEnd();
  const after = code.slice(offset + word.length, offset + word.length + GLANCE).trimStart();

  if (before === "" || after === "" || TYPED_BEFORE.test(before)) return true;
  if (KEY_BEFORE.test(before) && KEY_AFTER.test(after)) return true;
  if (!CALL_AFTER.test(after)) return false;

  const isFixed = ({ symbol }: Target): boolean =>
    symbol?.kind === "function" || (after.startsWith("<") && isType(symbol?.kind ?? ""));

  return was.length === 0 || !was.every(isFixed);
}

/** The earlier answer about a word, if no change can have altered it. */
export type Recalled = (offset: number, word: string, inStatement: boolean) => Target[] | undefined;

/** For a file whose text is that of `earlier`. */
export function recalledFrom(earlier: Module, source: Source, doubt: Doubt, targets: Targets) {
  const answers = decodeAnswers(earlier, targets, doubt.keys);
  // An attribute looks like a plain name, and is a member of its tag's properties.
  const hasTags = !isPlainTypeScript(source.file) && /<\/|\/>/.test(source.bare);

  const recalled: Recalled = (offset, word, inStatement) => {
    const was = answers.has(offset) ? answers.get(offset) : [];
    if (!was || doubt.names.has(word)) return undefined;
    if (!doubt.types) return was;

    // `const { a } = require("./b")` takes a member of whatever that exports.
    const isTyped = inStatement
      ? was.length === 0 || was.some(({ symbol }) => symbol?.owner !== undefined)
      : hasTags || dependsOnTypes(source, offset, word, was);

    return isTyped ? undefined : was;
  };

  return recalled;
}
