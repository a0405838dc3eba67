/**
 * The actor for what a plugin writes in bulk, such as a cell for each symbol of a codebase. Its
 * cells and edges are in the graph and can be referred to, but are no part of search, packets,
 * diffs or lists. No caller can claim the name.
 */
export function indexActor(plugin: string): string {
  return `plugin:${plugin}#index`;
}

export function isIndexActor(actor: string): boolean {
  return actor.startsWith("plugin:") && actor.endsWith("#index");
}

/** A SQL condition on `cells` that leaves those cells out. */
export const NOT_INDEX_CELL = "cells.actor NOT GLOB 'plugin:*#index'";
