// Which built-in plugins are off is kept beside the store, since it must be known before that opens.
import * as z from "zod";
import {
  type Context,
  fail,
  IN_MEMORY,
  messageOf,
  type PluginSettings,
  readPrivateFile,
  writePrivateFile,
} from "../../sdk/index.js";
import { pathOf } from "./registry.js";
import type { PluginReport } from "./report.js";

/** No gate, alert or guard depends on these. */
export const OPTIONAL = ["memory", "agents", "search", "lattice", "solver", "eval"];

const FILE = "built-in.off";

/** A file that is lost or not private turns nothing off. */
export function turnedOff(store: string): string[] {
  const file = readPrivateFile(pathOf(store, FILE));
  const names = "value" in file ? z.array(z.string()).safeParse(file.value).data : undefined;

  return OPTIONAL.filter((name) => names?.includes(name));
}

export function settingsFor(off: string[]): Record<string, PluginSettings> {
  return Object.fromEntries(off.map((name) => [name, { idle: true }]));
}

/** `tryOut` throws if the store would not open with these settings. */
export async function switchBuiltIn(
  context: Context,
  name: string,
  enabled: boolean,
  tryOut: (settings: Record<string, PluginSettings>) => Promise<void>,
): Promise<PluginReport> {
  const { path } = context.store;
  if (path === IN_MEMORY) fail("usage", "A store in memory has nowhere to keep that.");

  const before = turnedOff(path);
  const off = OPTIONAL.filter((each) => (each === name ? !enabled : before.includes(each)));

  await tryOut(settingsFor(off)).catch((error) =>
    fail("plugin_invalid", messageOf(error).replace("is not enabled", "would be off"), {
      remedy: enabled ? "Enable that one first." : "Disable the plugin that requires it first.",
    }),
  );

  await context.transaction(({ notePolicy }) => {
    if (turnedOff(path).join() !== before.join())
      fail("conflict", "The plugins changed meanwhile.");

    notePolicy(enabled ? "plugin.enable" : "plugin.disable", { plugin: name });
    writePrivateFile(pathOf(path, FILE), off);
  });

  return { name, enabled, tier: "built-in" };
}
