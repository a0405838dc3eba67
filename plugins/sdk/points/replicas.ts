import type { Context } from "../../../kernel/index.js";
import { defineExtensionPoint } from "../../../schemas/extension.js";

/** A copy that follows the store's file, and so holds its WAL open and keeps its old pages. */
export interface Replica {
  /** Lets go of the file until `work` has ended, and then starts from a new copy. */
  apart<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Deletes all but that new copy, and names what it cannot reach. It throws if any is left. */
  eraseOlder(): Promise<string[]>;
}

export const REPLICAS = defineExtensionPoint<Replica[]>("replicas", { evenIdle: true });

/** `store.compact`, also while the store is being replicated. */
export async function compactStore(context: Context): Promise<boolean> {
  const replicas = (await context.extensions(REPLICAS)).flat();
  const from = ([first, ...others]: Replica[]): Promise<boolean> =>
    first ? first.apart(() => from(others)) : context.store.compact();

  return from(replicas);
}
