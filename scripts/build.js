// Bundles the entry points into dist/ and writes their type declarations.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { toJSONSchema } from "zod";
import { buildClient } from "./build-client.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// Most commands load these, and resolving their many files would double the start-up time.
const BUNDLED = [
  "commander",
  "fastest-levenshtein",
  "ini",
  "js-tokens",
  "ms",
  "p-limit",
  "porter2",
  "safe-stable-stringify",
  "string-width",
  "zod",
];

const common = { bundle: true, target: "node20", outdir: "dist", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });

const withDependencies = {
  ...common,
  platform: "node",
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
};

// commander and cross-spawn are CommonJS, and require Node's own modules.
const withRequire = {
  js: 'import { createRequire as $createRequire } from "node:module"; const require = $createRequire(import.meta.url);',
};

// The library and the server, in chunks that load when they are needed.
await build({
  ...withDependencies,
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  banner: withRequire,
  entryPoints: {
    index: "surfaces/library/index.ts",
    plugin: "plugins/sdk/index.ts",
    server: "surfaces/http/index.ts",
    "server-thread": "surfaces/http/threads/thread.ts",
    testing: "surfaces/library/testing.ts",
    tui: "surfaces/tui/index.ts",
    verifier: "verifier/index.ts",
  },
});

// The commands, each as one script that bin/launch.js can keep compiled.
const { metafile } = await build({
  metafile: true,
  ...withDependencies,
  external: withDependencies.external.filter((name) => name !== "@modelcontextprotocol/sdk"),
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: {
    js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;',
  },
  entryPoints: {
    cli: "surfaces/cli/main.ts",
    hook: "surfaces/hooks/main.ts",
    mcp: "surfaces/mcp/main.ts",
  },
});

const client = await buildClient();
writeFileSync("dist/recall.cjs", client.text);

// ASCII is read in half the time, and esbuild escapes everything but regular expressions.
for (const path of [...Object.keys(metafile.outputs), "dist/recall.cjs"]) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

  writeFileSync(path, readFileSync(path, "utf8").replace(/[\u0080-\uffff]/g, escaped));
}

await build({
  ...common,
  platform: "node",
  format: "esm",
  entryPoints: {
    "sandbox-child": "programs/sandbox/child.ts",
    opencode: "surfaces/hooks/opencode.ts",
  },
});

// As one file: its hundred modules take longer to load than many a command takes to run.
const execa = await build({
  ...common,
  metafile: true,
  platform: "node",
  format: "esm",
  banner: withRequire,
  entryPoints: { execa: "execa" },
});

// One readable file, for an auditor who has Node and nothing else.
const verifier = await build({
  ...common,
  metafile: true,
  platform: "node",
  format: "esm",
  outExtension: { ".js": ".mjs" },
  entryPoints: { "recall-verify": "verifier/main.ts" },
});

await build({
  ...withDependencies,
  format: "esm",
  entryPoints: {
    "lattice-parser": "plugins/lattice/read/parser-child.ts",
    "solver-thread": "solver-bridge/thread.ts",
  },
});

// Compiled by scripts/build-annealer.js and committed, so that an install needs no C compiler.
copyFileSync(
  "solver-bridge/built-in/optimisation/quadratic/annealer/kernel.wasm",
  "dist/annealer.wasm",
);

await build({
  ...common,
  platform: "neutral",
  format: "iife",
  globalName: "guest",
  entryPoints: { "sandbox-guest": "programs/sandbox/guest.ts" },
});

// The dashboard, in one flat folder.
const web = await build({
  ...common,
  metafile: true,
  outdir: "dist/web",
  target: ["chrome111", "firefox121", "safari16.4"],
  format: "esm",
  minify: true,
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: "/*! Includes the work of others: see licenses.txt */" },
  entryPoints: {
    app: "surfaces/web/main.tsx",
    icon: "surfaces/web/icon.svg",
    index: "surfaces/web/index.html",
    style: "surfaces/web/styles/index.css",
  },
});

const formats = await import("../dist/plugin.js");
const published = {
  "recall.write.v1": formats.proposalSchema(),
  "recall.program.v1": formats.programSpecSchema(),
  "recall.checks.v1": formats.declarationSchema(),
  "recall.hyperedge.v1": formats.edgeInputSchema(),
  "recall.plugin.v1": formats.pluginManifestSchema(),
  "recall.solver.v1": formats.externalSolverSchema(),
};

mkdirSync("dist/schemas");

for (const [title, schema] of Object.entries(published)) {
  const json = { title, ...toJSONSchema(schema, { io: "input", target: "draft-7" }) };
  writeFileSync(`dist/schemas/${title}.json`, `${JSON.stringify(json, null, 2)}\n`);
}

/** The licences of the packages that these bundles hold a copy of. */
function notices(...metafiles) {
  const copied = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);

  const texts = [...new Set(copied)].sort().map((folder) => {
    const name = folder.split("node_modules/").at(-1);
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));

    return `${name}\n\n${readFileSync(join(folder, file), "utf8")}`;
  });

  return texts.join("\n\n");
}

writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices(metafile, execa.metafile, web.metafile));
writeFileSync("dist/web/licenses.txt", notices(web.metafile));

// These are handed on as single files, so they carry their own.
for (const [path, bundled] of [
  ["dist/recall-verify.mjs", verifier.metafile],
  ["dist/recall.cjs", client],
]) {
  appendFileSync(path, `\n${notices(bundled).replace(/^/gm, "// ")}\n`);
}

const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin", "tsc")], { stdio: "inherit" });
