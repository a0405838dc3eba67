// Follows deploy/Dockerfile in folders, for a machine with no container engine. conda-forge stands
// in for the base images and for apt, at the versions that the Dockerfile names.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { userInfo } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import ignore from "ignore";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DOCKERFILE = readFileSync(join(ROOT, "deploy", "Dockerfile"), "utf8");

/** The absolute paths that the Dockerfile uses. */
const PATHS = /(?<![\w./])\/(?:src|data|opt\/recall|usr\/local)\b/g;

const run = (command, args, options) =>
  execFileSync(command, args, { stdio: ["ignore", 2, 2], ...options });

function instructions() {
  return DOCKERFILE.replace(/\\\n\s*/g, "")
    .split("\n")
    .filter((line) => /^[A-Z]/.test(line))
    .map((line) => /^(\w+) (.*)/.exec(line).slice(1));
}

/** Docker's patterns are git's, except that each starts at the root. */
const IGNORED = ignore().add(
  readFileSync(join(ROOT, ".dockerignore"), "utf8").replace(/^(?=.)/gm, "/"),
);

function isInContext(path) {
  const name = relative(ROOT, path);

  return name === "" || !IGNORED.ignores(name);
}

function build(folder) {
  const [node, litestream] = [/node:(\d+)/, /litestream:(\S+)/].map((at) => at.exec(DOCKERFILE)[1]);
  const base = join(folder, "base");
  const packages = [`nodejs=${node}`, `litestream=${litestream}`, "tini"];
  // The account's own settings say how to reach the registries.
  const building = {
    ...process.env,
    ...JSON.parse(process.env.TEST_HUB),
    HOME: userInfo().homedir,
  };

  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o755);
  run("micromamba", ["create", "-yq", "-p", base, "-c", "conda-forge", ...packages], {
    env: building,
  });

  // Litestream is on the PATH only once the Dockerfile has copied it there.
  mkdirSync(join(folder, "litestream/usr/local/bin"), { recursive: true });
  renameSync(join(base, "bin/litestream"), join(folder, "litestream/usr/local/bin/litestream"));

  let image;
  const placed = (text, root = image.root) => text.replace(PATHS, (path) => root + path);

  const steps = {
    FROM(rest) {
      const root = join(folder, / AS (\w+)/.exec(rest)?.[1] ?? "image");
      const PATH = [`${root}/usr/local/bin`, `${base}/bin`, "/usr/bin", "/bin"].join(":");

      image = { root, cwd: root, env: { PATH } };
      mkdirSync(`${root}/usr/local/bin`, { recursive: true });
    },
    WORKDIR(path) {
      image.cwd = placed(path);
      mkdirSync(image.cwd, { recursive: true });
    },
    COPY(rest) {
      const [, stage, paths] = /^(?:--from=(\w+) )?(.*)/.exec(rest);
      const sources = paths.split(" ");
      const target = resolve(image.cwd, placed(sources.pop()));

      for (const source of sources) {
        const from = join(stage ? join(folder, stage) : ROOT, source);
        const to = statSync(from).isDirectory() ? target : join(target, basename(from));
        const filter = (path) => Boolean(stage) || isInContext(path);

        cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter });
      }
    },
    RUN(command) {
      if (command.startsWith("apt-get")) return;

      // Only root can give a folder away.
      const line = process.getuid() === 0 ? command : command.replace(/ -[og] \d+/g, "");
      const env = { ...building, ...image.env, npm_config_nodedir: base };

      run("sh", ["-c", placed(line)], { cwd: image.cwd, env });
    },
    ENV: (rest) =>
      Object.assign(
        image.env,
        Object.fromEntries(rest.split(" ").map((pair) => placed(pair).split("="))),
      ),
    USER: (rest) => ([image.uid, image.gid] = rest.split(":").map(Number)),
    ENTRYPOINT: (rest) => (image.entrypoint = JSON.parse(rest)),
    CMD: (rest) => (image.command = JSON.parse(rest)),
    VOLUME: (path) => (image.volume = placed(path)),
    EXPOSE: (port) => (image.port = Number(port)),
  };

  for (const [name, rest] of instructions()) steps[name](rest);

  return image;
}

/** The image in `folder`. It is built, which takes minutes, unless the folder has it already. */
export function imageIn(folder) {
  const manifest = join(folder, "image.json");
  if (!existsSync(manifest)) writeFileSync(manifest, JSON.stringify(build(folder)));

  return JSON.parse(readFileSync(manifest, "utf8"));
}
