import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function namesIn(folder: string): string[] {
  return existsSync(`${folder}/`)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith("."))
        .sort()
    : [];
}

function nodePackages(folder: string): string[] {
  return namesIn(folder).flatMap((name) => {
    if (name.startsWith("@")) return nodePackages(join(folder, name));

    const manifest = join(folder, name, "package.json");
    if (!existsSync(manifest)) return [];

    return `${name} ${/"version"\s*:\s*"([^"]*)"/.exec(readFileSync(manifest, "utf8"))?.[1]}`;
  });
}

/** Their folders' names hold their versions. */
function pythonPackages(environment: string): string[] {
  const lib = join(environment, "lib");

  return [lib, ...namesIn(lib).map((version) => join(lib, version))].flatMap((folder) =>
    namesIn(join(folder, "site-packages")).filter((name) => name.endsWith(".dist-info")),
  );
}

/** The virtual environments that lie directly in a folder. */
export function environmentsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];

  return names.filter((name) => existsSync(join(folder, name, "pyvenv.cfg")));
}

/** The names and versions of what is installed in a project's folder, the same on any machine. */
export function installedPackages(folder: string): string[] {
  return [
    ...nodePackages(join(folder, "node_modules")),
    ...environmentsIn(folder).flatMap((name) => pythonPackages(join(folder, name))),
  ];
}
