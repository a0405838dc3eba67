import { lazy } from "../../sdk/index.js";
import type { Module } from "../model.js";
import type { Finding } from "../results.js";
import type { Settings } from "../settings.js";
import { CodeGraph, type ImportGraph } from "./code-graph.js";
import { countedImports } from "./cycles.js";
import { findAll } from "./findings.js";

/** One state of a codebase. What is costly is computed when it is first asked for. */
export interface Analysis {
  readonly code: CodeGraph;
  modules: Module[];
  settings: Settings;
  /** The imports that count towards a cycle. */
  counted(): ImportGraph;
  findings(): Finding[];
}

export function analyse(modules: Module[], settings: Settings): Analysis {
  const code = lazy(() => new CodeGraph(modules));
  const counted = lazy(() => countedImports(code(), settings));
  const findings = lazy(() => findAll(code(), counted(), settings));

  return {
    get code() {
      return code();
    },
    modules,
    settings,
    counted,
    findings,
  };
}
