// The journal's hash chain, with no store behind it: archives and audit bundles hold it too.
import { sha256 } from "./digest.js";

export const GENESIS = "0".repeat(64);

/** An entry with what proves it. `data` and `content` are JSON text, as it was hashed. */
export interface ChainLink {
  id: string;
  at: number;
  actor: string;
  action: string;
  target_id: string;
  data: string;
  /** Null once purged, and undefined where it was left out. */
  content?: string | null;
  salt?: string | null;
  digest: string;
  hash: string;
}

export function chainHash(previous: string, link: Omit<ChainLink, "hash">): string {
  const { id, at, actor, action, target_id, data, digest } = link;

  return sha256(previous + JSON.stringify([id, at, actor, action, target_id, data, digest]));
}

/** Checks every link and every digest, and that only a purge has erased content. */
export class ChainCheck {
  entries = 0;
  head = GENESIS;
  readonly #unexplained = new Set<string>();

  /** What is wrong with the next link, if anything is. */
  add(link: ChainLink): string | undefined {
    const { id, content } = link;

    if (chainHash(this.head, link) !== link.hash) {
      return `Entry ${id} was altered or moved, or the one before it was removed.`;
    }

    if (content === null) this.#unexplained.add(id);
    else if (content !== undefined && sha256(link.salt + content) !== link.digest) {
      return `Entry ${id} has altered content.`;
    }

    const erased: string[] = link.action === "purge" ? JSON.parse(link.data).erased : [];
    for (const explained of erased) this.#unexplained.delete(explained);

    this.entries += 1;
    this.head = link.hash;

    return undefined;
  }

  end(): string | undefined {
    const [lost] = this.#unexplained;

    return lost && `Entry ${lost} lost its content without a purge.`;
  }
}
