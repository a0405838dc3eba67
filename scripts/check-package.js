// Installs the project outside the checkout with the README's own commands, and runs the main job
// there: from a tarball or, with --git, from a git URL of the last commit. Only --clean compiles the
// native modules again and tries the plugin scaffolds, which takes minutes.
import { execFileSync, execSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "recall-package-"));
const clean = process.argv.includes("--clean");
const windows = process.platform === "win32";

function run(command, args, cwd = scratch) {
  execFileSync(command, args, { cwd, stdio: "inherit", shell: windows && command === "npm" });
}

/** Runs the README's install command that ends in `ending`, with `source` in place of that. */
function install(ending, source, prefix, cwd = scratch) {
  const flags = `--prefix "${prefix}" ${clean ? "" : "--ignore-scripts --prefer-offline"}`;
  const commands = readFileSync(join(root, "README.md"), "utf8").match(/npm install -g [^`\r\n]*/g);
  const command = commands.find((each) => each.endsWith(ending));
  if (!command) throw new Error(`The README has no install command that ends in ${ending}`);

  execSync(`${command.slice(0, -ending.length)}"${source}" ${flags}`, {
    cwd,
    stdio: "inherit",
  });
}

function installCopy() {
  if (process.argv.includes("--git")) {
    install("git+URL_OF_THIS_REPOSITORY", `git+${pathToFileURL(root)}`, scratch);
  } else {
    run("npm", ["pack", "--silent", "--pack-destination", scratch], root);
    install("TARBALL", join(scratch, readdirSync(scratch)[0]), scratch);
  }
}

function borrowNativeModules(lib) {
  const installed = join(lib, "node_modules", "recall-graph", "node_modules");

  for (const name of readdirSync(installed).filter((each) =>
    /^(better-sqlite3|isolated-vm)/.test(each),
  )) {
    const built = join(root, "node_modules", name);
    const files = existsSync(built) ? readdirSync(built, { recursive: true }) : [];

    for (const file of files.filter((each) => each.endsWith(".node"))) {
      cpSync(join(built, file), join(installed, name, file));
    }
  }
}

function doctor(prefix) {
  if (!windows) run(join(prefix, "bin", "recall"), ["doctor", "--db", join(scratch, "doctor.db")]);
}

// A consumer's view of the package: its exports by name, and its types under strict checking.
const CONSUMER = `
import { openRecall } from "recall-graph";
import { definePlugin, PLUGIN_API_VERSION } from "recall-graph/plugin";

const plugin = definePlugin({ name: "probe", version: "1", apiVersion: PLUGIN_API_VERSION });
const recall = await openRecall({ db: ":memory:", plugins: [plugin] });
await recall.call("remember", { text: "The library loads" });

const { results } = await recall.call("search", { query: "library" });
if (results[0]?.title.length !== 17) throw new Error("The library did not find its own write.");

const input = { objective: [1], matrix: [], lower: 2 };
const { verified } = await recall.call("solver.run", { name: "lp", input });
if (!verified) throw new Error("HiGHS did not run on a solver thread.");

// @ts-expect-error: a query is a string
await recall.call("search", { query: 1 }).catch(() => recall.close());
`;

/** Scaffold, install, build, test, add, and have a write refused with the plugin's reason. */
function tryAsPluginAuthor(recall, name, ...flags) {
  const db = ["--db", join(scratch, `${name}.db`)];
  const folder = join(scratch, name);

  run(recall, ["plugin", "new", name, ...flags]);
  run("npm", ["install"], folder);
  run("npm", ["test"], folder);
  run(recall, ["sandbox", "allow", ...db]);
  run(recall, ["plugin", "add", folder, ...flags, ...db]);

  const { status, stdout } = spawnSync(recall, ["remember", "TODO: later", ...db], {
    encoding: "utf8",
  });
  if (status !== 1 || !stdout.includes("must not be a TODO"))
    throw new Error(`The plugin refused nothing: ${stdout}`);
}

try {
  const lib = windows ? scratch : join(scratch, "lib");
  installCopy();
  if (!clean) borrowNativeModules(lib);
  doctor(scratch);

  run(process.execPath, [join(lib, "node_modules", "recall-graph", "examples", "tour.js")]);

  writeFileSync(join(lib, "consumer.mjs"), CONSUMER);
  writeFileSync(join(lib, "typed.mts"), CONSUMER);
  run(process.execPath, ["consumer.mjs"], lib);

  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];
  run(process.execPath, [tsc, ...flags, "typed.mts"], lib);

  if (clean && !windows) {
    tryAsPluginAuthor(join(scratch, "bin", "recall"), "team-policy");
    tryAsPluginAuthor(join(scratch, "bin", "recall"), "team-tools", "--trusted");
  }

  if (clean) {
    install(".", ".", join(scratch, "linked"), root);
    doctor(join(scratch, "linked"));
  }

  console.log(`The installed package runs the main job on Node ${process.version}.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
