export const PLUGIN = "memory";

export const STATE_KIND = "state";

/** The record family of installed packs. */
export const PACK_FAMILY = "pack";
