import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fail, LIMITS, MAX_ANCESTORS, oneLine, toIso } from "../../../schemas/index.js";

export const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk"];

/** How far back a wrong date is looked for. */
const SEARCHED_ANCESTORS = 1000;

function spawnGit(folder: string, args: string[]) {
  return spawnSync("git", ["-C", folder, "--no-optional-locks", ...args], {
    // Windows looks for a program in the working folder first, where a clone may have put one.
    cwd: dirname(process.execPath),
    maxBuffer: LIMITS.inputFileBytes,
    windowsHide: true,
  });
}

function causeOf({ error, stderr }: ReturnType<typeof spawnGit>): string {
  return oneLine(error?.message ?? stderr.toString());
}

function folderOf(dir = "."): string {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    fail("file_unreadable", `${dir} is not a folder.`, { field: "dir" });
  }

  return resolve(dir);
}

/** The top of the working tree around a folder, if any. It needs no git, and so costs no process. */
export function checkoutRoot(folder: string): string | undefined {
  for (let current = resolve(folder); ; current = dirname(current)) {
    if (existsSync(join(current, ".git"))) return current;
    if (dirname(current) === current) return undefined;
  }
}

/** The line of work around a folder, unless it is the default one. */
export function sideBranch(folder: string): string | undefined {
  const root = checkoutRoot(folder);
  const repository = root === undefined ? undefined : Repository.find(root).repository;
  const branch = repository?.lineOfWork();

  return branch === undefined || branch === repository?.defaultBranch() ? undefined : branch;
}

/** A git working tree. */
export class Repository {
  readonly root: string;

  private constructor(root: string) {
    this.root = root;
  }

  /** The repository around a folder, if any, and the folder that holds the declaration. */
  static find(dir?: string): { root: string; repository?: Repository; cause?: string } {
    const folder = folderOf(dir);
    const answer = spawnGit(folder, ["rev-parse", "--show-toplevel"]);
    if (answer.status !== 0) return { root: folder, cause: causeOf(answer) };

    const root = resolve(answer.stdout.toString().replace(/\r?\n$/, ""));

    return { root, repository: new Repository(root) };
  }

  static open(dir?: string): Repository {
    const { root, repository, cause } = Repository.find(dir);

    return repository ?? fail("git_failed", `${root} is not in a git working tree (${cause}).`);
  }

  bytes(...args: string[]): Buffer {
    const answer = spawnGit(this.root, args);
    if (answer.status !== 0) fail("git_failed", `git ${args[0]} failed (${causeOf(answer)}).`);

    return answer.stdout;
  }

  /** For a command that was given -z. */
  list(...args: string[]): string[] {
    return String(this.bytes(...args))
      .split("\0")
      .filter(Boolean);
  }

  /** Undefined where git answers no. */
  ask(...args: string[]): string | undefined {
    const { status, stdout } = spawnGit(this.root, args);

    return status === 0 ? stdout.toString().trim() : undefined;
  }

  commit(ref: string): string | undefined {
    return ref.startsWith("-") ? undefined : this.ask("rev-parse", "--verify", `${ref}^{commit}`);
  }

  demandCommit(ref: string, field: string): string {
    return (
      this.commit(ref) ??
      fail("not_found", `This repository has no commit \`${ref}\`.`, {
        field,
        remedy: "Name a commit, a branch or a tag.",
      })
    );
  }

  branch(): string | undefined {
    return this.ask("symbolic-ref", "--quiet", "HEAD")?.replace(/^refs\/heads\//, "");
  }

  /** The branch, also while it is being rebased. A linked worktree that has none goes by its own name. */
  lineOfWork(): string | undefined {
    const branch = this.branch();
    const gitDir = branch === undefined ? this.ask("rev-parse", "--absolute-git-dir") : undefined;
    if (!gitDir) return branch;

    const rebased = ["rebase-merge", "rebase-apply"]
      .map((folder) => join(gitDir, folder, "head-name"))
      .filter(existsSync)
      .map((file) => /^refs\/heads\/(.+)/.exec(readFileSync(file, "utf8"))?.[1])[0];
    const isLinked = existsSync(join(gitDir, "commondir"));

    return rebased ?? (isLinked ? `detached in ${basename(gitDir)}` : undefined);
  }

  /** The refs that a branch has here: its own, and that of `origin`. */
  refsOf(branch: string): string[] {
    const refs = [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`];

    // As patterns they also match longer names, and some file systems ignore case.
    return this.#refs(...refs).filter((ref) => refs.includes(ref));
  }

  /** The remote's, else a branch with a usual name, else the only one of a repository on its own. */
  defaultBranch(): string | undefined {
    const remote = this.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD");
    if (remote) return remote.replace("refs/remotes/origin/", "");

    const usual = USUAL_DEFAULT_BRANCHES.find((name) => this.refsOf(name).length > 0);
    if (usual || this.ask("remote")) return usual;

    const [only, another] = this.#refs("--count=2", "refs/heads");

    return another ? undefined : only?.replace("refs/heads/", "");
  }

  /** Read from the commit itself, since a shallow clone pretends that it has none. */
  parents(commit: string): string[] {
    const [header = ""] = String(this.bytes("cat-file", "commit", commit)).split("\n\n", 1);

    return Array.from(header.matchAll(/^parent (\w+)$/gm), ([, parent = ""]) => parent);
  }

  /** The ancestors that could be taken for later than the commit: its parents, and any so dated. */
  rivals(commit: string): string[] {
    const lines = String(this.bytes("rev-list", "--timestamp", `-${SEARCHED_ANCESTORS}`, commit))
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    const [own = 0] = lines.map(([seconds]) => Number(seconds));
    const later = lines.filter(([seconds]) => Number(seconds) > own).map(([, id = ""]) => id);

    return [...new Set([...this.parents(commit), ...later])].slice(0, MAX_ANCESTORS - 1);
  }

  contains(ref: string, commit: string): boolean {
    return this.ask("merge-base", "--is-ancestor", commit, ref) !== undefined;
  }

  /**
   * Git counts in seconds, and a rebase makes many commits in one. So each ancestor from the same
   * second adds a millisecond, which keeps a commit after its parent.
   */
  committedAt(commit: string): string {
    const seconds = Number.parseInt(
      String(this.bytes("rev-list", "--timestamp", "-1", commit)),
      10,
    );
    const count = this.bytes("rev-list", "--count", "-1000", `--max-age=${seconds}`, commit);

    return toIso(seconds * 1000 + Math.max(0, Number(String(count)) - 1));
  }

  /** The files that differ from HEAD, relative to the root. */
  changes(untracked: "all" | "no", pathspecs: string[] = []): string[] {
    const options = ["--no-renames", "--ignore-submodules=none", `--untracked-files=${untracked}`];

    return this.list("status", "--porcelain", "-z", ...options, "--", ...pathspecs).map((line) =>
      line.slice(3),
    );
  }

  #refs(...args: string[]): string[] {
    return (this.ask("for-each-ref", "--format=%(refname)", ...args) ?? "")
      .split("\n")
      .filter(Boolean);
  }
}
