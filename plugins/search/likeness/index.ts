import {
  BACKGROUND_TASKS,
  contribute,
  defineBuiltIn,
  periodicTask,
  RELATED,
  readsInCheckout,
} from "../../sdk/index.js";
import { catchUp, compareLatest, compareWritten } from "./compare.js";
import { MIGRATIONS, newerOf, relatedTo, unsettledPairs } from "./pairs.js";
import { settle } from "./settle.js";
import { unsettled } from "./unsettled.js";

const COMPARE_EVERY_MS = 30_000;

export const likenessPlugin = defineBuiltIn({
  name: "likeness",
  description: "Finds notes on the same subject, and lets a writer settle how they stand",
  migrations: MIGRATIONS,
  operations: [settle, readsInCheckout(unsettled)],
  contributions: [
    contribute(RELATED, (context) => ({
      compare: (ids) => compareWritten(ids, context),
      compareLatest: () => compareLatest(context),
      of: relatedTo,
      newerOf,
      unsettled: unsettledPairs,
    })),
    contribute(BACKGROUND_TASKS, (context) => ({
      ...periodicTask("comparing", COMPARE_EVERY_MS, context.log, async () => {
        if (!context.server) await catchUp(context);
      }),
      housekeeping: true,
    })),
  ],
});
