// Finds the programs that the tests or the linter need, and fetches those that are missing.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const TOOLS = resolve("node_modules", ".cache", "programs");

function succeeds(command, args, stdio = "ignore") {
  return spawnSync(command, args, { stdio }).status === 0;
}

function find({ name, probe = "--version" }) {
  return [join(TOOLS, "bin", name), name].find((path) => succeeds(path, [probe].flat()));
}

/** Into this checkout, in one environment. */
function fromConda(names) {
  const verb = existsSync(TOOLS) ? "install" : "create";

  succeeds("micromamba", [verb, "-y", "-q", "-p", TOOLS, "-c", "conda-forge", ...names], "inherit");
}

/** System-wide, and so only as root. */
function fromApt(names) {
  if (process.getuid?.() === 0 && succeeds("apt-get", ["update", "-qq"], "inherit")) {
    succeeds("apt-get", ["install", "-y", "-qq", ...names], "inherit");
  }
}

/** The Python that has the LiveKit package's pins, mypy among them, or "" if it cannot be had. */
export function voicePython() {
  const args = ["scripts/oracles.js", "clients/livekit/requirements-test.txt"];

  return spawnSync(process.execPath, args, { stdio: ["ignore", "pipe", 2], encoding: "utf8" })
    .stdout;
}

/** The path or name of each, or undefined if it cannot be had. `conda` is its package, by default `name`. */
export function obtain(programs) {
  let paths = programs.map(find);

  for (const [fetch, packageOf] of [
    [fromConda, ({ name, conda = true }) => (conda === true ? name : conda)],
    [fromApt, ({ apt }) => apt],
  ]) {
    const names = programs
      .filter((_, at) => !paths[at])
      .map(packageOf)
      .filter(Boolean);
    if (names.length === 0) continue;

    console.error(`Fetching ${names.join(", ")}.`);
    fetch(names);
    paths = programs.map((program, at) => paths[at] ?? find(program));
  }

  return paths;
}
