// On the command line `--plot` names a file. The operation gives the text, and so writes no file.
import { fail, messageOf, writeAtomically } from "../../plugins/sdk/index.js";
import type { RunResult } from "../shapes.js";

type Typed = Record<string, unknown>;

export function askForPlot(typed: Typed): Typed {
  if (typeof typed.plot !== "string") return typed;

  if (!/\.svg$/i.test(typed.plot)) {
    fail("usage", "--plot writes SVG, so its file's name must end in .svg.", { field: "plot" });
  }

  return { ...typed, plot: true };
}

export function savePlot(result: RunResult, { plot: path }: Typed): RunResult {
  if (typeof path !== "string" || result.plot === undefined) return result;

  try {
    writeAtomically(path, result.plot);
  } catch (error) {
    fail("file_unwritable", `${path} cannot be written (${messageOf(error)}).`, { field: "plot" });
  }

  return { ...result, plot: path };
}
