import { type ExtensionPoint, messageOf, RecallError, schemaProblem } from "../../schemas/index.js";
import type { Operation } from "./operation.js";
import type { Context, Hook, Plugin, PluginSettings, WritePath } from "./plugin.js";
import { invalid, rosterOf } from "./roster.js";

export interface LoadedHook {
  /** `plugin/hook` */
  id: string;
  plugin: string;
  hook: Hook;
  settings: PluginSettings;
}

export interface LoadedWritePaths {
  paths: (WritePath & { plugin: string })[];
}

/** The enabled plugins, their operations, and their lazily loaded code. */
export class Host {
  readonly plugins: readonly Plugin[];
  readonly operations = new Map<string, { operation: Operation; plugin: string }>();
  readonly #settings: Map<string, PluginSettings>;
  #writePaths: Promise<LoadedWritePaths> | undefined;

  constructor(plugins: readonly Plugin[], settings: Record<string, PluginSettings> = {}) {
    this.#settings = new Map(Object.entries(settings));
    this.plugins = rosterOf(plugins, (name) => this.settings(name).enabled !== false).on;

    for (const { name: plugin, operations } of this.plugins) {
      for (const operation of operations ?? []) {
        const owner = this.operations.get(operation.name)?.plugin;
        if (owner) invalid(plugin, `declares \`${operation.name}\`, which \`${owner}\` has`);

        this.operations.set(operation.name, { operation, plugin });
      }
    }
  }

  settings(plugin: string): PluginSettings {
    return this.#settings.get(plugin) ?? {};
  }

  async checkConfigs(): Promise<void> {
    for (const { name, configSchema } of this.plugins) {
      const { config } = this.settings(name);
      if (!configSchema || (config === undefined && !configSchema.required)) continue;

      const problem = await schemaProblem(configSchema, config ?? {}, "config");
      if (problem) invalid(name, `is misconfigured: ${problem}`);
    }
  }

  /** The hooks for one batch, in the order that they run. */
  async hooks(contextOf: (plugin: string) => Context): Promise<LoadedHook[]> {
    const loaded: LoadedHook[] = [];

    for (const { plugin, hooks = [], hostedHooks } of (await this.writePaths()).paths) {
      for (const hook of hooks) {
        const { name, order, timeoutMs, onFailure } = hook;
        const settings = { order, timeoutMs, onFailure, ...this.settings(plugin) };

        loaded.push({ id: `${plugin}/${name}`, plugin, hook, settings });
      }

      for (const { owner, hook, settings } of (await hostedHooks?.(contextOf(plugin))) ?? []) {
        loaded.push({ id: `${owner}/${hook.name}`, plugin, hook, settings });
      }
    }

    return loaded.sort((a, b) => (a.settings.order ?? 0) - (b.settings.order ?? 0));
  }

  writePaths(): Promise<LoadedWritePaths> {
    this.#writePaths ??= this.#loadWritePaths();

    return this.#writePaths;
  }

  async extensions<Value>(
    point: ExtensionPoint<Value>,
    contextOf: (plugin: string) => Context,
  ): Promise<Value[]> {
    const values: Value[] = [];

    for (const { name, contributions } of this.plugins) {
      for (const { point: filled, load } of contributions ?? []) {
        if (filled !== point.name) continue;

        // `contribute` checked the value against this point's type.
        values.push((await this.#load(name, () => load(contextOf(name)))) as Value);
      }
    }

    return values;
  }

  async #load<Value>(plugin: string, load: () => Value | Promise<Value>): Promise<Value> {
    try {
      return await load();
    } catch (error) {
      if (error instanceof RecallError) throw error;

      return invalid(plugin, `did not load: ${messageOf(error)}`);
    }
  }

  async #loadWritePaths(): Promise<LoadedWritePaths> {
    const paths: LoadedWritePaths["paths"] = [];

    for (const { name, writePath } of this.plugins) {
      if (writePath) paths.push({ ...(await this.#load(name, writePath)), plugin: name });
    }

    return { paths };
  }
}
