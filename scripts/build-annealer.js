// Compiles the annealer's C to the WebAssembly that is committed beside it. With --check it writes
// nothing, and fails unless that file is, byte for byte, what the source compiles to.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const FOLDER = "solver-bridge/built-in/optimisation/quadratic/annealer";
/** Zig's own package on PyPI holds Clang and its linker, for Linux, macOS and Windows alike. */
const ZIG = "0.14.1";
const TOOLS = resolve("node_modules", ".cache", `zig-${ZIG}`);

const FLAGS = [
  ...["-target", "wasm32-freestanding", "-mcpu=generic+simd128+atomics+bulk_memory"],
  ...["-O", "ReleaseFast", "-fstrip", "-fno-entry", "-fno-compiler-rt", "-rdynamic"],
  ...["--import-memory", "--shared-memory", "--initial-memory=65536", `--max-memory=${2 ** 30}`],
  ...["--stack", "16", "-cflags", "-std=c11", "-ffp-contract=off"],
  // Threads would share a stack, so a function that needs one must not compile.
  ...["-Wall", "-Wextra", "-Wframe-larger-than=0", "-Werror", "--"],
];

const run = (command, args, options) =>
  execFileSync(command, args, {
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    ...options,
  });

const python = run(process.execPath, ["scripts/oracles.js"]);

if (!existsSync(join(TOOLS, "ziglang"))) {
  const quietly = ["-q", "--disable-pip-version-check"];

  run(python, ["-m", "pip", "install", ...quietly, "--target", TOOLS, `ziglang==${ZIG}`]);
}

function compile() {
  const scratch = mkdtempSync(join(tmpdir(), "recall-annealer-"));
  const output = join(scratch, "kernel.wasm");
  const caches = { ZIG_GLOBAL_CACHE_DIR: scratch, ZIG_LOCAL_CACHE_DIR: scratch };

  try {
    run(python, ["-m", "ziglang", "build-exe", `-femit-bin=${output}`, ...FLAGS, "kernel.c"], {
      cwd: FOLDER,
      env: { ...process.env, ...caches, PYTHONPATH: TOOLS },
    });

    return readFileSync(output);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const target = join(FOLDER, "kernel.wasm");

if (!process.argv.includes("--check")) {
  writeFileSync(target, compile());
} else if (compile().equals(readFileSync(target))) {
  console.log("kernel.wasm is what kernel.c compiles to.");
} else {
  console.error(`${target} is out of date. Run: node scripts/build-annealer.js`);
  process.exitCode = 1;
}
