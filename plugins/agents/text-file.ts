import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fail, messageOf, RecallError, readTextSync, writeAtomically } from "../sdk/index.js";

export const BOM = "\ufeff";

/** Settings may hold tokens, so what we create is for its owner alone. */
export const PRIVATE_FILE = 0o600;

/** Runs file operations, and reports their failure as ours. */
export function touching<Result>(
  path: string,
  how: "read" | "written",
  body: () => Result,
): Result {
  try {
    return body();
  } catch (error) {
    if (error instanceof RecallError) throw error;

    const code = how === "read" ? "file_unreadable" : "file_unwritable";

    return fail(code, `${path} cannot be ${how} (${messageOf(error)}).`);
  }
}

/** The text, with its byte order mark if it has one. Undefined if there is no such file. */
export function readText(path: string, maxBytes?: number): string | undefined {
  const stats = touching(path, "read", () => statSync(path, { throwIfNoEntry: false }));

  return stats && readTextSync(path, { maxBytes, keepBom: true });
}

/** Sorted. Empty if there is no such folder. */
export function namesIn(folder: string): string[] {
  return existsSync(folder) ? touching(folder, "read", () => readdirSync(folder).sort()) : [];
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

/** Of Markdown with plain line breaks. Each agent has its own idea of the YAML in it. */
export function splitFrontMatter(text: string): [frontMatter: string | undefined, body: string] {
  const [block = "", frontMatter] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];

  return [frontMatter, text.slice(block.length)];
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** Where a path leads, even if nothing is there yet. */
function targetOf(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);

  return isLink(path) ? targetOf(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** Replaces a file in one step, so that no reader sees half of it. A link and the mode stay. */
export function writeText(
  path: string,
  text: string,
  { flush = true, isPrivate = true } = {},
): void {
  touching(path, "written", () => {
    const target = targetOf(path);
    const mode = isPrivate && !existsSync(target) ? PRIVATE_FILE : undefined;

    writeAtomically(target, text, { flush, mode });
  });
}
