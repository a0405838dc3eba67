import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "./cli.js";
import { temporaryFolder } from "./store.js";

/** The library, the sandbox and the verifier. The commands' bundles are large, and not needed. */
const isLibrary = (path) => !/\.(cjs|cache)$|[\\/](types|web)$/.test(path);

/**
 * A copy of the built library in which each named function starts with the given statement. The
 * sandbox's script is changed too, since the built-in programs run from it.
 */
export function sabotagedLibrary(statements) {
  // Vitest leaves whatever is under node_modules for Node to load.
  const copy = join(temporaryFolder(), "node_modules", "recall-graph");
  const dist = join(copy, "dist");

  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: isLibrary });
  cpSync(join(ROOT, "package.json"), join(copy, "package.json"));
  for (const name of ["bin", "node_modules"])
    symlinkSync(join(ROOT, name), join(copy, name), "junction");

  const scripts = readdirSync(dist, { recursive: true }).filter((name) => name.endsWith(".js"));
  const unchanged = new Set(Object.keys(statements));
  const start = new RegExp(`function (${[...unchanged].join("|")})\\d*\\(.*\\) {$`, "gm");

  for (const path of scripts.map((name) => join(dist, name))) {
    const script = readFileSync(path, "utf8");
    const changed = script.replace(start, (opening, name) => {
      unchanged.delete(name);

      return `${opening} ${statements[name]}`;
    });

    if (changed !== script) writeFileSync(path, changed);
  }

  if (unchanged.size > 0) throw new Error(`The build has no function ${[...unchanged]}.`);

  return import(pathToFileURL(join(dist, "index.js")).href);
}
