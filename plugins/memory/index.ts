import {
  ARCHIVED_TABLES,
  contribute,
  DUPLICATE_FINDERS,
  defineBuiltIn,
  PIN,
  readsInCheckout,
  TIES,
} from "../sdk/index.js";
import { PACK_FAMILY, PLUGIN } from "./declarations.js";
import { factsPlugin } from "./facts/index.js";
import { searchMemories } from "./notes/find.js";
import { forgetMemory } from "./notes/forget.js";
import { listMemories, stats } from "./notes/list.js";
import { pin } from "./notes/pin.js";
import { recall } from "./notes/recall.js";
import { remember, rememberLine } from "./notes/remember-operations.js";
import { standingNotes } from "./notes/standing.js";
import { loadState, saveState } from "./notes/state.js";
import { summarize } from "./notes/summarize.js";
import { MIGRATIONS, writePath } from "./notes/tables.js";
import { exportAll, importAll } from "./notes/transfer.js";
import { twinGroups } from "./notes/twins.js";
import { packOperations } from "./packs/packs.js";
import { tiesService } from "./ties/service.js";

export { withCheckoutAnswers } from "./ties/service.js";

export const memoryPlugin = defineBuiltIn({
  name: PLUGIN,
  description: "One-line memory, facts, saved state and knowledge packs",
  requires: ["search", "firewall"],
  migrations: MIGRATIONS,
  families: [PACK_FAMILY, PIN],
  operations: [
    rememberLine,
    remember,
    readsInCheckout(recall),
    readsInCheckout(searchMemories),
    forgetMemory,
    pin,
    saveState,
    loadState,
    standingNotes,
    readsInCheckout(listMemories),
    stats,
    summarize,
    exportAll,
    importAll,
    ...packOperations,
  ],
  parts: [factsPlugin],
  contributions: [
    contribute(TIES, tiesService),
    contribute(DUPLICATE_FINDERS, () => twinGroups),
    contribute(ARCHIVED_TABLES, () => [{ name: "memory_uses", columns: ["id", "uses"] }]),
  ],
  writePath: () => writePath,
});
