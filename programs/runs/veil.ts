// A program may have copied a cell's text anywhere in its output, so only numbers are safe to show
// after a purge, or to a caller who cannot see that cell.
import type { Graph, Run } from "../../plugins/sdk/index.js";
import type { Evaluation } from "./evaluate.js";

const KEPT_WORDS = ["pass", "fail", "inconclusive", "up", "down", "flat"];
const HIDDEN_REASON = "its reasons are hidden, because it remembers text from another project";

type Why = "purged" | "hidden";

export function covers(graph: Graph, projects: string[]): boolean {
  return projects.every((name) => graph.limit?.includes(name) ?? true);
}

function numbersOf(output: Record<string, unknown>, why: Why): Record<string, unknown> {
  const kept = Object.entries(output).filter(
    ([key, value]) =>
      /^[a-zA-Z]{1,32}$/.test(key) &&
      (typeof value === "string" ? KEPT_WORDS.includes(value) : typeof value !== "object"),
  );

  return { ...Object.fromEntries(kept), [why]: true };
}

export function withoutText(run: Run, why: Why): Run {
  return {
    ...run,
    output: run.output && numbersOf(run.output, why),
    error: run.error === undefined ? undefined : `(${why})`,
  };
}

export function veil(evaluation: Evaluation): Evaluation {
  if ("error" in evaluation) return { error: "(hidden)" };

  return { output: { ...numbersOf(evaluation.output, "hidden"), reasons: [HIDDEN_REASON] } };
}
