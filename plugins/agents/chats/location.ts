import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** One for the machine's user, apart from every store, so that nothing which shares a store has it. */
export function indexPath(): string {
  return join(homedir(), ".recall", "chats.sqlite3");
}

export function hasIndex(): boolean {
  return existsSync(indexPath());
}
