// Installs a list of pins in the one Python environment, once, and prints its interpreter's path.
// The list is the argument, or else that of the solvers' oracles.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const REQUIREMENTS = process.argv[2] ?? here("../testing/oracles/requirements.txt");
const ENVIRONMENT = here("../node_modules/.cache/oracles");
const WINDOWS = process.platform === "win32";
const PYTHON = join(ENVIRONMENT, WINDOWS ? "Scripts/python.exe" : "bin/python");
const RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

const succeeds = (command, ...args) =>
  spawnSync(command, args, { stdio: ["ignore", 2, 2] }).status === 0;

/** With this machine's Python if that will do, and otherwise with conda-forge's. */
function create() {
  const system = WINDOWS ? "python" : "python3";

  rmSync(ENVIRONMENT, { recursive: true, force: true });
  if (succeeds(system, "-c", RECENT) && succeeds(system, "-m", "venv", ENVIRONMENT)) return true;

  rmSync(ENVIRONMENT, { recursive: true, force: true });

  const place = ["-p", ENVIRONMENT, "-c", "conda-forge"];

  return succeeds("micromamba", "create", "-y", "-q", ...place, "python=3.12", "pip");
}

const pins = createHash("sha256").update(readFileSync(REQUIREMENTS)).digest("hex");
const stamp = join(ENVIRONMENT, `${basename(REQUIREMENTS)}.sha256`);

if (!existsSync(PYTHON) || !existsSync(stamp) || readFileSync(stamp, "utf8") !== pins) {
  console.error(`Installing ${REQUIREMENTS}.`);

  const exists = succeeds(PYTHON, "-c", "import pip");
  const install = ["-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-deps"];
  if (!(exists || create()) || !succeeds(PYTHON, ...install, "-r", REQUIREMENTS)) process.exit(1);

  writeFileSync(stamp, pins);
}

process.stdout.write(PYTHON);
