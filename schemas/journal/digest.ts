import { stringify } from "safe-stable-stringify";
import { normalized } from "../text.js";
import type { CellContent, CellData } from "./entry.js";

const DIGEST_LENGTH = 32;

/** Loaded on first use: it takes several milliseconds, and a read has no need of it. */
const nodeCrypto = () => process.getBuiltinModule("node:crypto");

export function randomId(): string {
  return nodeCrypto().randomUUID();
}

export function sha256(text: string): string {
  return nodeCrypto().hash("sha256", text);
}

/** Equal for equal JSON, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(stringify(value) ?? "").slice(0, DIGEST_LENGTH);
}

/** Equal for two cells in which one actor says the same thing with the same edges. */
export function fingerprintOf(actor: string, data: CellData, content: CellContent): string {
  const edges = data.relations
    .filter((relation) => !relation.inherited)
    .map((relation) => `${relation.kind} ${relation.target}`)
    .sort();

  const text = [content.title, content.body, content.summary ?? ""].map((part) =>
    normalized(part).replaceAll("\r\n", "\n").trim(),
  );

  // With no keys to sort, this is `digestOf` at a third of the cost.
  const json = JSON.stringify([actor, data.kind, data.project, data.slot ?? "", text, edges]);

  return sha256(json).slice(0, DIGEST_LENGTH);
}

export function pluginSlot(plugin: string, name: string): string {
  return digestOf(["plugin", plugin, name]);
}

export function actorSlot(actor: string, project: string, name: string): string {
  return digestOf(["actor", actor, project, name]);
}
