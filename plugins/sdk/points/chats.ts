import { defineExtensionPoint } from "../../../schemas/index.js";
import type { Embedder, VectorSource } from "./embedding.js";

export interface ScratchChat {
  id: string;
  messages: { role: string; text: string; at: number }[];
}

export interface ScratchIndex {
  source: VectorSource;
  search(request: {
    query: string;
    limit: number;
    now: number;
    embedder?: Pick<Embedder, "queryVector">;
  }): Promise<{ id: string }[]>;
}

/** Indexes chats in memory, as the user's own are on disk, for as long as `body` runs. */
export const SCRATCH_CHATS =
  defineExtensionPoint<
    <Result>(
      chats: readonly ScratchChat[],
      body: (index: ScratchIndex) => Promise<Result>,
    ) => Promise<Result>
  >("scratch-chats");
