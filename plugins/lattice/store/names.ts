import { indexActor } from "../../sdk/index.js";

export const PLUGIN = "lattice";

/** Writes the code's cells and edges, and the findings that are only leads. */
export const INDEX_ACTOR = indexActor(PLUGIN);

/** Writes the few findings that belong in search and packets. */
export const FINDING_ACTOR = `plugin:${PLUGIN}`;

export const CODEBASE_FAMILY = "codebase";
export const MODULE_EDGE = "code-links";

export function isOwnActor(actor: string): boolean {
  return actor === INDEX_ACTOR || actor === FINDING_ACTOR;
}
