// Runs a peer from PyPI, in an environment that is built once and kept until its pins change.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const REQUIREMENTS = here("peers/requirements.txt");
const ENVIRONMENT = here("../node_modules/.cache/python-peers");
const PYTHON = join(ENVIRONMENT, process.platform === "win32" ? "python.exe" : "bin/python");

/** PyPI has neither an interpreter nor the English pipeline that mem0 asks for. */
const FROM_CONDA = { python: "python=3.12", pipeline: "spacy-model-en_core_web_sm=3.8.0" };

function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });

  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed.`, { cause: error });
}

export function installPeers() {
  const stamp = join(ENVIRONMENT, "pins.sha256");
  const pins = createHash("sha256")
    .update(JSON.stringify(FROM_CONDA))
    .update(readFileSync(REQUIREMENTS))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === pins) return;

  const conda = ["-y", "-q", "-p", ENVIRONMENT, "-c", "conda-forge"];

  console.error(`Installing the peers into ${ENVIRONMENT}.`);
  rmSync(ENVIRONMENT, { recursive: true, force: true });
  run("micromamba", ["create", ...conda, FROM_CONDA.python, "pip"]);
  run("micromamba", ["install", ...conda, "--no-deps", FROM_CONDA.pipeline]);
  run(PYTHON, ["-m", "pip", "install", "-q", "--no-deps", "-r", REQUIREMENTS]);
  writeFileSync(stamp, pins);
}

/** It sees none of the user's settings or keys, and has `home` as its home. */
export function runPeer(script, job, home) {
  const [input, output] = ["job.json", "results.json"].map((name) => join(home, name));
  const { PATH, SYSTEMROOT } = process.env;

  mkdirSync(home, { recursive: true });
  writeFileSync(input, JSON.stringify(job));
  run(
    PYTHON,
    [
      "-X",
      `pycache_prefix=${join(ENVIRONMENT, "pycache")}`,
      here(`peers/${script}`),
      input,
      output,
    ],
    {
      cwd: home,
      env: { PATH, SYSTEMROOT, HOME: home, USERPROFILE: home, HF_HUB_OFFLINE: "1" },
    },
  );

  return JSON.parse(readFileSync(output, "utf8"));
}
