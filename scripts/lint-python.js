// Runs Ruff on all Python, and mypy on the packages that users install.
import { spawnSync } from "node:child_process";
import { obtain, voicePython } from "./outside-programs.js";

const PACKAGES = ["clients/python/recall_client", "clients/livekit/recall_livekit"];
const MYPY = ["-m", "mypy", "--strict", "--cache-dir", "node_modules/.cache/mypy"];

for (const [name, command, args] of [
  ["Ruff", obtain([{ name: "ruff" }])[0], ["check", "--no-cache", "."]],
  ["mypy", voicePython(), [...MYPY, ...PACKAGES]],
]) {
  if (!command) console.error(`${name} could not be installed, and did not run.`);

  const passed = command
    ? spawnSync(command, args, { stdio: "inherit" }).status === 0
    : !process.env.CI;
  if (!passed) process.exitCode = 1;
}
