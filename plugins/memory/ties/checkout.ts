import { existsSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { checkoutRoot, lazy, Repository } from "../../sdk/index.js";
import { isInnerPath } from "./tie.js";

export const MAX_FILE_BYTES = 2 * 1024 * 1024;

const SEARCHED_COMMITS = 10_000;
const MAX_RENAMES = 8;
/** Code that left a file is looked for in what changed with it, in this many of its commits. */
const RECENT_CHANGES = 10;
const MAX_NEIGHBOURS = 100;
/** Each search of the history is a process, so one read makes only so many, for its best matches. */
const MAX_SEARCHES = { neighbours: 16, renames: 48 };

function once<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  const value = known.get(key) ?? find();
  known.set(key, value);

  return value;
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

/** The files around a folder, for the length of one call. Nothing outside them is ever read. */
export class Checkout {
  readonly root: string;
  /** Git is started only when the files alone do not answer. */
  readonly repository = lazy(() =>
    existsSync(join(this.root, ".git")) ? Repository.find(this.root).repository : undefined,
  );
  readonly #texts = new Map<string, string[]>();
  readonly #searched = { neighbours: new Set<string>(), renames: new Set<string>() };
  /** From each commit that was looked into, since files are often renamed together. */
  readonly #renames = new Map<string, string>();
  readonly #answers = new Map<string, string[]>();

  constructor(folder: string) {
    const real = existsSync(folder) ? realpathSync.native(folder) : folder;

    this.root = checkoutRoot(real) ?? real;
  }

  /** A file's path from the root, with links resolved. Undefined if it is missing or outside. */
  pathOf(file: string): string | undefined {
    try {
      const inner = relative(this.root, realpathSync.native(file));
      const path = inner.replaceAll(sep, "/");

      return !isAbsolute(inner) && isInnerPath(path) ? path : undefined;
    } catch {
      return undefined;
    }
  }

  stats(path: string): Stats | undefined {
    const real = isInnerPath(path) ? this.pathOf(join(this.root, path)) : undefined;

    return real === undefined
      ? undefined
      : statSync(join(this.root, real), { throwIfNoEntry: false });
  }

  /** None for what is no file, is too large or cannot be read. */
  lines(path: string): string[] {
    return once(this.#texts, path, () => {
      const stats = this.stats(path);
      if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return [];

      try {
        return linesOf(readFileSync(join(this.root, path), "utf8"));
      } catch {
        return [];
      }
    });
  }

  /** None if the file was not in that commit. */
  linesAt(revision: string, path: string): string[] {
    return linesOf(this.#git("cat-file", "blob", `${revision}:${path}`).join(""));
  }

  /** The commits that hold the file's latest versions, newest first. */
  versions(path: string): string[] {
    const changes = ["log", "-z", `-${RECENT_CHANGES}`, "--format=%H^", "--no-show-signature"];

    return ["HEAD", ...this.#git(...changes, ...this.#history(), "--", path)];
  }

  /** Those of the files that git tracks, or would. */
  unignored(paths: string[]): string[] {
    return this.#git(
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
      "--",
      ...paths,
    );
  }

  /** The file's path now, after any renames. */
  follow(path: string): string | undefined {
    let current: string | undefined = path;

    for (let hops = 0; current !== undefined && hops <= MAX_RENAMES; hops += 1) {
      if (this.stats(current)) return current;

      current = this.#renamed(current);
    }

    return undefined;
  }

  /** The files that code may have moved to or from: the uncommitted, and those changed with it. */
  neighbours(path: string): string[] {
    if (!this.#maySearch("neighbours", path)) return [];

    const changed = this.#log(path, `-${RECENT_CHANGES}`, "--full-diff", "--no-renames");

    return [...new Set([...this.#uncommitted(), ...changed])].slice(0, MAX_NEIGHBOURS);
  }

  formerNames(path: string): string[] {
    return this.#log(path, "--follow", "--diff-filter=AR").slice(0, MAX_RENAMES);
  }

  #maySearch(kind: keyof typeof MAX_SEARCHES, path: string): boolean {
    const searched = this.#searched[kind];
    if (searched.size < MAX_SEARCHES[kind]) searched.add(path);

    return searched.has(path);
  }

  #renamed(path: string): string | undefined {
    const renameIn = (...command: string[]): string | undefined => {
      const words = this.#git(...command, "-z", "-M", "--name-status", "--diff-filter=R");

      for (let at = 0; at < words.length; at += 3) {
        const [, from, to] = words.slice(at, at + 3);
        if (from && to) this.#renames.set(from, to);
      }

      return this.#renames.get(path);
    };

    if (this.#renames.has(path) || !this.#maySearch("renames", path))
      return this.#renames.get(path);

    if (this.#uncommitted().includes(path)) {
      return renameIn("diff-index", "--cached", "HEAD") ?? this.#untrackedCopy(path);
    }

    const removal = ["log", "-z", "-1", "--format=%H", "--no-show-signature", "--no-follow"];
    const [commit] = this.#git(...removal, ...this.#history(), "--", path);

    return commit && renameIn("diff-tree", "-r", "--no-commit-id", commit);
  }

  /** Git sees no rename until both halves are staged. As there, half of the lines must be kept. */
  #untrackedCopy(path: string): string | undefined {
    const [text = ""] = this.#git("cat-file", "blob", `HEAD:${path}`);
    const old = text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    const isNamesake = (other: string) => Number(posix.basename(other) === posix.basename(path));

    return this.#untracked()
      .toSorted((a, b) => isNamesake(b) - isNamesake(a))
      .slice(0, MAX_NEIGHBOURS)
      .find((other) => {
        const kept = new Set(this.lines(other).map((line) => line.trim()));

        return 2 * old.filter((line) => kept.has(line)).length > Math.max(old.length, kept.size);
      });
  }

  #untracked(): string[] {
    return this.#git("ls-files", "-z", "--others", "--exclude-standard");
  }

  #uncommitted(): string[] {
    return [...this.#git("diff-index", "-z", "--name-only", "HEAD"), ...this.#untracked()];
  }

  #log(path: string, ...options: string[]): string[] {
    const names = ["log", "-z", "--format=", "--name-only", "--no-show-signature"];

    return this.#git(...names, ...options, ...this.#history(), "--", path);
  }

  #history(): string[] {
    const [start] = this.#git("rev-parse", "--quiet", "--verify", `HEAD~${SEARCHED_COMMITS}`);

    return [start ? `${start}..HEAD` : "HEAD"];
  }

  /** The answer's parts, or none where git answers no. */
  #git(...args: string[]): string[] {
    return once(this.#answers, args.join("\0"), () =>
      (this.repository()?.ask("--literal-pathspecs", ...args) ?? "").split("\0").filter(Boolean),
    );
  }
}
