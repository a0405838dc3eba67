import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fail, oneLine, runProcess } from "../../sdk/index.js";
import type { Statement } from "./statements.js";
import type { SourceFile } from "./tree.js";

const FILES_AT_ONCE = 250;

export interface Parsed {
  statements: Statement[];
  /** Why its statements are unknown. */
  flaw?: string;
}

/**
 * The statements of the JavaScript and TypeScript among these files. The parser has a process of
 * its own, since it is native code and deep nesting overflows its stack.
 */
export async function parseFiles(
  files: SourceFile[],
  signal: AbortSignal,
): Promise<Map<string, Parsed>> {
  const manifest = createRequire(import.meta.url).resolve("recall-graph/package.json");
  const script = join(dirname(manifest), "dist", "lattice-parser.js");
  const wanted = files.filter(({ language }) => language.javascript && !language.imports);
  const parsed = new Map<string, Parsed>();

  while (parsed.size < wanted.length) {
    const batch = wanted.slice(parsed.size, parsed.size + FILES_AT_ONCE);
    const { stdout, problem, log } = await runProcess([process.execPath, script], {
      cwd: tmpdir(),
      signal,
      input: JSON.stringify(batch.map(({ file, text }) => [file, text])),
      maxOutputBytes: Infinity,
    });
    const [ready, ...lines] = stdout.toString().split("\n").slice(0, -1);

    if (!ready || signal.aborted) {
      fail(
        "language_server_failed",
        `The JavaScript parser ${problem ?? `failed: ${oneLine(log)}`}.`,
        {
          remedy: "Try again, or reinstall Recall with its optional dependencies.",
        },
      );
    }

    // The file after the last line is the one that ended it.
    for (const [at, { file }] of batch.slice(0, lines.length + 1).entries()) {
      const line = lines[at];
      parsed.set(
        file,
        line ? JSON.parse(line) : { statements: [], flaw: "the parser failed on it" },
      );
    }
  }

  return parsed;
}
