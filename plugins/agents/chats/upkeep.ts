import { type Context, RecallError, type VectorSource } from "../../sdk/index.js";
import { withIndex } from "./database.js";
import { indexChats } from "./indexer.js";
import { hasIndex, indexPath } from "./location.js";
import { messageSource } from "./vectors.js";

/** Whoever holds the lock is indexing, so there is no need to wait long for it. */
const LOCK_TIMEOUT_MS = 100;

/** Brings the index up to date, if the user has made one. Returns how many messages it added. */
export async function refreshIndex(
  context: Context,
  { budgetMs = Infinity, signal = context.signal() }: { budgetMs?: number; signal?: AbortSignal },
): Promise<number> {
  if (!hasIndex()) return 0;

  const deadline = performance.now() + budgetMs;
  const shouldStop = (): boolean => signal.aborted || performance.now() > deadline;

  try {
    const report = await withIndex(
      indexPath(),
      (index) => indexChats(index, { shouldStop }, context),
      { lockTimeoutMs: LOCK_TIMEOUT_MS },
    );

    return report.added;
  } catch (error) {
    if (error instanceof RecallError && error.code === "store_busy") return 0;

    throw error;
  }
}

export async function lendMessages(use: (source: VectorSource) => Promise<void>): Promise<void> {
  if (hasIndex()) await withIndex(indexPath(), (index) => use(messageSource(index)));
}
