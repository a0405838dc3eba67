import { fail, manifestSchema, PLUGIN_API_VERSION } from "../../schemas/index.js";
import type { RegisteredOperation } from "./context.js";
import type { Plugin } from "./plugin.js";

export function invalid(plugin: string, cause: string): never {
  return fail("plugin_invalid", `The plugin \`${plugin}\` ${cause}.`);
}

function checkManifest(plugin: Plugin): void {
  const [problem] = manifestSchema.safeParse(plugin).error?.issues ?? [];
  if (problem) invalid(plugin.name, `has a bad \`${problem.path.join(".")}\`: ${problem.message}`);

  if (plugin.apiVersion !== PLUGIN_API_VERSION) {
    invalid(plugin.name, `needs plugin API ${plugin.apiVersion}; this is ${PLUGIN_API_VERSION}`);
  }
}

/** Each plugin, followed by its parts, which require it. */
export function withParts(plugins: readonly Plugin[]): (Plugin & { partOf?: string })[] {
  return plugins.flatMap((plugin) => [
    plugin,
    ...withParts(plugin.parts ?? []).map((part) => ({
      ...part,
      partOf: plugin.name,
      requires: [plugin.name, ...(part.requires ?? [])],
    })),
  ]);
}

export function operationsOf(plugins: readonly Plugin[]): RegisteredOperation[] {
  return plugins.flatMap(({ name, operations = [] }) =>
    operations.map((operation) => ({ ...operation, plugin: name })),
  );
}

/** The plugins and parts that are on, each after those that it requires. */
export function rosterOf(
  plugins: readonly Plugin[],
  isEnabled: (name: string) => boolean,
): Plugin[] {
  const byName = new Map<string, Plugin>();
  const on = new Set<Plugin>();

  for (const plugin of withParts(plugins)) {
    checkManifest(plugin);
    if (byName.has(plugin.name)) invalid(plugin.name, "is registered twice");
    byName.set(plugin.name, plugin);
  }

  const turnOn = (plugin: Plugin | undefined, path: string[]): boolean => {
    if (!plugin || on.has(plugin) || !isEnabled(plugin.name)) return !!plugin && on.has(plugin);

    const { name, requires = [] } = plugin;
    if (path.includes(name)) invalid(name, `requires itself: ${path.join(" > ")}`);

    const missing = requires.find((other) => !turnOn(byName.get(other), [...path, name]));
    if (missing && (plugins.includes(plugin) || !byName.has(missing))) {
      invalid(name, `requires \`${missing}\`, which is not enabled`);
    }

    if (!missing) on.add(plugin);

    return !missing;
  };

  for (const plugin of byName.values()) turnOn(plugin, []);

  return [...on];
}
