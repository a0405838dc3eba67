// A tie is a tag, so it is journaled, archived and purged with its cell. Its form is `WHAT @ANCHOR`.
// The anchor is hexadecimal, and starts with a digest of the project that it was made in.
import { digestOf } from "../../sdk/index.js";
import { FINGERPRINT_LENGTH } from "./passages.js";

export const MAX_TIES = 20;
export const MAX_PLACE_LENGTH = 400;

const ORIGIN_LENGTH = 8;
export const COMMIT_LENGTH = 12;

export interface TieTags {
  about?: string[];
  branch?: string[];
}

export interface Place {
  /** From the checkout's root, with forward slashes. */
  path: string;
  lines?: [first: number, last: number];
  symbol?: string;
}

export interface CodeTie extends Place {
  origin?: string;
  /** Of the lines or the symbol, when the note was written. */
  fingerprint?: string;
  /** Where the file held the same lines more than once: which of them, from 0, and of how many. */
  copy?: [index: number, count: number];
}

export interface BranchTie {
  branch: string;
  origin?: string;
  /** Where it left the default branch, and where it stood. Without them, no merge lifts the limit. */
  base?: string;
  tip?: string;
}

export type Tie = CodeTie | BranchTie;

export function originOf(project: string): string {
  return digestOf(project).slice(-ORIGIN_LENGTH);
}

/** Whether a path, by its spelling alone, stays among the working files of a checkout. */
export function isInnerPath(path: string): boolean {
  return (
    !/[\\:\p{Cc}]/u.test(path) && path.split("/").every((name) => !/^(?:\.git)?[. ]*$/i.test(name))
  );
}

/** `PATH`, `PATH:LINE`, `PATH:LINE-LINE` or `PATH#SYMBOL`. GitHub's `#L3-L9` means lines too. */
export function parsePlace(text: string): Place {
  const [, file, first, last = first] =
    /^(.+?)(?::L?|#L)(\d{1,7})(?:-L?(\d{1,7}))?$/.exec(text) ?? [];
  if (file) return { path: file, lines: [Number(first), Number(last)] };

  const [, path = text, symbol] = /^(.+?)#([\p{L}\p{N}_$.:#-]+)$/u.exec(text) ?? [];

  return { path, symbol };
}

export function placeText({ path, lines, symbol }: Place): string {
  return path + (lines ? `:${[...new Set(lines)].join("-")}` : symbol ? `#${symbol}` : "");
}

export function codeTag({ origin = "", fingerprint = "", copy, ...place }: CodeTie): string {
  return `${placeText(place)} @${origin}${fingerprint}${Buffer.from(copy ?? []).toString("hex")}`;
}

export function branchTag({ branch, origin = "", base = "", tip = "" }: BranchTie): string {
  return `${branch} @${origin}${base}${tip}`;
}

/** `key` is a tag's family, a space and its value. Anyone can write a tag, so nothing is assumed. */
export function parseTie(key: string): Tie | undefined {
  if (key.length > 2 * MAX_PLACE_LENGTH) return undefined;

  const [, family, what = "", anchor = ""] =
    /^(about|branch) (.+) @([0-9a-f]{0,32})$/.exec(key) ?? [];
  const part = (from: number, to?: number) => anchor.slice(from, to) || undefined;
  const origin = part(0, ORIGIN_LENGTH);

  if (family === "branch") {
    const middle = ORIGIN_LENGTH + COMMIT_LENGTH;
    if (/[\s:]/.test(what)) return undefined;

    return { branch: what, origin, base: part(ORIGIN_LENGTH, middle), tip: part(middle) };
  }

  const end = ORIGIN_LENGTH + FINGERPRINT_LENGTH;
  const fingerprint = part(ORIGIN_LENGTH, end);
  const [index = 0, count] = Buffer.from(anchor.slice(end), "hex");
  // A checkout fingerprints all but a whole file, whose name may hold a `#`.
  const place = origin && !fingerprint ? { path: what } : parsePlace(what);

  return isInnerPath(place.path)
    ? { ...place, origin, fingerprint, copy: count ? [index, count] : undefined }
    : undefined;
}

export function tiesIn({ about = [], branch = [] }: TieTags = {}): { key: string; tie: Tie }[] {
  const keys = [
    ...branch.slice(0, 1).map((tag) => `branch ${tag}`),
    ...about.slice(0, MAX_TIES).map((tag) => `about ${tag}`),
  ];

  return keys.flatMap((key) => {
    const tie = parseTie(key);

    return tie ? [{ key, tie }] : [];
  });
}

export function branchIn(tags: TieTags | undefined): string | undefined {
  return tiesIn(tags).flatMap(({ tie }) => ("branch" in tie ? tie.branch : []))[0];
}

/** Whether `tags` say something about code that `known` do not. */
export function addsTies(tags: TieTags | undefined, known: TieTags | undefined): boolean {
  const held = tiesIn(known);

  return tiesIn(tags).some(({ key, tie }) => {
    if ("branch" in tie) return false;

    const isWhole = !tie.lines && !tie.symbol;

    return !held.some(
      (other) =>
        other.key === key || (isWhole && "path" in other.tie && other.tie.path === tie.path),
    );
  });
}
