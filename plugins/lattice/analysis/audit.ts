import { wildcard } from "../../sdk/index.js";
import { isCallable, keyOf } from "../model.js";
import type { Exposure } from "../results.js";
import type { Analysis } from "./analysis.js";
import type { CodeNode } from "./code-graph.js";
import { Reach } from "./reach.js";
import { isTest, publicKeys } from "./surface.js";

/** What the world outside may run: public and decorated code, uncalled exports, top-level code. */
export function entryPoints({ code, settings }: Analysis): CodeNode[] {
  const offered = publicKeys(code, settings);
  const isOwn = (key: string): boolean => !isTest(code.node(key).file);

  return code.nodes().filter(({ key, kind, exported, decorated }) => {
    if (!isOwn(key)) return false;
    if (kind === "module") return true;

    // A variable's value is computed on loading, so it needs no export to run.
    const open = kind === "variable" || (isCallable(kind) && exported);
    const uncalled = open && !code.callers(key).some(isOwn);

    return Boolean(uncalled || (open && offered.has(key)) || (decorated && isCallable(kind)));
  });
}

/** For each symbol that calls the sink, or is the sink, the first place where it does. */
function sitesOf({ code }: Analysis, sink: string): Map<string, Exposure["call"]> {
  const sites = new Map<string, Exposure["call"]>();
  const fits = wildcard(sink.replace(/^node:/, ""));

  for (const { key, name, file, line, kind } of code.nodes()) {
    if (kind !== "module" && (fits(name) || fits(key))) sites.set(key, { name, file, line });
  }

  for (const { file, outsideCalls } of code.modules.values()) {
    for (const { from, name, line } of outsideCalls) {
      const key = keyOf(file, from);
      if (fits(name) && !sites.has(key)) sites.set(key, { name, file, line });
    }
  }

  return sites;
}

/** A shortest path from each entry point to each place that calls a sink. */
export function* exposures(
  analysis: Analysis,
  entries: CodeNode[],
  sink: string,
): Generator<Exposure> {
  const { code } = analysis;
  const isEntry = new Set(entries.map(({ key }) => key));

  for (const [site, call] of sitesOf(analysis, sink)) {
    if (!code.links.hasNode(site)) continue;

    const reach = new Reach([site], (key) => code.callers(key));

    for (const key of reach.steps.keys()) {
      if (!isEntry.has(key)) continue;

      const { name, file, line } = code.node(key);
      yield { entry: { name, file, line }, sink, call, path: reach.pathFrom(key), verified: false };
    }
  }
}
