import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./store.js";

/** A real repository with one commit. */
export function testRepository({ branch = "main", dir = temporaryFolder() } = {}) {
  const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
  let day = 0;

  const run = (args, env) =>
    execFileSync("git", [...identity, ...args], {
      cwd: dir,
      env: { ...process.env, ...env },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const git = (...args) => run(args);

  /** Each is dated a day after the last, unless a date is given. */
  function commit({ date, files = {} } = {}) {
    day += 1;

    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    git("add", "--all");
    run(["commit", "--allow-empty", "-m", `Change ${day}`], {
      GIT_COMMITTER_DATE: date ?? new Date(Date.UTC(2026, 0, day)).toISOString(),
    });

    return git("rev-parse", "HEAD");
  }

  git("init", "-b", branch);

  return { dir, git, commit, first: commit({ files: { "a.txt": "a" } }) };
}
