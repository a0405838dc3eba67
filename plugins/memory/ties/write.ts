// Makes ties, on the writer's machine.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  type Context,
  formatBytes,
  GLOBAL_PROJECT,
  isObject,
  LIMITS,
  lazy,
} from "../../sdk/index.js";
import { refuse } from "../notes/fields.js";
import { Checkout, MAX_FILE_BYTES } from "./checkout.js";
import { findLines, findSymbol, fingerprintOf, sizeIn } from "./passages.js";
import {
  branchTag,
  COMMIT_LENGTH,
  type CodeTie,
  codeTag,
  isInnerPath,
  MAX_PLACE_LENGTH,
  MAX_TIES,
  originOf,
  type Place,
  parsePlace,
} from "./tie.js";

const MAX_MENTIONS = 100;
const BETWEEN_WORDS = /[\s`'"<>|*,;“”‘’]+/;
const QUOTED = /(?<=[`"“])[^`"“”\n]+(?=[`"”])/g;
const LOOKS_LIKE_PATH = /[/\\]|\.[a-z]|^[A-Z][a-z]+file$/;

function slashed(text: string): string {
  return text.replaceAll("\\", "/");
}

/** A word as it stands, and without the punctuation or the line number around it. */
function readingsOf(word: string): string[] {
  const unlinked = word.replace(/^.*\]\(/, "");

  return [
    unlinked.replace(/(?::L?\d.*|[)\].:!?]+)$/, ""),
    unlinked.replace(/^[([@]+|(?:#[^/]*|:L?\d.*|[)\].:!?]+)$/g, ""),
  ];
}

/** Each word that may be a path. One with a space is in quotes, or is all of its text. */
function mentionsIn(texts: unknown[]): string[] {
  const words = texts
    .filter((text) => typeof text === "string")
    .map((text) => text.slice(0, LIMITS.cellBytes))
    .flatMap((text) => [text.split(BETWEEN_WORDS), text.match(QUOTED) ?? [], text].flat())
    .filter((word) => word.length <= MAX_PLACE_LENGTH && !word.includes("://"))
    .flatMap(readingsOf)
    .filter((word) => LOOKS_LIKE_PATH.test(word));

  return [...new Set(words.map(slashed))].slice(0, MAX_MENTIONS);
}

function anchorAt(
  checkout: Checkout,
  { path, lines: span, symbol }: Place,
): Pick<CodeTie, "fingerprint" | "copy"> {
  if (!span && !symbol) return {};

  const lines = checkout.lines(path);
  const remedy = "Name lines that hold code, as PATH:LINE-LINE, or the whole file.";

  if (lines.length === 0) {
    refuse("about", `${path} is no readable file of up to ${formatBytes(MAX_FILE_BYTES)}`, remedy);
  }

  const [first, last] =
    span ??
    findSymbol(lines, symbol ?? "")[0] ??
    refuse("about", `no definition of ${symbol} was found in ${path}`, remedy);
  const fingerprint = fingerprintOf(lines, [first, last]);

  if (first < 1 || last > lines.length || sizeIn(fingerprint) === 0) {
    refuse("about", `${path} has no code at lines ${first} to ${last}`, remedy);
  }

  const copies = span ? findLines(lines, fingerprint) : [];
  const before = copies.filter(([start]) => start < first).length;

  return { fingerprint, copy: copies.length > 1 ? [before, copies.length] : undefined };
}

export function tieMaker(context: Context) {
  const checkout = lazy(() => new Checkout(context.cwd));
  const origin = lazy(() => originOf(context.locate(context.cwd).project));

  /** From the writer's folder, or else from the root. */
  const find = (typed: string): string | undefined =>
    checkout().pathOf(resolve(context.cwd, typed)) ??
    checkout().pathOf(resolve(checkout().root, typed));

  function named(text: string): string {
    const typed = slashed(text.trim());
    const place = existsSync(resolve(context.cwd, typed)) ? { path: typed } : parsePlace(typed);
    const path =
      find(place.path) ??
      refuse(
        "about",
        `${place.path} is not in this checkout`,
        "Give a path from here, or from the repository's root.",
      );
    const anchor = anchorAt(checkout(), { ...place, path });

    return codeTag({ ...place, path, origin: origin(), ...anchor });
  }

  /** A note for another project, or for all, means no file of this one. */
  function mentioned(texts: unknown[], project: unknown): string[] {
    const own = context.caller.project;
    if ((project ?? own) !== own || own === GLOBAL_PROJECT) return [];

    const files = mentionsIn(texts)
      .filter((word) => isInnerPath(word.replace(/^(?:\.\.?\/)+|^(?:\w:)?\//, "")))
      .flatMap((word) => find(word) ?? [])
      .filter(
        (path) => checkout().stats(path)?.isFile() && checkout().unignored([path]).length > 0,
      );

    return [...new Set(files)]
      .slice(0, MAX_TIES)
      .map((path) => codeTag({ path, origin: origin() }));
  }

  function onBranch(branch: string): string {
    const repository = checkout().repository();
    const [ref] = repository?.refsOf(branch) ?? [];
    const tip = ref && repository?.commit(ref);

    if (!repository || !tip) {
      refuse(
        "branch",
        `this checkout has no branch ${branch}`,
        "Name one that `git branch` lists.",
      );
    }

    const trunk = repository.refsOf(repository.defaultBranch() ?? branch);
    const base = repository.ask("merge-base", tip, ...trunk) ?? tip;
    const short = (commit: string): string => commit.slice(0, COMMIT_LENGTH);

    return branchTag({ branch, origin: origin(), base: short(base), tip: short(tip) });
  }

  return { named, mentioned, onBranch };
}

/** The proposal has not been validated. What is malformed is left for the gate to refuse. */
export function proposalTier(context: Context): (proposal: unknown) => unknown {
  const { mentioned } = tieMaker(context);
  const block = (value: unknown) => (isObject(value) ? value : {});

  return (proposal) => {
    if (!isObject(proposal)) return proposal;

    const { content, evidence, scope } = proposal;
    const tags = proposal.tags ?? {};
    if (!isObject(tags) || tags.about !== undefined) return proposal;

    const texts = [block(evidence).source_refs, Object.values(block(content))].flat();
    const about = mentioned(texts, block(scope).project);

    return about.length > 0 ? { ...proposal, tags: { ...tags, about } } : proposal;
  };
}
