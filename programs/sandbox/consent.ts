import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import {
  type Context,
  IN_MEMORY,
  readPrivateFile,
  toIso,
  writePrivateFile,
} from "../../plugins/sdk/index.js";

export const ADVISORY = "GHSA-864f-rcv7-6rh4";
export const CONSENT_FOLDER = "sandbox";

const givenSchema = () =>
  z.object({ advisory: z.literal(ADVISORY), by: z.string(), at: z.string() });

export type Given = z.infer<ReturnType<typeof givenSchema>>;

/** The fix is in 6.2 and 7.0.1. Neither builds on Node 20. */
export function isPatched(engine: string): boolean {
  const [major = 0, minor = 0, patch = 0] = engine.split(".").map(Number);

  return major > 7 || (major === 7 && minor + patch > 0) || (major === 6 && minor >= 2);
}

function pathOf({ store }: Context): string | undefined {
  return store.path === IN_MEMORY
    ? undefined
    : join(`${store.path}-${CONSENT_FOLDER}`, "consent.json");
}

/**
 * An admin's leave to run foreign code on an isolated-vm that lacks the fix. It is a private file
 * beside the store, so neither a clone nor an archive brings it.
 */
export class Consent {
  /** A store in memory has nowhere to keep a file. */
  #inMemory: Given | undefined;

  /** Read each time, so that a change binds the processes that are already running. */
  given(context: Context): Given | undefined {
    if (context.server) return undefined;

    const path = pathOf(context);
    if (!path) return this.#inMemory;

    const file = readPrivateFile(path);

    return "value" in file ? givenSchema().safeParse(file.value).data : undefined;
  }

  give(context: Context): void {
    const given: Given = { advisory: ADVISORY, by: context.caller.actor, at: toIso(context.now()) };
    const path = pathOf(context);

    if (path) writePrivateFile(path, given);
    else this.#inMemory = given;
  }

  withdraw(context: Context): void {
    const path = pathOf(context);

    if (path && existsSync(path)) rmSync(path);
    this.#inMemory = undefined;
  }
}
