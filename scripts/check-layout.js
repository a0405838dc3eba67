// Fails if the source breaks the layout in docs/architecture.md. Biome checks for cycles.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

process.chdir(process.argv[2] ?? ".");

const MAX_PLUGIN_FOLDERS = 14;

const SDK = "plugins/sdk/index.js";
const KERNEL = ["store", "graph", "admission", "host"].map((folder) => `kernel/${folder}`);
const PLUGINS = ["programs", "workers", "checker", "solver-bridge"];

/** For each unit, what it may import beyond its own files. A file is in the first that holds it. */
const UNITS = [
  ["schemas", []],
  ...KERNEL.map((folder, at) => [folder, ["schemas", ...KERNEL.slice(0, at)]]),
  ["kernel/index.ts", KERNEL],
  ["plugins/sdk", ["schemas", "kernel/index.js"]],
  // These run inside the sandbox's process, which must load nothing of the store.
  ["programs/built-in", ["schemas"]],
  ["programs/sandbox/child.ts", ["schemas", SDK, "programs/sandbox"]],
  // The verifier is a published entry, which any plugin can import.
  ["plugins/store", [SDK, "verifier/index.js"]],
  ...entriesOf("plugins").map((name) => [`plugins/${name}`, [SDK]]),
  ...PLUGINS.map((folder) => [folder, [SDK]]),
  [
    "surfaces",
    [
      "schemas",
      "kernel/index.js",
      ...entriesOf("plugins").map((name) => `plugins/${name}/index.js`),
      ...PLUGINS.map((folder) => `${folder}/index.js`),
    ],
  ],
  ["verifier", ["schemas"]],
  ...["examples", "bench", "campaign"].map((folder) => [folder, []]),
];

/** It mends a copy of the store's file, which no kernel has open. */
const RAW_SQL = ["plugins/store/backup/restore.ts"];

const IMPORT = /(?:\bfrom\s+|\bimport\s*\(?\s*)"(\.[^"]*)"/g;
const KERNEL_TABLE =
  /\b(?:FROM|JOIN|INTO|UPDATE(?: OR \w+)?)\s+(journal|plugins|backups|cells|relations|records|links|verdicts|reports|verdict_ancestors|marks|rollbacks|tallies)\b/g;

function entriesOf(folder, options) {
  return existsSync(folder) ? readdirSync(folder, options) : [];
}

function holds(folder, path) {
  return path === folder || path.startsWith(`${folder}/`);
}

function* problemsIn(file) {
  const [unit, allowed] = UNITS.find(([folder]) => holds(folder, file)) ?? [];
  if (!unit) return yield `${file} is in none of the kernel's four folders`;

  const source = readFileSync(file, "utf8");

  for (const [, specifier] of source.matchAll(IMPORT)) {
    const target = posix.join(posix.dirname(file), specifier);
    const isAllowed = [unit, ...allowed].some((folder) => holds(folder, target));

    if (!isAllowed) yield `${file} may not import ${target}`;
  }

  if (unit === "plugins/sdk" && /^export (?:type )?\*/m.test(source)) {
    yield `${file} must name each of its exports`;
  }

  if (/^(?:kernel|schemas|bench|campaign)\//.test(file) || RAW_SQL.includes(file)) return;

  for (const [, table] of source.matchAll(KERNEL_TABLE)) {
    yield `${file} names the kernel's table ${table}, and not a view such as cells_v1`;
  }
}

const files = [...new Set(UNITS.map(([unit]) => unit.split("/")[0]))]
  .flatMap((top) => entriesOf(top, { recursive: true }).map((name) => posix.join(top, name)))
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.[jt]sx?$/.test(file) && !/\.test\.ts$|node_modules/.test(file));

const problems = files.sort().flatMap((file) => [...problemsIn(file)]);

if (entriesOf("plugins").length > MAX_PLUGIN_FOLDERS) {
  problems.push(`plugins/ has more than ${MAX_PLUGIN_FOLDERS} folders`);
}

console.log(problems.join("\n") || `The layout holds in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
