// Lints the Python client, its tests, the solvers' oracles, and what runs the benchmarks' peers.
import { spawnSync } from "node:child_process";
import { obtain } from "./outside-programs.js";

const [ruff] = obtain([{ name: "ruff" }]);

if (ruff) {
  const args = ["check", "--no-cache", "clients/python", "bench", "testing", "solver-bridge"];
  process.exitCode = spawnSync(ruff, args, { stdio: "inherit" }).status ?? 1;
} else {
  console.error("The Python client needs ruff, and was not linted. Install it with pip.");
  process.exitCode = process.env.CI ? 1 : 0;
}
