import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import {
  type Context,
  fail,
  IN_MEMORY,
  isObject,
  messageOf,
  writePrivateFile,
} from "../../sdk/index.js";
import { kdfSchema, sealedSchema } from "./cipher.js";
import { detailsSchema } from "./secret.js";

export const FOLDER = "secrets";
export const FORMAT = "recall.secrets.v1";

const vaultSchema = z.object({
  format: z.literal(FORMAT),
  kdf: kdfSchema,
  /** An empty text under the key. It tells a wrong password from an altered secret. */
  check: sealedSchema,
  secrets: z.array(z.object({ details: detailsSchema(), sealed: sealedSchema })),
});

export type Vault = z.infer<typeof vaultSchema>;

/** A store in memory has no place for one. */
export function vaultPath({ store }: Context): string | undefined {
  return store.path === IN_MEMORY ? undefined : join(`${store.path}-${FOLDER}`, "secrets.json");
}

export function damaged(path: string | undefined, cause: string): never {
  return fail("store_invalid", `${path} ${cause}.`, { remedy: "Restore that file from a copy." });
}

function contentOf(path: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (error instanceof SyntaxError) return damaged(path, "is damaged");
    if (isObject(error) && error.code === "ENOENT") return undefined;

    return fail("file_unreadable", `${path} cannot be read (${messageOf(error)}).`);
  }
}

/** Not by `readPrivateFile`: the password guards this file, which must open on any machine. */
export function readVault(path: string | undefined): Vault | undefined {
  const content = path === undefined ? undefined : contentOf(path);
  if (content === undefined) return undefined;

  const value = isObject(content) ? content.value : undefined;
  const format = isObject(value) ? value.format : undefined;

  if (typeof format === "string" && /^recall\.secrets\.v(?!1$)\d+$/.test(format)) {
    fail("store_too_new", `A newer release wrote ${path}.`);
  }

  return vaultSchema.safeParse(value).data ?? damaged(path, "is damaged");
}

/** The password ends with the last secret. */
export function writeVault(path: string, vault: Vault): void {
  if (vault.secrets.length > 0) writePrivateFile(path, vault);
  else rmSync(path);
}

/** In octal. Windows has no such modes. */
export function modeOf(path: string): string | undefined {
  return process.platform === "win32"
    ? undefined
    : (statSync(path).mode & 0o777).toString(8).padStart(4, "0");
}
