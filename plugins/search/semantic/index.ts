import {
  BACKGROUND_TASKS,
  contribute,
  defineBuiltIn,
  EMBEDDER,
  ERASERS,
  HEALTH_CHECKS,
  periodicTask,
  readsInCheckout,
  VECTOR_SOURCES,
} from "../../sdk/index.js";
import { CELL_NEIGHBOURS } from "../words/find.js";
import { cellSource, MIGRATIONS, modelNeighbours, shortcuts, writePath } from "./cells.js";
import { local, remove, set, show } from "./configure.js";
import { embed, embedderFor, keepEmbedded } from "./embedder.js";
import { semantic } from "./search.js";

const EMBED_EVERY_MS = 30_000;

export const semanticPlugin = defineBuiltIn({
  name: "semantic",
  description: "Search by vectors: hashed ones offline, or those of the operator's model",
  requires: ["firewall"],
  migrations: MIGRATIONS,
  operations: [readsInCheckout(semantic), embed, local, set, show, remove],
  contributions: [
    contribute(EMBEDDER, embedderFor),
    contribute(CELL_NEIGHBOURS, (context) => async (text, timeoutMs) => {
      const vector = await embedderFor(context).queryVector(text, cellSource(context), {
        timeoutMs,
      });

      return vector && modelNeighbours(vector, context);
    }),
    contribute(VECTOR_SOURCES, (context) => async (use) => {
      if (!context.server) await use(cellSource(context));
    }),
    contribute(
      ERASERS,
      (context) => () =>
        context.transaction(({ sql }) => shortcuts.eraseVoided(sql, context.store.path)),
    ),
    contribute(HEALTH_CHECKS, async (context) => (await import("./health.js")).checkModel(context)),
    contribute(BACKGROUND_TASKS, (context) => ({
      ...periodicTask("embedding", EMBED_EVERY_MS, context.log, (signal) =>
        keepEmbedded(context, signal),
      ),
      housekeeping: true,
    })),
  ],
  writePath: () => writePath,
});
