import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, start } from "../testing/cli.js";
import { temporaryFolder } from "../testing/store.js";

function plant(files) {
  const folder = temporaryFolder();

  for (const [name, source] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), source);
  }

  return folder;
}

const check = (files) =>
  start(process.execPath, [join(ROOT, "scripts", "check-layout.js"), plant(files)]).done;

test.each([
  ["schemas/a.ts", 'import "../kernel/index.js";', "may not import kernel/index.js"],
  ["kernel/a.ts", "", "is in none of the kernel's four folders"],
  [
    "kernel/store/a.ts",
    'import type { A } from "../graph/a.js";',
    "may not import kernel/graph/a.js",
  ],
  ["kernel/graph/a.ts", 'import "../admission/a.js";', "may not import kernel/admission/a.js"],
  ["kernel/admission/a.ts", 'import "../host/a.js";', "may not import kernel/host/a.js"],
  [
    "kernel/host/a.ts",
    'import "../../plugins/sdk/index.js";',
    "may not import plugins/sdk/index.js",
  ],
  ["plugins/sdk/a.ts", 'import "../one/index.js";', "may not import plugins/one/index.js"],
  ["plugins/sdk/index.ts", 'export * from "./a.js";', "must name each of its exports"],
  ["plugins/one/a.ts", 'import("../two/index.js");', "may not import plugins/two/index.js"],
  [
    "plugins/one/a.ts",
    'import "../sdk/text/terms.js";',
    "may not import plugins/sdk/text/terms.js",
  ],
  ["checker/a.ts", 'import "../kernel/index.js";', "may not import kernel/index.js"],
  ["workers/a.ts", 'import "../schemas/index.js";', "may not import schemas/index.js"],
  ["surfaces/a.ts", 'import "../checker/git.js";', "may not import checker/git.js"],
  ["verifier/a.ts", 'import "../kernel/index.js";', "may not import kernel/index.js"],
  ["examples/a.js", 'import "../kernel/index.js";', "may not import kernel/index.js"],
  ["programs/a.ts", '"SELECT id FROM cells";', "names the kernel's table cells"],
])("%s fails the check with: %s", async (file, source, problem) => {
  const { code, stdout } = await check({ [file]: source });

  expect([code, stdout]).toEqual([1, expect.stringContaining(`${file} ${problem}`)]);
});

test("14 folders of plugins pass, and a fifteenth fails", async () => {
  const source = 'import "../sdk/index.js"; "SELECT id FROM cells_v1";';
  const folders = (length) =>
    Object.fromEntries(Array.from({ length }, (_, at) => [`plugins/p${at}/index.ts`, source]));

  expect([(await check(folders(14))).code, (await check(folders(15))).code]).toEqual([0, 1]);
});

test("a cycle through types alone fails the lint", async () => {
  const folder = plant({
    ".gitignore": "dist\n",
    "kernel/host/a.ts": 'import type { B } from "./b.js";\n\nexport type A = B[];\n',
    "kernel/host/b.ts": 'import type { A } from "./a.js";\n\nexport type B = { a: A };\n',
  });
  copyFileSync(join(ROOT, "biome.json"), join(folder, "biome.json"));

  const biome = join(ROOT, "node_modules", "@biomejs", "biome", "bin", "biome");
  const { code, stderr } = await start(process.execPath, [biome, "lint"], { cwd: folder }).done;

  expect([code, stderr]).toEqual([1, expect.stringContaining("noImportCycles")]);
});
