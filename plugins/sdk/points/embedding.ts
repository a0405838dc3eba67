import { defineExtensionPoint } from "../../../schemas/extension.js";

/** 32-bit floats, as sqlite-vec reads them. */
export type Vector = Uint8Array;

/** A query as the operator's model sees it. */
export interface QueryVector {
  model: string;
  vector: Vector;
  /** A text whose cosine similarity is lower is no match. */
  minSimilarity: number;
}

/** Texts that can be given vectors, such as cells. Each vector is kept with its model's name. */
export interface VectorSource {
  /** The texts, as a plural noun. */
  name: string;
  /** The size of its vectors from this model, or from any if none is named. 0 if it has none. */
  vectorBytes(model?: string): number;
  /** How many texts lack a vector from the model. */
  pending(model: string): number;
  /** Some of those, in the order of their keys, starting above `afterKey`. */
  next(model: string, afterKey: number, limit: number): { key: number; text: string }[];
  /** Skips a text that has gone since `next` gave it. */
  save(model: string, rows: { key: number; vector: Vector }[]): Promise<void>;
  /** What lacks a vector among the `within` newest texts, newest first. It reads no others. */
  recent(model: string, within: number): Iterable<{ key: number; text: string }>;
  /** Whether the oldest text lacks one: a quick sign that many do. */
  lacksOldest(model: string): boolean;
  /** `save` for a read, which a busy or read-only file must not fail. False if nothing was saved. */
  trySave(model: string, rows: { key: number; vector: Vector }[]): Promise<boolean>;
  /** Drops the vectors of every model but this one, or all of them. */
  drop(except?: string): Promise<void>;
  loadExtension(file: string): void;
  /** Where its vectors can be indexed, so that a search does not read them all. */
  index?: {
    /** How many an update would add. 0 if they are too few to be worth it. */
    behind(model: string): number;
    update(
      model: string,
      signal: AbortSignal,
      onProgress?: (message: string) => void,
    ): Promise<void>;
  };
}

/** Each lends its source for as long as `use` runs, or not at all if it has none on this machine. */
export const VECTOR_SOURCES =
  defineExtensionPoint<(use: (source: VectorSource) => Promise<void>) => Promise<void>>(
    "vector-sources",
  );

export interface Embedder {
  /**
   * The vector to search the source with, which can then call `vec_distance_cosine`. Without one
   * the search goes by keywords, and the user has been told why, unless nothing was ever embedded.
   * A local model first embeds the source's newest texts, so never call it inside a transaction.
   * With `strict`, a model's failure is an error instead.
   */
  queryVector(
    text: string,
    source: VectorSource,
    options?: { strict?: boolean; timeoutMs?: number },
  ): Promise<QueryVector | undefined>;
  /** Gives every text of the source a vector. It throws if there is no model, or it fails. */
  embedAll(source: VectorSource): Promise<{ model: string }>;
}

export const EMBEDDER = defineExtensionPoint<Embedder>("embedder");
