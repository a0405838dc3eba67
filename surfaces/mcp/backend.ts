import type { RegisteredOperation } from "../../kernel/index.js";
import type { Rights } from "../../schemas/index.js";

export interface Answer {
  result: unknown;
  /** What the operation had to say beside its result. */
  notices: string[];
}

/** What a server needs of a store. Whoever makes one has settled the caller's rights. */
export interface Backend {
  operations: readonly RegisteredOperation[];
  rights: Rights;
  /** Unset: the client's name. */
  actor?: string;
  /** Told the folders that the client has open, if they could be on this machine. */
  useRoots?(folders: string[]): void;
  /** It throws only RecallError. */
  call(operation: string, input: unknown, actor: string): Promise<Answer>;
}

/** A backend's `call` for one session's actor. */
export type Call = (operation: string, input: unknown) => Promise<Answer>;
