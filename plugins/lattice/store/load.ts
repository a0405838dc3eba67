import { EDGE, type Graph, isObject } from "../../sdk/index.js";
import { type Analysis, analyse } from "../analysis/analysis.js";
import { keyOf, type Module, moduleSchema } from "../model.js";
import type { Summary } from "../results.js";
import type { Codebase } from "./codebases.js";
import { INDEX_ACTOR } from "./names.js";

const MAX_CACHED = 4;

export interface StoredModule {
  module: Module;
  edgeId: string;
  /** The module's own cell, then those of its symbols. */
  cellIds: string[];
}

/** A codebase as the store holds it. */
export interface Loaded extends Analysis {
  codebase: Codebase;
  stored: StoredModule[];
  /** For each key, the id of its cell. */
  cells: ReadonlyMap<string, string>;
}

/** By codebase. `head` is the last state of the journal for which the entry is known to hold. */
const cache = new Map<string, { head: string; edgeIds: string; loaded: Loaded }>();

export function keysOf({ file, symbols }: Module): string[] {
  return [file, ...symbols.map(({ name }) => keyOf(file, name))];
}

function storedModule(graph: Graph, edgeId: string): StoredModule[] {
  const record = graph.records.get(EDGE, edgeId);
  // Anyone can write a hyperedge that looks like one of these.
  if (record?.actor !== INDEX_ACTOR || !isObject(record.value)) return [];

  const own = record.links.filter(({ role }) => role === "module" || role === "defines");
  const module = moduleSchema().parse(record.value.metadata);

  return [{ module, edgeId, cellIds: own.map(({ target }) => target) }];
}

function assemble(codebase: Codebase, stored: StoredModule[]): Loaded {
  const cells = new Map(
    stored.flatMap(({ module, cellIds }) =>
      keysOf(module).map((key, at): [string, string] => [key, cellIds[at] ?? ""]),
    ),
  );
  const modules = stored.map(({ module }) => module);

  return Object.assign(analyse(modules, codebase.settings), { codebase, stored, cells });
}

/** Reads again only the hyperedges that have been written since the last call in this process. */
export function load(seen: Graph, codebase: Codebase): Loaded {
  // All of a codebase is in its own project, so whoever sees its record may see the rest.
  const graph = seen.whole();
  const head = graph.journal.head().hash;
  const cached = cache.get(codebase.id);
  if (cached?.head === head) return cached.loaded;

  const ids = graph.records.ids(EDGE, { linkedTo: codebase.cell });
  const edgeIds = [codebase.revision, ...ids].join();
  const known = new Map(cached?.loaded.stored.map((each) => [each.edgeId, each]));
  const loaded =
    cached?.edgeIds === edgeIds
      ? cached.loaded
      : assemble(
          codebase,
          ids.flatMap((id) => known.get(id) ?? storedModule(graph, id)),
        );

  cache.delete(codebase.id);
  cache.set(codebase.id, { head, edgeIds, loaded });
  for (const id of [...cache.keys()].slice(0, -MAX_CACHED)) cache.delete(id);

  return loaded;
}

export function summaryOf(graph: Graph, codebase: Codebase, { code, findings }: Analysis): Summary {
  return {
    codebase: codebase.name,
    project: codebase.project,
    ingestedAt: codebase.ingestedAt,
    cell: graph.handle(codebase.cell),
    modules: code.modules.size,
    symbols: code.links.order - code.modules.size,
    imports: code.imports.size,
    links: code.links.size,
    findings: findings().length,
  };
}
