import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, IN_MEMORY, readPrivateFile, writePrivateFile } from "../sdk/index.js";

// A channel's URL and key live in a file of their own beside the store, so that no export or
// query of the store can hold them.

export const FOLDER = "channels";

const endpointSchema = z.object({ url: z.string(), secret: z.string().optional() });

export type Endpoint = z.infer<typeof endpointSchema>;

function pathOf(store: string, channel: string): string {
  return join(`${store}-${FOLDER}`, `${channel}.json`);
}

export function saveEndpoint(store: string, channel: string, endpoint: Endpoint): void {
  if (store === IN_MEMORY) fail("usage", "A store in memory has nowhere to keep a channel's URL.");

  writePrivateFile(pathOf(store, channel), endpoint);
}

export function removeEndpoint(store: string, channel: string): void {
  rmSync(pathOf(store, channel), { force: true });
}

/** The endpoint, or why it cannot be used. */
export function loadEndpoint(store: string, channel: string): Endpoint | { problem: string } {
  const file = readPrivateFile(pathOf(store, channel));
  if ("problem" in file) return file;

  return endpointSchema.safeParse(file.value).data ?? { problem: "its file is damaged" };
}
