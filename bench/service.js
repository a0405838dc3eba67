// A service as its team runs it: a repository with declared gates, and a runner that posts verdicts.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI, range } from "./timing.js";

export const RELEASE_EVERY = 10;

const POLICY = {
  checks: { unit: { paths: ["*.json"] } },
  gates: { staging: {}, production: { after: ["staging"], approvals: { count: 1 } } },
};
const REPORT = `<testsuite>${range(0, 200)
  .map((at) => `<testcase name="case ${at}"/>`)
  .join("")}</testsuite>`;

export const commitOf = (project, number) =>
  createHash("sha1").update(`${project} ${number}`).digest("hex");

/** A checkout in `cwd`, with its policy and a test report. Its remote names its project. */
export function checkOut(cwd, project, db, policy = POLICY) {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd, stdio: "ignore" });
  const env = { PATH: process.env.PATH, HOME: dirname(cwd), RECALL_DB: db };
  const cli = (line) => execFileSync(process.execPath, [CLI, ...line.split(" ")], { cwd, env });

  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "recall.checks.json"), JSON.stringify(policy));
  writeFileSync(join(cwd, "junit.xml"), REPORT);
  git("init", "--initial-branch", "main");
  git("remote", "add", "origin", `https://${project}.git`);
  git("add", "recall.checks.json");
  git("commit", "--message", "Declare the gates");

  return { cwd, env, cli, git };
}

/** What a runner posts for the commit of that number on the main branch. */
export function verdictOn(project, number, time, verdict = "verified") {
  return {
    check: "unit",
    verdict,
    cells: [],
    branch: "main",
    commit: commitOf(project, number),
    committedAt: new Date(time).toISOString(),
    surroundings: {
      inRepository: true,
      trackedBranchExists: true,
      ancestors: [commitOf(project, number - 1)],
    },
  };
}
